import type { PresentLoad } from '../../load.ts';
import type { Policy } from '../../policy/policy.ts';
import { podTotal } from '../../policy/targets.ts';
import { type Part, restore } from '../../snapshot/saved.ts';
import { clamp, NEVER } from './numbers.ts';
import type { LatencyObjective } from './objective/index.ts';
import type { PodCapacity } from './pod-capacity.ts';
import type { ServiceTime } from './service-time.ts';

/** How full pods are kept while there is nothing better to go by. It is Knative's figure too. */
export const CAUTIOUS_UTILIZATION = 0.7;
/** How near its capacity a pod may run. */
export const CAPACITY_UTILIZATION = 0.88;
/** Headroom for chance, in standard deviations of the load. A short queue absorbs the rest. */
const CHANCE_DEVIATIONS = 0.75;
/** It absorbs less where a few requests are far longer than the rest, so the variance is scaled by up to this. */
const MOST_VARIABILITY = 9;
/** Slots that a pod with a queue of its own must leave free, since no other pod can help it out. */
const OWN_QUEUE_SLOTS = 1.5;
/** Where requests wait is judged over this many seconds of waiting, so that one does not decide it. */
const QUEUE_MEMORY_SECONDS = 4;

/** A pod is overfull at this many times the requests that it runs at its learned target. */
const LEARNED_SLOTS_RATIO = 1.5;

/** What has been learned of a pod. */
interface Estimators {
  serviceTime: ServiceTime;
  capacity: PodCapacity;
  objective: LatencyObjective | undefined;
}

/** Turns load into pods, by the policy's target and what has been learned of a pod. Results are fractional. */
export class PodModel {
  /** The load that fills a pod, in the unit of the metric. */
  readonly target: number;
  /** Set by the policy, as a share. It replaces the headroom that would otherwise be chosen. */
  readonly utilization: number | undefined;
  readonly #policy: Policy;
  readonly #serviceTime: ServiceTime;
  readonly #capacity: PodCapacity;
  readonly #objective: LatencyObjective | undefined;
  readonly #state;

  constructor(policy: Policy, { serviceTime, capacity, objective }: Estimators, saved?: Part) {
    this.#policy = policy;
    this.#serviceTime = serviceTime;
    this.#capacity = capacity;
    this.#objective = objective;
    this.target = podTotal(policy);
    this.utilization = policy.targetUtilizationPercentage && policy.targetUtilizationPercentage / 100;
    // Of the recent seconds in which requests waited with pods ready, the share in which they did so in sidecars.
    this.#state = restore({ inSidecars: 0, watchedSecond: NEVER }, saved);
  }

  /** `target` holds. A default one gives way to what is learned under an objective. */
  get hasTarget(): boolean {
    const { target, metric, concurrencyLimit } = this.#policy;
    return target !== undefined || (metric === 'concurrency' && concurrencyLimit > 0) || !this.#objective?.target;
  }

  /** Each pod has its own queue, as behind a Service with a selector. A learned target already allows for that. */
  get hasOwnQueues(): boolean {
    return this.#policy.concurrencyLimit > 0 && this.#state.inSidecars > 0.5 && !this.#objective?.target;
  }

  /** What a pod can complete, unless an objective says what it may be given. */
  get capacityRps(): number | undefined {
    return this.#objective?.target ? undefined : this.#capacity.rps;
  }

  /** What a pod carries within the objective, in the unit of the metric. */
  get learnedTarget(): number | undefined {
    const learned = this.#objective?.target;
    return (learned && this.loadOf(learned.podRps, learned.healthySeconds)) || undefined;
  }

