import { SECOND_MS } from '@tidegate/base';
import type { LoadSecond } from '../../load.ts';
import type { Policy } from '../../policy/policy.ts';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import type { Algorithm, Recommendation, Situation } from '../algorithm.ts';
import { SecondWindow } from '../windows/second-window.ts';
import { SlidingMaximum } from '../windows/sliding-maximum.ts';
import { accountFor, reasonFor } from './account.ts';
import { type KnativeStep, limitPods, panicWindowSeconds, podTarget, settingsOf, TICK_MS } from './step.ts';

/** Knative's autoscaler, answer for answer: average load over a target, with a short window for panics. */
export class Knative implements Algorithm {
  readonly #policy: Policy;
  readonly #concurrency: SecondWindow;
  readonly #rps: SecondWindow;
  readonly #panicWindow: SecondWindow;
  readonly #delay: SlidingMaximum;
  readonly #panic;
  #last: KnativeStep | undefined;

  constructor(policy: Policy, saved: SavedState = {}) {
    this.#policy = policy;
    const windowSeconds = policy.windowMs / SECOND_MS;
    this.#concurrency = new SecondWindow(windowSeconds, saved.concurrency);
    this.#rps = new SecondWindow(windowSeconds, saved.rps);
    this.#panicWindow = new SecondWindow(panicWindowSeconds(policy), saved[`${policy.metric}InPanic`]);
    this.#delay = new SlidingMaximum(Math.ceil(policy.scaleDownDelayMs / TICK_MS), saved.delay);
    // `atMs` is when the threshold was last met, or -Infinity outside a panic. `peak` is -1 until a fleet is seen.
    this.#panic = restore({ atMs: -Infinity, peak: -1 }, saved.panic);
    // A step that was made under other settings would be explained with figures that it did not use.
    const isCurrent = String(saved.settings?.values) === String(settingsOf(policy)) && saved.step?.atMs !== undefined;
    this.#last = isCurrent ? (saved.step as KnativeStep) : undefined;
  }

  record({ second, concurrency, rps, missedSeconds = 0 }: LoadSecond): void {
    // The windows would count missed seconds as zeros, and steady load would look like a fall.
    for (let at = second - Math.min(missedSeconds, this.#rps.width); at <= second; at++) {
      this.#concurrency.record(at, concurrency);
      this.#rps.record(at, rps);
      this.#panicWindow.record(at, this.#policy.metric === 'rps' ? rps : concurrency);
    }
  }

  recommend({ fleet, nowMs, settledSecond = Math.floor(nowMs / SECOND_MS) }: Situation): Recommendation | undefined {
    if (this.#panic.peak < 0) {
      // Pods that were there before any history are kept for a window, by starting in panic.
      this.#panic.peak = fleet.readyReplicas;
      if (fleet.readyReplicas > 1) this.#panic.atMs = nowMs;
    }
    const due = !this.#last || Math.floor(nowMs / TICK_MS) > Math.floor(this.#last.atMs / TICK_MS);
    const hasData = !this.#rps.isEmptyAt(settledSecond) || this.#policy.targetBurstCapacity === -1;
    // With no ready pod, nobody owes a report: a panic or a delay would never end if steps waited for one.
    const windingDown = fleet.readyReplicas === 0 && (this.#last?.replicas ?? this.#panic.peak) > 0;
    if (due && (hasData || windingDown)) this.#last = this.#step(fleet.readyReplicas, nowMs, settledSecond);

    const step = this.#last;
    if (!step) return undefined;
    const reason = reasonFor(step, this.#policy);
    return {
      replicas: step.replicas,
      neededReplicas: reason === 'scale-down-rate' ? step.stablePods : step.replicas,
      reason,
      observedConcurrency: step.concurrency,
      observedRps: step.rps,
      burstLoad: step.panicLoad,
      podTarget: podTarget(this.#policy),
      panic: step.panicAtMs > -Infinity,
      account: () => accountFor(step, this.#policy),
    };
  }

  #step(readyReplicas: number, nowMs: number, second: number): KnativeStep {
    const policy = this.#policy;
    const average = (window: SecondWindow) =>
      policy.metricAggregationAlgorithm === 'linear' ? window.linearAverage(second) : window.weightedAverage(second);
    const [concurrency, rps, panicLoad] = [average(this.#concurrency), average(this.#rps), average(this.#panicWindow)];
    const ready = Math.max(1, readyReplicas);
    const stablePods = Math.ceil((policy.metric === 'rps' ? rps : concurrency) / podTarget(policy));
    const panicPods = Math.ceil(panicLoad / podTarget(policy));

    if (panicPods / ready >= policy.panicThresholdPercentage / 100) {
      this.#panic.atMs = nowMs;
    } else if (this.#panic.atMs > -Infinity && nowMs > this.#panic.atMs + policy.windowMs) {
      this.#panic.atMs = -Infinity;
      this.#panic.peak = 0;
    }

    let undelayed = limitPods(stablePods, ready, policy);
    if (this.#panic.atMs > -Infinity) {
      this.#panic.peak = Math.max(this.#panic.peak, undelayed, limitPods(panicPods, ready, policy));
      undelayed = this.#panic.peak;
    }
    const replicas = this.#delay.record(Math.floor(nowMs / TICK_MS), undelayed);
    const panicAtMs = this.#panic.atMs;
    const loads = { concurrency, rps, panicLoad, seenSeconds: this.#rps.spanAt(second) };
    return { atMs: nowMs, ready, ...loads, stablePods, panicPods, panicAtMs, undelayed, replicas };
  }

  save(): SavedState {
    return {
      concurrency: this.#concurrency.save(),
      rps: this.#rps.save(),
      [`${this.#policy.metric}InPanic`]: this.#panicWindow.save(),
      delay: this.#delay.save(),
      panic: { ...this.#panic },
      step: this.#last,
      settings: { values: settingsOf(this.#policy) },
    };
  }
}
