import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { quietLog } from '@tidegate/testing';
import { Archive } from '../reading/archive.ts';
import { Historian, sweep } from '../recording/historian.ts';
import { MemoryPages, untilIdle } from './index.ts';

export const web = { namespace: 'shop', name: 'web' };
/** Midnight on a Monday. A week of the history begins three days later. */
export const START_MS = Date.parse('2026-03-02T00:00:00Z');
export const atMinute = (minutes) => START_MS + minutes * MINUTE_MS;

export const decisionOf = (pods, fields = {}) => ({
  ...web,
  time: new Date(START_MS).toISOString(),
  sequence: 1,
  shard: 'one',
  replicas: pods,
  readyReplicas: pods,
  recommendedReplicas: pods,
  desiredReplicas: pods,
  routing: 'SERVE',
  reason: 'load',
  explanation: `Keep ${pods} pods.`,
  loadKnown: true,
  observedConcurrency: 0,
  observedRps: 0,
  currentConcurrency: 0,
  currentRps: 0,
  queuedRequests: 0,
  capacity: 10 * pods,
  excessBurstCapacity: 0,
  algorithm: 'adaptive',
  metric: 'concurrency',
  panic: false,
  held: false,
  shadow: false,
  conditions: [],
  claims: [{ signal: 'requests', known: true, replicas: pods, load: 0, target: 10, won: true }],
  pods: [],
  steps: [{ stage: 'guard', text: 'no rule changes that' }],
  hints: [],
  ...fields,
});

const NO_LOAD = { queued: 0, completed: 0, rejected: 0, failed: 0, basicPods: 0 };

const archiveOver = (history, now) =>
  new Archive(
    { history, decisions: { lastBetween: async () => undefined }, registry: { get: async () => undefined } },
    now,
  );

/** Shards that record made-up decisions and load into one store, on a clock that the test moves. */
export function setUp() {
  const clock = { nowMs: START_MS, elapsedMs: 0 };
  const now = () => clock.nowMs;
  const store = new MemoryPages(now);
  let sequence = 0;

  function shard(revision = web, ownStore = store) {
    const historian = new Historian({
      store: ownStore,
      log: quietLog,
      now,
      elapsed: () => clock.elapsedMs,
      filingIntervalMs: 90 * MINUTE_MS,
    });
    const recorder = historian.open(revision);
    return {
      historian,
      recorder,
      async save() {
        clock.elapsedMs += MINUTE_MS;
        // The second starts a filing, if the save has found one to be due.
        for (const _ of ['save', 'file']) {
          historian.tick();
          await untilIdle(historian);
        }
      },
      /** Decides the same every few seconds, and saves each minute. With no `rps`, nothing reports. */
      async watch(seconds, { pods = 1, rps = undefined, load = {}, sidecarShare = undefined, ...fields } = {}) {
        const decision = decisionOf(pods, fields);
        for (let second = 0; second < seconds; second++) {
          if (second % 5 === 0) recorder.decided(decision, { isScheduled: false, sidecarShare }, clock.nowMs);
          clock.nowMs += SECOND_MS;
          if (rps !== undefined) recorder.sawSecond({ ...NO_LOAD, concurrency: rps / 10, rps, ...load }, clock.nowMs);
          if (second % 60 === 59) await this.save();
        }
      },
      publish(pods, fields = {}, policy = {}) {
        const settings = Object.entries(policy).map(([key, value]) => ({ key, value, origin: 'test' }));
        const origin = { ...revision, time: new Date(clock.nowMs).toISOString(), sequence: ++sequence };
        recorder.published(decisionOf(pods, { ...origin, ...fields }), settings);
      },
      async stop() {
        historian.close(recorder);
        await untilIdle(historian);
      },
    };
  }

  const archive = archiveOver(store, now);
  const history = (stepMinutes = 1, sinceMs = START_MS) =>
    archive.history(web, { sinceMs, stepMs: stepMinutes * MINUTE_MS });
  return { sweep: () => sweep(store, clock.nowMs, quietLog), clock, store, shard, archive, history };
}

/** The requests in all of these steps. */
export const requestsIn = (steps) => steps.reduce((sum, { rps = 0, knownSeconds = 0 }) => sum + rps * knownSeconds, 0);
