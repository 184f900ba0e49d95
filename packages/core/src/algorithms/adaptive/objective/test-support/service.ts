import { createScaler } from '../../../../index.ts';
import { bucketOf, latencyMsAt } from '../../../../ledger/latency-buckets.ts';
import { policyOf, START_MS } from '../../../../test-support/stories.ts';

const STARTUP_SECONDS = 5;

/** The counts of requests that take `leastMs`, and then an exponential time with this mean. */
export function countsOf(requests, leastMs, meanWaitMs = 0) {
  const slowerThan = (bucket) => Math.exp(-Math.max(0, latencyMsAt(bucket) - leastMs) / (meanWaitMs + 1e-9));
  const last = bucketOf(leastMs + 12 * meanWaitMs);
  return Array.from(
    { length: last + 1 },
    (_, bucket) => requests * ((bucket ? slowerThan(bucket - 1) : 1) - slowerThan(bucket)),
  );
}

/**
 * A scaler around a service whose requests are a fluid. Each pod is a simple queue for a core that a request holds for
 * `cpuMs`, after which it waits `waitMs`. So at a share `u` of its capacity, p95 is waitMs + 3 × cpuMs / (1 − u).
 */
export class Service {
  nowMs = START_MS;
  #backlog = 0;
  #starts;

  constructor(keys, pods) {
    this.policy = policyOf(keys);
    this.scaler = createScaler(this.policy);
    this.#starts = Array(pods).fill(-Infinity);
  }

  /** Gives each second's decision, with its requests' counts. `change(stat)` gives the fields that a report differs in. */
  run(seconds, { rps, cpuMs = 20, waitMs = 40, change = () => ({}) }) {
    return Array.from({ length: seconds }, () => {
      this.nowMs += 1000;
      const ready = this.#starts.filter((startMs) => this.nowMs - startMs > STARTUP_SECONDS * 1000).length;
      const counts = ready > 0 ? this.#serve(ready, rps, cpuMs, waitMs, change) : this.#hold(rps);
      const decision = this.scaler.decide({ replicas: this.#starts.length, readyReplicas: ready }, this.nowMs);
      this.#starts = Array.from({ length: decision.desiredReplicas }, (_, index) => this.#starts[index] ?? this.nowMs);
      return Object.assign(decision, { counts });
    });
  }

  handOver(policy = this.policy) {
    this.scaler = createScaler(policy, { snapshot: this.scaler.snapshot() });
  }

  #hold(rps) {
    this.#backlog += rps;
    const waiting = { averageConcurrentRequests: this.#backlog, averageQueuedRequests: this.#backlog };
    if (rps > 0)
      this.scaler.observe({ source: 'ACTIVATOR', podName: 'activator', requestCount: rps, ...waiting }, this.nowMs);
    return [];
  }

  #serve(pods, rps, cpuMs, waitMs, change) {
    const capacity = (pods * 1000) / cpuMs;
    const done = Math.min(this.#backlog + rps, capacity);
    this.#backlog += rps - done;
    const leastMs = waitMs + (1000 * this.#backlog) / capacity;
    const queueMs = cpuMs / (1 - Math.min(0.95, done / capacity));
    const inFlight = (this.#backlog + (done * (waitMs + queueMs)) / 1000) / pods;
    const latencyCounts = countsOf(done / pods, leastMs, queueMs);
    for (let pod = 0; pod < pods; pod++) {
      const stat = {
        podName: `pod-${pod}`,
        periodMs: 1000,
        averageConcurrentRequests: inFlight,
        runningRequests: Math.round(inFlight),
        requestCount: rps / pods,
        completedCount: done / pods,
        meanServiceSeconds: (leastMs + queueMs) / 1000,
        latencyCounts,
      };
      this.scaler.observe({ ...stat, ...change(stat, pod) }, this.nowMs);
    }
    return latencyCounts.map((count) => count * pods);
  }
}
