import { stripVTControlCharacters } from 'node:util';
import { formatDuration, messageOf, SECOND_MS } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import type { PodRecord } from '@tidegate/protocol';
import { backoffMs, type Log, pause, whenAborted } from '@tidegate/runtime';
import type { Instance, Launch } from './instance.ts';

const RESTART_BACKOFF = { firstMs: 250, mostMs: 30 * SECOND_MS };
/** A replica that was ready for this long is not crash-looping, so its backoff starts again. */
const HEALTHY_AFTER_MS = 10 * SECOND_MS;

/** The command that a replica is running. Times are those of `performance.now()`. */
export interface Life {
  pid: number;
  startedAtMs: number;
  /** When it last became ready or unready. */
  readinessSinceMs: number;
}

export interface Replica {
  readonly pod: PodRecord;
  /** It has none between a failure and the next start. */
  readonly life: Life | undefined;
  /** Why its first instance ended, once it has. */
  readonly firstFailure: string | undefined;
  /** Drains it, then ends its processes. */
  stop(): Promise<void>;
}

export interface ReplicaOptions {
  name: string;
  launch: Launch;
  /** Asked at each launch. */
  policy(): Policy;
  log: Log;
  /** Its `pod` is different. */
  onChange(): void;
}

/** Keeps one copy of the command running, under one name, until it is stopped. */
export function startReplica({ name, launch, policy, log, onChange }: ReplicaOptions): Replica {
  const unready = (problem: string): PodRecord => ({ name, ready: false, host: '', ports: {}, problem });
  let pod = unready('');
  let life: Life | undefined;
  let firstFailure: string | undefined;
  const stop = new AbortController();
  const stopped = whenAborted(stop.signal);

  function become(next: PodRecord): void {
    if (life && next.ready !== pod.ready) life = { ...life, readinessSinceMs: performance.now() };
    pod = next;
    onChange();
  }

  /** Runs one instance until it fails or the replica is stopped. */
  async function live(): Promise<{ instance?: Instance; failure?: string; readyForMs: number }> {
    // A sidecar may still announce itself after its app has died, and must not bring the pod back.
    let over = false;
    let readyAtMs: number | undefined;
    try {
      const instance = await launch({
        name,
        policy: policy(),
        log,
        onLine: (line) => log.info(`${name} | ${stripVTControlCharacters(line).replaceAll('\t', '    ')}`),
        ready(endpoint) {
          if (over) return;
          readyAtMs = performance.now();
          become({ name, ready: true, problem: '', ...endpoint });
        },
        troubled(problem) {
          if (over) return;
          log.warn(`${name}: ${problem}; still waiting`);
          become(unready(problem));
        },
      });
      const startedAtMs = performance.now();
      if (instance.pid) life = { pid: instance.pid, startedAtMs, readinessSinceMs: startedAtMs };
      const failure = await Promise.race([instance.failed, stopped]);
      const readyForMs = readyAtMs === undefined ? 0 : performance.now() - readyAtMs;
      return { instance, failure: failure ?? undefined, readyForMs };
    } catch (error) {
      return { failure: `it could not be started: ${messageOf(error)}`, readyForMs: 0 };
    } finally {
      over = true;
      life = undefined;
    }
  }

  async function supervise(): Promise<void> {
    let failures = 0;
    while (!stop.signal.aborted) {
      const { instance, failure, readyForMs } = await live();
      if (failure === undefined) return instance?.stop();

      firstFailure ??= failure;
      failures = readyForMs >= HEALTHY_AFTER_MS ? 1 : failures + 1;
      const delayMs = backoffMs(failures, RESTART_BACKOFF);
      log.error(`${name}: ${failure}; starting it again in ${formatDuration(delayMs)}`);
      become(unready(failure));
      await Promise.all([instance?.stop(), pause(delayMs, stop.signal)]);
    }
  }

  // Deferred, so that the caller holds the replica before its first change is told.
  const supervising = Promise.resolve().then(supervise);
  return {
    get pod() {
      return pod;
    },
    get life() {
      return life;
    },
    get firstFailure() {
      return firstFailure;
    },
    stop() {
      stop.abort();
      return supervising;
    },
  };
}
