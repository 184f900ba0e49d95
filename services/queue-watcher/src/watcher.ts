import { randomUUID } from 'node:crypto';
import { MINUTE_MS, messageOf, SECOND_MS } from '@tidegate/base';
import type { Bus } from '@tidegate/bus';
import { policyOf, type RevisionName, type RevisionRecord, revisionId } from '@tidegate/protocol';
import { Counter, Gauge, Histogram, type Log, type Metrics, pause } from '@tidegate/runtime';
import { AllowedServers } from './allowed-servers.ts';
import type { SourceContext } from './source.ts';
import { type Subject, subjectsOf } from './subjects.ts';

const READ_TIMEOUT_MS = 3 * SECOND_MS;
const MOST_WATCHES = 10_000;
const LONGEST_ERROR = 300;
/** A source that fails on and off, or in ever new words, is logged no more often than this. */
const WARNING_PERIOD_MS = MINUTE_MS;

export interface QueueWatcherOptions {
  bus: Pick<Bus, 'report'> & { registry: Pick<Bus['registry'], 'watch'> };
  /** The servers that a `queue-uri` or a `query-server` may name, as `--allow` takes them. */
  allow: readonly string[];
  log: Log;
  metrics: Metrics;
  id?: string;
  /** Default: a second. */
  pollIntervalMs?: number;
  /** Default: 5 seconds. */
  queryIntervalMs?: number;
  natsFiles?: SourceContext['natsFiles'];
}

export interface QueueWatcher {
  close(): Promise<void>;
}

interface Watch {
  revision: RevisionName;
  subject: Subject;
  stop: AbortController;
  error?: string;
  /** The last warning, whose error is cleared once its end is logged too. */
  warning?: { error?: string; atMs: number };
}

function createMeters(metrics: Metrics, watches: ReadonlySet<Watch>) {
  const registers = [metrics];
  new Gauge({
    name: 'tidegate_queue_watcher_queues',
    help: 'Queues and queries being watched, by whether the last attempt to read them worked.',
    labelNames: ['state'],
    registers,
    collect() {
      const unreadable = [...watches].filter(({ error }) => error).length;
      this.set({ state: 'readable' }, watches.size - unreadable);
      this.set({ state: 'unreadable' }, unreadable);
    },
  });
  return {
    polls: new Counter({
      name: 'tidegate_queue_watcher_polls_total',
      help: 'Attempts to read a queue or a query.',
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

function logChange(log: Log, watch: Watch, nowMs: number): void {
  const { revision, subject, error, warning } = watch;
  if (error === warning?.error) return;
  const about = { revision: revisionId(revision), signal: subject.name };
  if (warning && !error) {
    warning.error = undefined;
    log.info(about, `the ${subject.kind} can be read`);
  } else if (!warning || nowMs - warning.atMs >= WARNING_PERIOD_MS) {
    watch.warning = { error, atMs: nowMs };
    log.warn({ ...about, error }, `cannot read the ${subject.kind}`);
  }
}

/** Each queue and query has a loop of its own with one read at a time, so one that hangs delays no other. */
export function startQueueWatcher(options: QueueWatcherOptions): QueueWatcher {
  const { bus, log, id = 'queue-watcher', natsFiles = {} } = options;
  const intervalsMs = { queue: options.pollIntervalMs ?? SECOND_MS, query: options.queryIntervalMs ?? 5 * SECOND_MS };
  const servers = new AllowedServers(options.allow, { log, timeoutMs: READ_TIMEOUT_MS, natsFiles });
  const watches = new Set<Watch>();
  const watchesByRevision = new Map<string, Watch[]>();
  const meters = createMeters(options.metrics, watches);

  async function follow(watch: Watch): Promise<void> {
    const { revision, subject, stop } = watch;
    // One that is watched anew counts from 1 again, so it must be a new instance.
    const heading = { ...subject.heading, podName: id, instanceId: randomUUID() };
    // The first read is at once. Later ones have a phase of their own, so that many are not read together.
    let dueMs = performance.now() + Math.random() * subject.intervalMs;
    for (let sequence = 1; !stop.signal.aborted; sequence++) {
      const startedMs = performance.now();
      let error: string | undefined;
      const stat = await subject.read().catch((cause) => {
        error = messageOf(cause).slice(0, LONGEST_ERROR) || 'an unknown error';
        return subject.failure(error);
      });
      if (stop.signal.aborted) return;
      bus.report(revision, { ...heading, ...stat, sequence });
      const endedMs = performance.now();
      watch.error = error;
      logChange(log, watch, endedMs);
      meters.polls.inc({ outcome: error ? 'failed' : 'read' });
      meters.duration.observe((endedMs - startedMs) / SECOND_MS);
      // A timer's lateness is made up for, but readings that were missed are not.
      dueMs = Math.max(dueMs + subject.intervalMs, endedMs);
      await pause(dueMs - endedMs, stop.signal);
    }
  }

  function start(revision: RevisionName, subject: Subject): Watch | undefined {
    if (watches.size >= MOST_WATCHES) {
      const about = { revision: revisionId(revision), signal: subject.name };
      log.error(about, `not watching this ${subject.kind}: the limit is ${MOST_WATCHES} queues and queries`);
      return undefined;
    }
    const watch = { revision, subject, stop: new AbortController() };
    watches.add(watch);
    void follow(watch);
    return watch;
  }

  function update({ namespace, name }: RevisionName, subjects: Subject[]): void {
    const key = revisionId({ namespace, name });
    const before = new Map(watchesByRevision.get(key)?.map((watch) => [watch.subject.identity, watch]));
    for (const [identity, watch] of before) {
      if (subjects.some((subject) => subject.identity === identity)) continue;
      watch.stop.abort();
      watches.delete(watch);
    }
    const after = subjects.flatMap((each) => before.get(each.identity) ?? start({ namespace, name }, each) ?? []);
    if (after.length > 0) watchesByRevision.set(key, after);
    else watchesByRevision.delete(key);
  }

  /** An invalid policy is the aggregator's to report. */
  function subjectsIn(record: RevisionRecord): Subject[] {
    try {
      return subjectsOf(policyOf(record), servers, intervalsMs);
    } catch {
      return [];
    }
  }

  const view = bus.registry.watch({
    changed: (record) => update(record, subjectsIn(record)),
    removed: (revision) => update(revision, []),
  });

  return {
    async close() {
      view.close();
      for (const { stop } of watches) stop.abort();
      await servers.close();
    },
  };
}
