import type { Health } from './health.ts';
import { Trials } from './trials.ts';

/** The time of a good request, until one has been seen. Too long a guess only makes the pods take turns. */
const GUESSED_GOOD_MS = 1000;
/** The weight of the latest good request in the average of their times. */
const GOOD_WEIGHT = 1 / 16;
/** Above 0 because it divides, and bounded so that one long stream does not make every failure linger for minutes. */
const SHORTEST_GOOD_MS = 0.1;
const LONGEST_GOOD_MS = 10_000;

/** What the balancer needs to know of a pod. */
export interface Candidate {
  readonly health: Health;
  /** It can be reached, on this route or, with none, on any. */
  serves(route: string | undefined): boolean;
  hasRoom(slots: number, nowMs: number): boolean;
  /** The lowest is chosen. */
  rank(slots: number, nowMs: number): number;
}

/**
 * Chooses the pod for each request: the least busy one that has room. A pod that fails fast would always be that one,
 * so a failure counts as busy for as long as a good request takes, and a pod that fails clearly more than the others
 * gets only trials. It is given the time, and does no I/O.
 */
export class Balancer<Pod extends Candidate> {
  #pods: readonly Pod[] = [];
  /** Has exactly the pods that are failing. The rest are trusted, and there is always one of those. */
  readonly #trials = new Map<Pod, Trials>();
  /** Where the search for a pod starts, so that equal pods take turns. */
  #start: number;
  /** The requests that the average trusted pod has been given. */
  #turns = 0;
  #goodMs: number | undefined;

  /** @param start Differs between activators, so that they do not all begin with the same pod. */
  constructor(start: number) {
    this.#start = start;
  }

  get pods(): readonly Pod[] {
    return this.#pods;
  }

  get failingPods(): number {
    return this.#trials.size;
  }

  setPods(pods: readonly Pod[]): void {
    this.#pods = pods;
    for (const pod of this.#trials.keys()) if (!pods.includes(pod)) this.#trials.delete(pod);
    this.#review();
  }

  /** Whether `take` would give a pod for some route. */
  hasRoom(slots: number, nowMs: number): boolean {
    if (this.#trials.size === 0) return this.#pods.some((pod) => pod.hasRoom(slots, nowMs));
    return this.#choose(undefined, slots, nowMs) !== undefined;
  }

  /** The pod that the request must now be sent to. With none, it waits. */
  take(route: string, slots: number, nowMs: number): Pod | undefined {
    this.#start = (this.#start + 1) % (this.#pods.length || 1);
    const pod = this.#choose(route, slots, nowMs);
    if (pod?.health.isFailing) this.#trials.get(pod)?.began(this.#turns, nowMs);
    else if (pod) this.#turns += 1 / (this.#pods.length - this.#trials.size);
    return pod;
  }

  succeeded(pod: Pod, tookMs: number): void {
    const boundedMs = Math.min(LONGEST_GOOD_MS, Math.max(SHORTEST_GOOD_MS, tookMs));
    const formerMs = this.#goodMs ?? boundedMs;
    this.#goodMs = formerMs + (boundedMs - formerMs) * GOOD_WEIGHT;
    pod.health.succeeded();
    if (!pod.health.isFailing) return;
    this.#trials.get(pod)?.passed();
    this.#review();
  }

  failed(pod: Pod, tookMs: number, nowMs: number): void {
    // A request can outlast its pod's place in the registry.
    if (!this.#pods.includes(pod)) return;
    const { health } = pod;
    health.linger(tookMs, this.#goodMs ?? GUESSED_GOOD_MS, nowMs);
    health.failed(this.#usualShare(pod), this.#turns);
    if (health.isFailing && !this.#trials.has(pod)) this.#trials.set(pod, new Trials(this.#turns, nowMs));
    this.#review();
  }

  #choose(route: string | undefined, slots: number, nowMs: number): Pod | undefined {
    if (this.#trials.size === 0) return this.#leastBusy(route, slots, nowMs);
    const usable = [...this.#trials].filter(([pod]) => pod.hasRoom(slots, nowMs) && pod.serves(route));
    // A trial comes first, or a failing pod that is busier than the others would never have one.
    const pod =
      usable.find(([, trials]) => trials.isDue(this.#turns, nowMs))?.[0] ?? this.#leastBusy(route, slots, nowMs);
    if (pod) return pod;
    // A failing pod always has room, and would turn the whole queue into errors. So a request waits, if that can help.
    const canWait = this.#pods.some((other) => !other.health.isFailing && other.serves(route));
    const lastResorts = canWait ? usable.filter(([, trials]) => trials.isDueWhenFull(nowMs)) : usable;
    return lastResorts[this.#start % (lastResorts.length || 1)]?.[0];
  }

  /** Of the trusted pods. */
  #leastBusy(route: string | undefined, slots: number, nowMs: number): Pod | undefined {
    const pods = this.#pods;
    const goodMs = this.#goodMs ?? GUESSED_GOOD_MS;
    let best: Pod | undefined;
    let bestRank = Infinity;
    for (let step = 0; step < pods.length && bestRank > 0; step++) {
      const pod = pods[(this.#start + step) % pods.length] as Pod;
      const { health } = pod;
      if (health.isFailing) continue;
      const lastChoice = health.awaitsComparison(this.#turns) ? slots : 0;
      const rank = pod.rank(slots, nowMs) + health.lingering(goodMs, nowMs) + lastChoice;
      if (rank >= bestRank || !pod.hasRoom(slots, nowMs) || !pod.serves(route)) continue;
      best = pod;
      bestRank = rank;
    }
    return best;
  }

  /** The share of requests that fail on the average trusted pod. With none to compare with, any failure is usual. */
  #usualShare(except?: Pod): number {
    let sum = 0;
    let count = 0;
    for (const pod of this.#pods) {
      if (pod === except || pod.health.isFailing) continue;
      sum += pod.health.failedShare;
      count++;
    }
    return count > 0 ? sum / count : 1;
  }

  #review(): void {
    if (this.#trials.size === 0) return;
    const usualShare = this.#usualShare();
    for (const pod of this.#trials.keys()) {
      pod.health.review(usualShare);
      if (!pod.health.isFailing) this.#trials.delete(pod);
    }
  }
}
