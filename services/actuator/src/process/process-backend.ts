import { isDeepStrictEqual } from 'node:util';
import { SECOND_MS } from '@tidegate/base';
import { type Annotations, createScaler, type Policy, parsePolicy, type Stat } from '@tidegate/core';
import { needsSidecar } from '@tidegate/core/policy';
import { type RevisionRecord, revisionId, revisionRecord } from '@tidegate/protocol';
import { briefly, type Log } from '@tidegate/runtime';
import { actionFor } from '../action.ts';
import type { Backend, BackendContext, Delivery } from '../backend.ts';
import { ROUTE } from './instance.ts';
import { checkLocalChange } from './local-policy.ts';
import { removalOrder } from './removal-order.ts';
import { type Replica, startReplica } from './replica.ts';
import { Rollout, type RolloutProgress } from './rollout.ts';
import { type ServerSettings, serverLaunch } from './server.ts';
import { sidecarKeysOf } from './sidecar.ts';
import { UsageReports } from './usage-reports.ts';
import { workerLaunch } from './worker.ts';

/** With NATS away a write never completes, and stopping must not wait for it. */
const REGISTRY_WAIT_MS = 2 * SECOND_MS;

export interface ProcessBackendOptions extends ServerSettings {
  uid: string;
  annotations: Annotations;
  defaults: Annotations;
  /** Where the activator listens. Workers have none. */
  activatorPort?: number;
  /** Throws to refuse a change of policy. */
  checkChange?(policy: Policy): void;
  /** Sends a report on the replicas' use of CPU or memory. */
  report(stat: Partial<Stat>): void;
  /** Each new record, before it goes to the registry. */
  onRecord?(record: RevisionRecord): void;
  log: Log;
}

export interface ProcessBackend extends Backend {
  readonly annotations: Annotations;
  readonly policy: Policy;
  readonly replicas: number;
  readonly rollout: RolloutProgress;
  /** Replicas that were started with settings which change are replaced. @throws InputError */
  changePolicy(annotations: Annotations): void;
  /** Begins to replace every replica. */
  restart(): void;
}

/**
 * A Deployment arrives with a number of its own. Here it is what the guard decides for a new revision with no load,
 * and is also what a paused or shadowed revision keeps.
 */
function startingReplicas(policy: Policy): number {
  const scaler = createScaler({ ...policy, paused: false, pausedReplicas: undefined });
  return scaler.decide({ replicas: 0, readyReplicas: 0 }, Date.now()).desiredReplicas;
}

/** Scales one revision as copies of a command on this machine. */
export function createProcessBackend(options: ProcessBackendOptions): ProcessBackend {
  const { revision, uid, defaults, activatorPort, onRecord, report, log } = options;
  let { annotations } = options;
  let policy = parsePolicy(annotations, { defaults });
  const isWorker = !needsSidecar(policy);
  const launch = (isWorker ? workerLaunch : serverLaunch)(options);
  /** What an instance takes from the policy when it starts. */
  const fixedAtLaunch = (given: Policy) => (isWorker ? given.drainTimeoutMs : sidecarKeysOf(given).sort());

  /** Oldest first, without those being stopped. */
  let replicas: Replica[] = [];
  const retirements = new Set<Promise<void>>();
  let started = 0;
  let context: BackendContext | undefined;
  const closing = new AbortController();

  function publish(): void {
    if (!context) return;
    const record = revisionRecord({
      ...revision,
      uid,
      manager: 'PROCESS',
      annotations,
      defaults,
      replicas: replicas.length,
      pods: replicas.map(({ pod }) => pod),
      routes: activatorPort === undefined ? [] : [{ name: ROUTE, activatorPort }],
      routingControl: 'ALWAYS_PROXY',
      // A run starts at its initial-scale, so at zero it is past that.
      hasRun: replicas.length === 0,
      // A process requests nothing, so there is no telling what a sidecar's share would be.
      sidecarShare: isWorker ? 0 : undefined,
    });
    onRecord?.(record);
    context.registry.set(record);
  }

  /** They are out of the record already. Once that is known, nothing sends them requests or misses their reports. */
  function retire(leaving: Replica[]): Promise<void> {
    const retirement = briefly(context?.registry.flushed(), REGISTRY_WAIT_MS).then(async () => {
      await Promise.all(leaving.map((replica) => replica.stop()));
      retirements.delete(retirement);
    });
    retirements.add(retirement);
    return retirement;
  }

  const startAnother = () =>
    startReplica({ name: `${revision.name}-${++started}`, launch, policy: () => policy, log, onChange: publish });

  const rollout = new Rollout({
    replicas: () => replicas,
    startSpare: startAnother,
    swap(former, spare) {
      replicas = [...replicas.filter((replica) => replica !== former), spare];
      publish();
      return retire([former]);
    },
    log,
  });

  function scaleTo(wanted: number, delivery?: Delivery): void {
    const before = replicas.length;
    const leaving = removalOrder(replicas, delivery?.decision.pods ?? []).slice(0, Math.max(0, before - wanted));
    replicas = replicas.filter((replica) => !leaving.includes(replica));
    while (replicas.length < wanted) replicas.push(startAnother());
    publish();
    if (leaving.length > 0) void retire(leaving);
    if (wanted !== before) context?.scaled(revision, before, wanted);
  }

  /** Without waiting for a decision, which paused-replicas does not need. */
  function obeyPolicy(present: number): void {
    const next = actionFor({ replicas: present, policy, delivery: undefined });
    scaleTo(next.action === 'scale' ? next.replicas : present);
  }

  function requireRunning(): void {
    if (!context) throw new Error('the run is stopping');
  }

  return {
    get annotations() {
      return annotations;
    },
    get policy() {
      return policy;
    },
    get replicas() {
      return replicas.length;
    },
    get rollout() {
      return rollout.progress;
    },

    async start(given) {
      context = given;
      obeyPolicy(startingReplicas(policy));
      void new UsageReports({ replicas: () => replicas, policy: () => policy, report }).follow(closing.signal);
    },

    changePolicy(changed) {
      requireRunning();
      const [before, after] = [policy, parsePolicy(changed, { defaults })];
      checkLocalChange(before, after);
      options.checkChange?.(after);
      [annotations, policy] = [changed, after];
      if (!isDeepStrictEqual(fixedAtLaunch(before), fixedAtLaunch(after))) rollout.begin();
      obeyPolicy(replicas.length);
    },

    restart() {
      requireRunning();
      rollout.begin();
    },

    deliver(delivery) {
      if (revisionId(delivery.decision) !== revisionId(revision)) return;
      const next = actionFor({ replicas: replicas.length, policy, delivery });
      if (next.action === 'scale') scaleTo(next.replicas, delivery);
    },

    async close() {
      closing.abort();
      const leaving = replicas;
      replicas = [];
      context?.registry.delete(revision);
      void retire(leaving);
      context = undefined;
      await Promise.all([...retirements, rollout.close()]);
    },
  };
}
