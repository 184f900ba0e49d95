// Makes history as a shard does, through the real scaler, recorder and filing, but on a clock of its own.
import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { RefusedWrite } from '@tidegate/bus/history';
import { bucketOf } from '@tidegate/core/latency-buckets';
import { openScaler } from '@tidegate/core/scaler';
import { policyOf, revisionId, revisionRecord, settingsOf } from '@tidegate/protocol';
import { quietLog } from '@tidegate/testing';
import { Historian } from '../recording/historian.ts';

export { filingIntervalMsOf } from '../recording/filing-schedule.ts';

const keyOf = ({ shelf, week = '', revision }) => `${shelf} ${week} ${revisionId(revision)}`;

/** Stands in for NATS where days of history have to be made quickly. `copyTo` then puts them on a real server. */
export class MemoryPages {
  connected = true;
  readonly pages = new Map();
  #sequence = 0;

  constructor(
    public now = Date.now,
    public retention = 35 * 24 * 60 * MINUTE_MS,
  ) {}

  get bytes() {
    return [...this.pages.values()].reduce((sum, { data }) => sum + data.length, 0);
  }

  async retentionMs() {
    return this.retention;
  }

  async read(name) {
    return this.pages.get(keyOf(name));
  }

  async readAll(shelf, { namespace, name }) {
    return [...this.pages.values()].filter(
      ({ name: { shelf: own }, revision }) =>
        own === shelf &&
        (namespace ?? revision.namespace) === revision.namespace &&
        (name ?? revision.name) === revision.name,
    );
  }

  async write(name, data, after) {
    if ((this.pages.get(keyOf(name))?.sequence ?? 0) !== after) throw new RefusedWrite('wrong last sequence');
    const { revision } = name;
    this.pages.set(keyOf(name), { name, revision, data, sequence: ++this.#sequence, storedAtMs: this.now() });
    return this.#sequence;
  }

  async remove(name, sequence) {
    if (this.pages.get(keyOf(name))?.sequence === sequence) this.pages.delete(keyOf(name));
  }

  /**
   * @param store A bus's `history`, which must not have these pages yet.
   * @param revisions Each gets a copy of every page, in the order in which shards would have written them.
   */
  async copyTo(store, revisions = undefined) {
    for (const { name, data } of this.pages.values()) {
      const left = [...(revisions ?? [name.revision])];
      while (left.length > 0) {
        await Promise.all(left.splice(0, 32).map((revision) => store.write({ ...name, revision }, data, 0)));
      }
    }
  }
}

export async function untilIdle(historian) {
  while (!historian.isIdle) await new Promise(setImmediate);
}

/** What one pod reports of a second with this many requests in flight. */
function statOf(pod, sequence, inFlight, { serviceMs = 100, failedShare = 0 }) {
  const rps = (inFlight * SECOND_MS) / serviceMs;
  const latencyCounts = Array(bucketOf(3 * serviceMs) + 1).fill(0);
  for (const [factor, share] of [
    [1, 0.9],
    [1.5, 0.08],
    [3, 0.02],
  ]) {
    latencyCounts[bucketOf(factor * serviceMs)] = Math.round(rps * (1 - failedShare) * share);
  }
  return {
    podName: pod,
    instanceId: pod,
    sequence,
    periodMs: SECOND_MS,
    averageConcurrentRequests: inFlight,
    runningRequests: Math.round(inFlight),
    requestCount: rps,
    completedCount: rps,
    meanServiceSeconds: serviceMs / SECOND_MS,
    failedCount: rps * failedShare,
    meanFailedSeconds: serviceMs / SECOND_MS,
    latencyCounts,
  };
}

/**
 * Plays a revision from `sinceMs` to `untilMs`, with pods that are ready a second after they are asked for.
 *
 * `at(timeMs)` says how things stand then: `concurrency`, and optionally `serviceMs`, `failedShare`, `policy` (keys
 * without their prefix), `replicas` (for a fleet that something else sizes), and `unwatched` for a time with no shard.
 * A watched day takes some seconds.
 */
export async function playHistory(
  store,
  revision,
  { sinceMs, untilMs, at, sidecarShare = undefined, decideEverySeconds = 1, filingIntervalMs = 90 * MINUTE_MS },
) {
  let nowMs = Math.floor(sinceMs / SECOND_MS) * SECOND_MS;
  const historian = new Historian({
    store,
    log: quietLog,
    now: () => nowMs,
    elapsed: () => nowMs,
    filingIntervalMs,
  });
  const recorder = historian.open(revision);
  let [scaler, settings, policyText, published] = [];
  let [replicas, sequence] = [1, 0];
  const sequences = new Map();

  for (let second = 0; nowMs < untilMs; second++, nowMs += SECOND_MS) {
    const { concurrency, policy = {}, unwatched = false, replicas: given, ...app } = at(nowMs);
    if (unwatched) continue;
    const isNewPolicy = JSON.stringify(policy) !== policyText;
    if (isNewPolicy) {
      const annotations = Object.fromEntries(
        Object.entries(policy).map(([key, value]) => [`tidegate.dev/${key}`, String(value)]),
      );
      const record = revisionRecord({ ...revision, annotations });
      scaler = openScaler(policyOf(record), scaler?.snapshot(), (load, endMs) => recorder.sawSecond(load, endMs));
      [policyText, settings] = [JSON.stringify(policy), settingsOf(record).settings];
    }

    replicas = given ?? Math.max(replicas, concurrency > 0 ? 1 : 0);
    const readyPods = Array.from({ length: replicas }, (_, index) => `pod-${index}`);
    for (const pod of readyPods) {
      sequences.set(pod, (sequences.get(pod) ?? 0) + 1);
      const stat = statOf(pod, sequences.get(pod), concurrency / replicas, app);
      scaler.observe(stat, nowMs);
      recorder.sawLatencies(stat.latencyCounts, nowMs);
    }
    if (second % decideEverySeconds === 0 || isNewPolicy) {
      const decision = scaler.decide({ replicas, readyReplicas: replicas, readyPods }, nowMs);
      recorder.decided(decision, { isScheduled: scaler.isScheduled, sidecarShare }, nowMs);
      const news = `${decision.desiredReplicas} ${replicas} ${decision.conditions} ${Math.floor(nowMs / (5 * MINUTE_MS))}`;
      if (news !== published || isNewPolicy) {
        const origin = { ...revision, time: new Date(nowMs).toISOString(), sequence: ++sequence, shard: 'one' };
        recorder.published(Object.assign(origin, decision, scaler.explain()), settings);
      }
      [published, replicas] = [news, decision.desiredReplicas];
    }
    // The second tick starts a filing, if the save has found one to be due.
    if (second % 55 >= 53) {
      historian.tick();
      await untilIdle(historian);
    }
  }
  historian.close(recorder);
  await untilIdle(historian);
}
