import { randomBytes } from 'node:crypto';
import type { NatsSettings } from '@tidegate/bus';
import { ShardBus } from '@tidegate/bus/shard';
import { Historian, sweep } from '@tidegate/history/recording';
import { type Log, type Metrics, pause } from '@tidegate/runtime';
import { registerMetrics } from './metrics.ts';
import { Shard, type ShardEnvironment } from './shard.ts';
import type { SignatureSettings } from './signature-check.ts';

const TICK_MS = 100;
const SWEEP_INTERVAL_MS = 600_000;
/** Past this, the other shards take over from the last checkpoints, as after a crash. */
const HANDOVER_PATIENCE_MS = 5000;
/** Past this, the last minute of some revisions' history is lost, as after a crash. */
const LAST_SAVES_PATIENCE_MS = 3000;
const POLL_MS = 10;

export interface AggregatorOptions {
  nats: NatsSettings;
  id: string;
  /** Default: no limit. */
  maxRevisions?: number;
  /** Default: signatures are not looked at. */
  signatures?: SignatureSettings;
  log: Log;
  metrics: Metrics;
}

export interface Aggregator {
  whyNotReady(): string | undefined;
  /**
   * Failing writes leave it ready. They fail on every shard alike, so shards that were not ready would
   * only block rollouts and the draining of nodes, which may be part of the cure.
   */
  storageProblem(): string | undefined;
  historyProblem(): string | undefined;
  /** Hands its revisions on, then disconnects. */
  close(): Promise<void>;
}

/** Sorts by the time at which it was made. */
const newInstance = (): string => `${Date.now().toString(36).padStart(9, '0')}-${randomBytes(6).toString('hex')}`;

async function until(isDone: () => boolean, patienceMs: number): Promise<void> {
  const deadlineMs = performance.now() + patienceMs;
  while (!isDone() && performance.now() < deadlineMs) await pause(POLL_MS);
}

/** Resolves at once: NATS may come later. */
export async function startAggregator(options: AggregatorOptions): Promise<Aggregator> {
  const { nats, id, maxRevisions = 0, signatures, log, metrics } = options;
  let bus!: ShardBus;
  let historian: Historian | undefined;
  const environment: ShardEnvironment = {
    now: () => Date.now(),
    elapsed: () => Math.round(performance.now()),
    random: Math.random,
    signatures,
    later: (delayMs, callback) => (delayMs > 0 ? setTimeout(callback, delayMs) : setImmediate(callback)),
    connect(handlers) {
      bus = new ShardBus(nats, { name: `aggregator-${id}`, log }, handlers);
      if (nats.historyRetentionMs !== 0) historian = new Historian({ ...environment, store: bus.history, log });
      return Object.assign(bus, { historian });
    },
  };
  const shard = new Shard({ id, instance: newInstance(), maxRevisions }, environment, log);
  const { ownership } = shard;
  registerMetrics(metrics, shard, () => bus.connected, historian);

  // Timers run before sockets are read. Reports that are waiting there must not count as missing.
  const ticks = setInterval(() => setImmediate(() => shard.tick()), TICK_MS);
  const saves = setInterval(() => historian?.tick(), TICK_MS);
  const sweeps = setInterval(() => {
    if (!ownership.members.every((member) => member.id >= id)) return;
    void bus.registry.sweepTombstones();
    if (historian && bus.connected) void sweep(bus.history, Date.now(), log);
  }, SWEEP_INTERVAL_MS);

  return {
    whyNotReady() {
      if (!bus.connected) return 'not connected to NATS';
      if (!bus.registry.live) return shard.storageProblem?.message ?? 'the registry is not loaded';
      if (ownership.isActive) return undefined;
      return shard.hasNamesake ? `an older aggregator has the id ${id}` : 'starting or stopping';
    },

    storageProblem: () => shard.storageProblem?.message,
    historyProblem: () => shard.historyProblem?.message,

    async close() {
      shard.leave();
      await until(() => ownership.isEmpty || !bus.connected, HANDOVER_PATIENCE_MS);
      for (const timer of [ticks, saves, sweeps]) clearInterval(timer);
      shard.close();
      await until(() => historian?.isIdle !== false || !bus.connected, LAST_SAVES_PATIENCE_MS);
      await bus.close();
    },
  };
}
