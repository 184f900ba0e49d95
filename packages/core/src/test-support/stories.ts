import { createScaler, parsePolicy } from '../index.ts';

/** An even Unix second. */
export const START_MS = 1_800_000_000_000;

export const policyOf = (keys = {}) =>
  parsePolicy(Object.fromEntries(Object.entries(keys).map(([key, value]) => [`tidegate.dev/${key}`, String(value)])));

/** A sidecar's report of a second with `concurrency` requests in flight, each taking 100 ms. */
export const sidecarStat = (podName, concurrency, fields = {}) => ({
  podName,
  instanceId: podName,
  periodMs: 1000,
  averageConcurrentRequests: concurrency,
  runningRequests: Math.round(concurrency),
  requestCount: concurrency * 10,
  completedCount: concurrency * 10,
  meanServiceSeconds: 0.1,
  ...fields,
});

/** A scaler whose fleet follows each decision at once, and shares the load evenly. */
export class Story {
  nowMs = START_MS;
  decisions = [];
  #sequence = 0;

  constructor(keys, replicas = 0, fleet = {}) {
    this.policy = policyOf(keys);
    this.scaler = createScaler(this.policy);
    this.replicas = replicas;
    this.fleet = fleet;
  }

  get decision() {
    return this.decisions.at(-1);
  }

  get pods() {
    return Array.from({ length: this.replicas }, (_, index) => `pod-${index}`);
  }

  /**
   * `silent` pods send nothing; with `deaf` no report arrives; with `frozen` no decision is applied.
   * `change(stat, index)` gives the fields in which a pod's report differs.
   */
  run(seconds, load, { silent = 0, deaf = false, frozen = false, decisionsPerSecond = 1, change = () => ({}) } = {}) {
    const from = this.decisions.length;
    for (let second = 0; second < seconds; second++) {
      for (let made = 1; made <= decisionsPerSecond; made++) {
        this.nowMs += 1000 / decisionsPerSecond;
        if (made === decisionsPerSecond) this.#report(load, deaf ? Infinity : silent, change);
        const fleet = { replicas: this.replicas, readyReplicas: this.replicas, readyPods: this.pods, ...this.fleet };
        this.decisions.push(Object.assign(this.scaler.decide(fleet, this.nowMs), { atMs: this.nowMs }));
        if (!frozen) this.replicas = this.decision.desiredReplicas;
      }
    }
    return this.decisions.slice(from);
  }

  #report(load, silent, change) {
    const sequence = ++this.#sequence;
    for (const [index, pod] of this.pods.slice(silent).entries()) {
      const stat = sidecarStat(pod, load / this.replicas, { sequence });
      this.scaler.observe({ ...stat, ...change(stat, index) }, this.nowMs);
    }
    const held = this.replicas === 0 ? load : 0;
    if (silent === Infinity || (held === 0 && !this.held)) return;
    this.held = held;
    const waiting = { averageConcurrentRequests: held, averageQueuedRequests: held, queuedRequests: Math.ceil(held) };
    this.scaler.observe(
      { podName: 'activator', source: 'ACTIVATOR', sequence, requestCount: held, ...waiting },
      this.nowMs,
    );
  }

  restart({ withSnapshot }) {
    this.scaler = createScaler(this.policy, withSnapshot ? { snapshot: this.scaler.snapshot() } : {});
  }
}

export const desired = (decisions) => decisions.map(({ desiredReplicas }) => desiredReplicas);
