import { fileURLToPath } from 'node:url';
import { type Activator, startActivator } from '@tidegate/activator';
import { checkLocalPolicy, createProcessBackend, type ProcessBackend, startActuator } from '@tidegate/actuator/process';
import { startAggregator } from '@tidegate/aggregator';
import { InputError, messageOf } from '@tidegate/base';
import { type Bus, connectBus, type NatsSettings } from '@tidegate/bus';
import { type Annotations, type Policy, parsePolicy, type Stat } from '@tidegate/core';
import { countsRequests, needsSidecar } from '@tidegate/core/policy';
import { startGateway } from '@tidegate/gateway';
import { startNatsServer } from '@tidegate/nats-server';
import type { RevisionName } from '@tidegate/protocol';
import { allowingServersOf, type ReadingOptions, startQueueWatcher } from '@tidegate/queue-watcher';
import { type Address, type Log, Metrics } from '@tidegate/runtime';
import { LOCAL_DEFAULTS } from './defaults.ts';
import { type SystemFlags, USUAL_API_ADDRESS, USUAL_APP_ADDRESS } from './flags.ts';
import { newRunUid, requireFreeName } from './name-owner.ts';
import { answerOrder } from './orders.ts';
import { quietly } from './quiet-log.ts';
import { createRecordFeed } from './record-feed.ts';

export interface SystemOptions {
  revision: RevisionName;
  annotations: Annotations;
  command: readonly string[];
  /** Servers besides those that the policy names, or the same ones with their credentials. */
  allow?: readonly string[];
  reading?: ReadingOptions;
  flags: SystemFlags & { readinessPath?: string; stopTimeoutMs?: number };
  log: Log;
  signal: AbortSignal;
}

/** All of Tidegate for one revision. Only nats-server, the replicas and their sidecars are separate processes. */
export interface LocalSystem {
  bus: Bus;
  /** As it was at the start. */
  policy: Policy;
  /** Where clients reach the app. Workers have no such address. */
  app?: Address;
  api: Address;
  dashboardUrl: string;
  /** Without credentials. */
  natsUrls: string[];
  close(): Promise<void>;
}

interface Part {
  close(): Promise<void>;
}

/** An address that was asked for is that or an error. The usual one gives way to whatever has it already. */
async function onAddress<T>(
  asked: Address | undefined,
  usual: Address,
  start: (at: Address) => Promise<T>,
): Promise<T> {
  try {
    return await start(asked ?? usual);
  } catch (error) {
    if (asked || ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code !== 'EADDRINUSE') throw error;
    return start({ ...usual, port: 0 });
  }
}

function checkCombination({ flags }: SystemOptions, policy: Policy): void {
  if (flags.aggregators === 0 && !flags.nats)
    throw new InputError('--aggregators 0 needs --nats, or nothing would decide');
  if (flags.natsReplicas > 1 && !flags.nats) throw new InputError('--nats-replicas needs --nats, to name a cluster');
  const forServers = flags.listen ? '--listen' : flags.readinessPath && '--readiness-path';
  if (forServers && !needsSidecar(policy))
    throw new InputError(`${forServers} does not go with workers, which take no requests; add --count-requests`);
}

/** Anybody who can use the run's NATS can change its policy, but not which servers it contacts. */
function requireAllowed(allow: readonly string[], policy: Policy): void {
  const server = allowingServersOf(policy, allow).find((entry) => !allow.includes(entry));
  if (server) {
    throw new InputError(`a run contacts only the servers that it was started with; start it with --allow ${server}`);
  }
}

export async function startLocalSystem(options: SystemOptions): Promise<LocalSystem> {
  const { revision, annotations, command, flags, log, signal } = options;
  const policy = parsePolicy(annotations, { defaults: LOCAL_DEFAULTS });
  const allow = allowingServersOf(policy, options.allow);
  checkLocalPolicy(policy);
  checkCombination(options, policy);

  const parts: Part[] = [];
  const keep = <T extends Part>(part: T): T => {
    parts.unshift(part);
    return part;
  };
  const service = (name: string) => ({ log: quietly(log.child({ part: name })), metrics: new Metrics() });
  const uid = newRunUid();
  // Ids must differ among all who share a NATS.
  const idOf = (role: string) => (flags.nats ? `${role}-${uid.slice(-8)}` : role);
  let activator: Activator | undefined;
  let running: ProcessBackend | undefined;

  async function close(): Promise<void> {
    const warn = (error: unknown) => log.warn(`while stopping: ${messageOf(error)}`);
    // Requests end first, while there are replicas to answer them. The rest goes in reverse order, and NATS last.
    await activator?.close((running?.policy ?? policy).drainTimeoutMs).catch(warn);
    for (const part of parts) await part.close().catch(warn);
  }

  try {
    const nats: NatsSettings = { ...flags, nats: flags.nats ?? [keep(await startNatsServer({ log, signal })).url] };
    const natsUrls = nats.nats.map((url) => url.replace(/\/\/.*@/, '//'));
    const bus = keep(connectBus(nats, { name: 'tidegate-run', log: service('bus').log }));
    try {
      await bus.whenConnected();
    } catch (error) {
      // A fixed number of replicas is the one thing that needs no decision.
      if (policy.pausedReplicas === undefined) throw error;
      log.warn(`${messageOf(error)}; holding paused-replicas without it`);
    }
    if (flags.nats && bus.connected) await requireFreeName(bus.registry, revision);

    const gateway = keep(
      await onAddress(flags.api, USUAL_API_ADDRESS, (api) =>
        startGateway({ ...flags, bus, api, runNats: natsUrls, ...service('gateway') }),
      ),
    );

    const feed = createRecordFeed();
    const localBus = {
      registry: feed,
      // The activator is the only way to the replicas, even where their requests are no signal.
      report: (name: RevisionName, stat: Partial<Stat>) =>
        (stat.source === 'ACTIVATOR' && !countsRequests(running?.policy ?? policy)) || bus.report(name, stat),
      get connected() {
        return bus.connected;
      },
    };
    if (allow.length > 0) {
      const id = idOf('queue-watcher');
      keep(startQueueWatcher({ ...options.reading, bus: localBus, allow, id, ...service('queue-watcher') }));
    }
    if (needsSidecar(policy)) {
      activator = await onAddress(flags.listen, USUAL_APP_ADDRESS, (address) =>
        startActivator({
          bus: localBus,
          id: idOf('activator'),
          host: address.host,
          dedicated: { revision, address },
          ...service('activator'),
        }),
      );
    }

    for (let number = 1; number <= flags.aggregators; number++) {
      keep(await startAggregator({ nats, id: idOf(`shard-${number}`), ...service('aggregator') }));
    }

    const backend = createProcessBackend({
      revision,
      uid,
      annotations,
      defaults: LOCAL_DEFAULTS,
      command,
      startTimeoutMs: flags.startTimeoutMs,
      stopTimeoutMs: flags.stopTimeoutMs,
      readinessPath: flags.readinessPath,
      sidecarScript: fileURLToPath(new URL('./queue-proxy.js', import.meta.url)),
      nats,
      activatorPort: activator?.address?.port,
      checkChange: (changed) => requireAllowed(allow, changed),
      report: (stat) => bus.report(revision, stat),
      onRecord: feed.set,
      log,
    });
    keep(await startActuator({ bus, backend, filter: revision, ...service('actuator') }));
    running = backend;
    bus.orders.serve(revision, (order) => answerOrder(backend, order));

    return {
      bus,
      policy,
      app: activator?.address,
      api: gateway.api,
      dashboardUrl: gateway.url,
      natsUrls,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