  /** The running requests that fill a pod. */
  get podSlots(): number {
    const { healthyRps = 0, healthySeconds } = this.#objective?.target ?? {};
    if (!healthySeconds || this.#policy.concurrencyLimit > 0) return this.#targetSlots;
    const learnedSlots = Math.max(1, LEARNED_SLOTS_RATIO * healthyRps * healthySeconds);
    return this.hasTarget ? Math.min(learnedSlots, this.#targetSlots) : learnedSlots;
  }

  get #targetSlots(): number {
    if (this.#policy.metric === 'concurrency') return this.target;
    return this.#policy.concurrencyLimit || Math.max(1, this.target * (this.#serviceTime.seconds ?? Infinity));
  }

  /** The arrivals that fill a pod to its target. Unknown for a target in concurrency until requests complete. */
  get targetRps(): number | undefined {
    return this.#targetRpsAt(this.#serviceTime.seconds);
  }

  #targetRpsAt(seconds: number | undefined): number | undefined {
    const { metric, concurrencyLimit: limit } = this.#policy;
    const pooled = this.hasOwnQueues && !this.utilization ? limit / (limit + OWN_QUEUE_SLOTS) : 1;
    const limitRps = limit > 0 && seconds ? (limit * pooled) / seconds : Infinity;
    if (!this.hasTarget) return limitRps;
    if (metric === 'rps') return Math.min(this.target, limitRps);
    return seconds && Math.min(this.target / seconds, limitRps);
  }

  /** The arrivals that fill a pod, to its target, its capacity or the objective. */
  get podRps(): number | undefined {
    return this.podRpsAt(this.#serviceTime.seconds);
  }

  podRpsAt(seconds: number | undefined): number | undefined {
    const targetRps = this.#targetRpsAt(seconds);
    return targetRps && Math.min(targetRps, this.#objective?.target?.podRps ?? this.#capacity.rps ?? Infinity);
  }

  /** The load that one pod is meant to carry, in the unit of the metric. */
  get podLoad(): number {
    const { capacityRps: rps, learnedTarget } = this;
    if (learnedTarget && !this.hasTarget) return learnedTarget;
    const capacity = rps ? this.loadOf(rps * CAPACITY_UTILIZATION) : Infinity;
    return Math.min(this.target * (this.utilization ?? 1), learnedTarget ?? capacity);
  }

  /** An arrival rate in the unit of the metric. */
  loadOf(rps: number, seconds = this.#serviceTime.seconds): number {
    return this.#policy.metric === 'rps' ? rps : rps * (seconds ?? 0);
  }

  /** Load varies by chance by about its square root, so a small fleet needs relatively more room. */
  roomForChance(load: number): number {
    return this.utilization
      ? 0
      : CHANCE_DEVIATIONS * Math.sqrt(load * clamp(this.#serviceTime.variability, 1, MOST_VARIABILITY));
  }

  podsByTarget(rps: number, seconds = this.#serviceTime.seconds): number {
    const targetRps = this.#targetRpsAt(seconds);
    const load = this.loadOf(rps, seconds);
    if (!targetRps || load === 0) return 0;
    return ((rps / targetRps) * (1 + this.roomForChance(load) / load)) / (this.utilization ?? 1);
  }

  podsByCapacity(rps: number): number {
    return rps / (CAPACITY_UTILIZATION * (this.capacityRps ?? Infinity));
  }

  podsByObjective(rps: number): number {
    return rps / (this.#objective?.target?.podRps ?? Infinity);
  }

  podsForRate(rps: number): number {
    return Math.max(this.podsByTarget(rps), this.podsByCapacity(rps), this.podsByObjective(rps));
  }

  /** What the rate needed before the app slowed, when its requests took `seconds`. */
  podsInHealth(rps: number, seconds: number | undefined): number {
    const byObjective = rps / (this.#objective?.target?.healthyRps ?? Infinity);
    return Math.max(this.podsByTarget(rps, seconds), this.podsByCapacity(rps), byObjective);
  }

  /** For a load that is taken as it is counted. The `unsure` part of it gets the cautious utilization. */
  podsForCount(load: number, unsure: number): number {
    if (this.utilization) return load / (this.target * this.utilization);
    return (load - unsure + unsure / CAUTIOUS_UTILIZATION) / this.target;
  }

  watchQueues({ queued, held }: PresentLoad, readyPods: number, second: number): void {
    const state = this.#state;
    if (queued === 0 || readyPods < 2 || second === state.watchedSecond) return;
    state.watchedSecond = second;
    state.inSidecars += (Number(queued > 2 * held) - state.inSidecars) / QUEUE_MEMORY_SECONDS;
  }

  save(): Part {
    return { ...this.#state };
  }
}
