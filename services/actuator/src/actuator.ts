import { formatDuration, MINUTE_MS, messageOf, SECOND_MS } from '@tidegate/base';
import type { Bus } from '@tidegate/bus';
import { type DecisionRecord, type RevisionFilter, revisionId } from '@tidegate/protocol';
import { Counter, type Log, type Metrics, pause } from '@tidegate/runtime';
import type { Backend } from './backend.ts';

/** How far a decision's time may be from ours for it to remove pods. It covers both delay and clock skew. */
export const FRESH_FOR_MS = 10 * SECOND_MS;

export interface ActuatorOptions {
  bus: Bus;
  backend: Backend;
  /** The decisions to follow. Default: all. */
  filter?: RevisionFilter;
  log: Log;
  metrics: Metrics;
}

export interface Actuator {
  /** Closes the backend, too. */
  close(): Promise<void>;
}

/** An actuator that loses and regains leadership starts again on the same registry, and keeps counting. */
function counter(metrics: Metrics, name: string, help: string, label: string): Counter {
  const existing = metrics.getSingleMetric(name) as Counter | undefined;
  return existing ?? new Counter({ name, help, labelNames: [label], registers: [metrics] });
}

const ageMs = ({ time }: DecisionRecord) => Date.now() - Date.parse(time);

/** Starts the backend and feeds it decisions. It does not wait for NATS. */
export async function startActuator({ bus, backend, filter = {}, log, metrics }: ActuatorOptions): Promise<Actuator> {
  const received = counter(metrics, 'tidegate_actuator_decisions_total', 'Decisions received.', 'freshness');
  const changes = counter(metrics, 'tidegate_actuator_scale_changes_total', 'Changes of scale made.', 'direction');
  for (const freshness of ['fresh', 'stale']) received.inc({ freshness }, 0);
  for (const direction of ['up', 'down']) changes.inc({ direction }, 0);

  const registry = bus.registry.writer();
  const stop = new AbortController();
  let warnedAtMs = -Infinity;

  function deliver(decision: DecisionRecord, live: boolean): void {
    const isFresh = () => live && Math.abs(ageMs(decision)) <= FRESH_FOR_MS;
    received.inc({ freshness: isFresh() ? 'fresh' : 'stale' });
    if (live && !isFresh() && performance.now() - warnedAtMs > MINUTE_MS) {
      warnedAtMs = performance.now();
      log.warn(
        { shard: decision.shard, offBy: formatDuration(Math.abs(ageMs(decision))) },
        "a decision's time is too far from ours for it to remove pods; if this lasts, check the clocks",
      );
    }
    try {
      backend.deliver({ decision, isFresh });
    } catch (error) {
      log.error({ revision: revisionId(decision), error: messageOf(error) }, 'a decision could not be applied');
    }
  }

  async function follow(): Promise<void> {
    while (!stop.signal.aborted) {
      try {
        for await (const event of bus.decisions.follow(filter, { from: 'current' }, stop.signal)) {
          if (event.kind === 'decision' && !stop.signal.aborted) deliver(event.decision, !event.current);
        }
      } catch (error) {
        if (!stop.signal.aborted) log.warn({ error: messageOf(error) }, 'the decision stream broke; opening it again');
      }
      await pause(SECOND_MS, stop.signal);
    }
  }

  let following: Promise<void> | undefined;
  async function close(): Promise<void> {
    stop.abort();
    try {
      await Promise.all([backend.close(), following]);
    } finally {
      registry.close();
    }
  }

  try {
    await backend.start({
      registry,
      scaled(revision, from, to) {
        changes.inc({ direction: to > from ? 'up' : 'down' });
        log.info({ revision: revisionId(revision), from, to }, 'scaled');
      },
    });
  } catch (error) {
    await close();
    throw error;
  }
  following = follow();
  return { close };
}
