import { randomUUID } from 'node:crypto';
import { messageOf, SECOND_MS } from '@tidegate/base';
import type { Bus } from '@tidegate/bus';
import { policyOf, type RevisionName, type RevisionRecord, revisionId } from '@tidegate/protocol';
import { Counter, Gauge, Histogram, type Log, type Metrics, pause } from '@tidegate/runtime';
import { AllowedServers } from './allowed-servers.ts';
import type { Reading, SourceContext } from './source.ts';
import { statOf } from './stat-of.ts';

const READ_TIMEOUT_MS = 3 * SECOND_MS;
const MOST_QUEUES = 10_000;
const LONGEST_ERROR = 300;

export interface QueueWatcherOptions {
  bus: Pick<Bus, 'report'> & { registry: Pick<Bus['registry'], 'watch'> };
  /** The servers that a `queue-uri` may name, as `SCHEME://HOST:PORT`. */
  allow: readonly string[];
  log: Log;
  metrics: Metrics;
  id?: string;
  /** Default: a second. */
  pollIntervalMs?: number;
  natsFiles?: SourceContext['natsFiles'];
}

export interface QueueWatcher {
  close(): Promise<void>;
}

interface Watch {
  queueUri: string;
  stop: AbortController;
  error: string | undefined;
}

/** An invalid policy is the aggregator's to report. */
function queueUriOf(record: RevisionRecord): string | undefined {
  try {
    return policyOf(record).queueUri;
  } catch {
    return undefined;
  }
}

function createMeters(metrics: Metrics, watches: ReadonlyMap<string, Watch>) {
  const registers = [metrics];
  new Gauge({
    name: 'tidegate_queue_watcher_queues',
    help: 'Queues being watched, by whether the last attempt to read them worked.',
    labelNames: ['state'],
    registers,
    collect() {
      const unreadable = [...watches.values()].filter(({ error }) => error).length;
      this.set({ state: 'readable' }, watches.size - unreadable);
      this.set({ state: 'unreadable' }, unreadable);
    },
  });
  return {
    polls: new Counter({
      name: 'tidegate_queue_watcher_polls_total',
      help: 'Attempts to read a queue.',
      labelNames: ['outcome'],
      registers,
    }),
    duration: new Histogram({
      name: 'tidegate_queue_watcher_poll_duration_seconds',
      help: 'The time that they took.',
      registers,
    }),
  };
}

/** Each queue has a loop of its own with one read at a time, so a queue that hangs delays no other. */
export function startQueueWatcher(options: QueueWatcherOptions): QueueWatcher {
  const { bus, log, id = 'queue-watcher', pollIntervalMs = SECOND_MS, natsFiles = {} } = options;
  const servers = new AllowedServers(options.allow, { log, timeoutMs: READ_TIMEOUT_MS, natsFiles });
  const watches = new Map<string, Watch>();
  const meters = createMeters(options.metrics, watches);

  function noteError(revision: RevisionName, watch: Watch, error: string | undefined): void {
    if (error === watch.error) return;
    watch.error = error;
    if (error) log.warn({ revision: revisionId(revision), error }, 'cannot read the queue');
    else log.info({ revision: revisionId(revision) }, 'the queue can be read');
  }

  async function follow(revision: RevisionName, watch: Watch): Promise<void> {
    const { signal } = watch.stop;
    // A queue that is watched anew counts from 1 again, so it must be a new instance.
    const sender = { podName: id, source: 'QUEUE', instanceId: randomUUID() } as const;
    let read: (() => Promise<Reading>) | undefined;
    let previous: { reading: Reading; atMs: number } | undefined;
    // The first read is at once. Later ones have a phase of their own, so that many queues are not read together.
    let phaseMs = Math.random() * pollIntervalMs;
    for (let sequence = 1; !signal.aborted; sequence++) {
      const startedMs = performance.now();
      let stat: ReturnType<typeof statOf>;
      try {
        read ??= await servers.reader(watch.queueUri);
        const [reading, atMs] = [await read(), performance.now()];
        stat = statOf(
          reading,
          previous?.reading,
          previous ? Math.max(1, Math.round(atMs - previous.atMs)) : pollIntervalMs,
        );
        previous = { reading, atMs };
      } catch (error) {
        stat = { periodMs: pollIntervalMs, queueError: messageOf(error).slice(0, LONGEST_ERROR) || 'an unknown error' };
        previous = undefined;
      }
      if (signal.aborted) return;
      bus.report(revision, { ...stat, ...sender, sequence });
      noteError(revision, watch, stat.queueError);
      const tookMs = performance.now() - startedMs;
      meters.polls.inc({ outcome: stat.queueError ? 'failed' : 'read' });
      meters.duration.observe(tookMs / SECOND_MS);
      await pause(Math.max(0, pollIntervalMs + phaseMs - tookMs), signal);
      phaseMs = 0;
    }
  }

  function update({ namespace, name }: RevisionName, queueUri: string | undefined): void {
    const key = revisionId({ namespace, name });
    if (watches.get(key)?.queueUri === queueUri) return;
    watches.get(key)?.stop.abort();
    watches.delete(key);
    if (queueUri === undefined) return;
    if (watches.size >= MOST_QUEUES) {
      log.error({ revision: key }, `not watching this queue: the limit is ${MOST_QUEUES} queues`);
      return;
    }
    const watch = { queueUri, stop: new AbortController(), error: undefined };
    watches.set(key, watch);
    void follow({ namespace, name }, watch);
  }

  const view = bus.registry.watch({
    changed: (record) => update(record, queueUriOf(record)),
    removed: (revision) => update(revision, undefined),
  });

  return {
    async close() {
      view.close();
      for (const { stop } of watches.values()) stop.abort();
      await servers.close();
    },
  };
}
