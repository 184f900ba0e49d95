import { SECOND_MS } from '@tidegate/base';
import type { NatsSettings } from '@tidegate/bus';
import { type Annotations, createScaler, type Policy, parsePolicy } from '@tidegate/core';
import { type RevisionName, type RevisionRecord, revisionId, revisionRecord } from '@tidegate/protocol';
import { briefly, type Log } from '@tidegate/runtime';
import { actionFor } from '../action.ts';
import type { Backend, BackendContext, Delivery } from '../backend.ts';
import { ROUTE } from './instance.ts';
import { removalOrder } from './removal-order.ts';
import { type Replica, startReplica } from './replica.ts';
import { serverLaunch } from './server.ts';
import { workerLaunch } from './worker.ts';

/** With NATS away a write never completes, and stopping must not wait for it. */
const REGISTRY_WAIT_MS = 2 * SECOND_MS;

export interface ProcessBackendOptions {
  revision: RevisionName;
  uid: string;
  annotations: Annotations;
  defaults: Annotations;
  command: readonly string[];
  startTimeoutMs: number;
  /** The path of the bundled `queue-proxy.js`. */
  sidecarScript: string;
  /** For the sidecars. */
  nats: NatsSettings;
  /** Where the activator listens. A queue revision has none. */
  activatorPort?: number;
  /** Each new record, before it goes to the registry. */
  onRecord?(record: RevisionRecord): void;
  log: Log;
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
export function createProcessBackend(options: ProcessBackendOptions): Backend {
  const { revision, uid, annotations, defaults, activatorPort, onRecord, log } = options;
  const policy = parsePolicy(annotations, { defaults });
  const launch = (policy.queueUri === undefined ? serverLaunch : workerLaunch)({ ...options, policy });

  /** Oldest first, without those being stopped. */
  let replicas: Replica[] = [];
  const retirements = new Set<Promise<void>>();
  let started = 0;
  let context: BackendContext | undefined;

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
    });
    onRecord?.(record);
    context.registry.set(record);
  }

  /** They are out of the record already. Once that is known, nothing sends them requests or misses their reports. */
  function retire(leaving: Replica[]): void {
    const retirement = briefly(context?.registry.flushed(), REGISTRY_WAIT_MS).then(async () => {
      await Promise.all(leaving.map((replica) => replica.stop()));
      retirements.delete(retirement);
    });
    retirements.add(retirement);
  }

  function scaleTo(wanted: number, delivery?: Delivery): void {
    const before = replicas.length;
    const leaving = removalOrder(replicas, delivery?.decision.pods ?? []).slice(0, Math.max(0, before - wanted));
    replicas = replicas.filter((replica) => !leaving.includes(replica));
    while (replicas.length < wanted) {
      replicas.push(startReplica({ name: `${revision.name}-${++started}`, launch, log, onChange: publish }));
    }
    publish();
    if (leaving.length > 0) retire(leaving);
    if (wanted !== before) context?.scaled(revision, before, wanted);
  }

  return {
    async start(given) {
      context = given;
      const initial = startingReplicas(policy);
      const next = actionFor({ replicas: initial, policy, delivery: undefined });
      scaleTo(next.action === 'scale' ? next.replicas : initial);
    },

    deliver(delivery) {
      if (revisionId(delivery.decision) !== revisionId(revision)) return;
      const next = actionFor({ replicas: replicas.length, policy, delivery });
      if (next.action === 'scale') scaleTo(next.replicas, delivery);
    },

    async close() {
      const leaving = replicas;
      replicas = [];
      context?.registry.delete(revision);
      retire(leaving);
      context = undefined;
      await Promise.all(retirements);
    },
  };
}
