import type { Decision, Reasoning } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import { Guard } from '../guard/guard.ts';
import { completeStat, hasLoad, isPlausible, type Stat } from '../ledger/stat.ts';
import type { Policy } from '../policy/policy.ts';
import { decodeSnapshot, encodeSnapshot, type Sections } from '../snapshot.ts';
import { type Judgement, verdictOf, workingOf } from './explanation.ts';
import { QueueSizer } from './queue-signal.ts';
import { RequestSizer } from './request-signal.ts';
import type { Sizer } from './signal.ts';
import { SteadyClock } from './steady-clock.ts';
import type { Receipt, Scaler, ScalerOptions } from './types.ts';

const MOST_PODS_LISTED = 20;

const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;

/** A sizer, and the guard that its recommendations pass through. */
export class GuardedScaler implements Scaler {
  readonly #policy: Policy;
  readonly #sizer: Sizer;
  readonly #guard: Guard;
  readonly #clock: SteadyClock;
  #latest: (Judgement & { nowMs: number }) | undefined;
  /** The latest decision wanted no pod. */
  #asleep: boolean;

  constructor(policy: Policy, sizer: Sizer, saved: Sections = {}) {
    this.#policy = policy;
    this.#sizer = sizer;
    this.#guard = new Guard(policy, sizer.historyMs, saved.guard?.numbers, saved[sizer.algorithm] !== undefined);
    this.#clock = new SteadyClock(saved.clock?.numbers.steady);
    this.#asleep = saved.scaler?.numbers.asleep?.[0] === 1;
  }

  observe(given: Partial<Stat>, nowMs: number): Receipt {
    const stat = completeStat(given);
    if (!isPlausible(stat)) return 'invalid';
    const receipt = this.#sizer.observe(stat, this.#clock.advance(nowMs));
    if (receipt !== 'accepted') return receipt;
    return stat.surge || (this.#asleep && hasLoad(stat)) ? 'urgent' : receipt;
  }

  decide(fleet: Fleet, givenMs: number): Decision {
    if (!isCount(fleet.replicas) || !isCount(fleet.readyReplicas)) {
      throw new RangeError(
        `replicas and readyReplicas must be counts, not ${fleet.replicas} and ${fleet.readyReplicas}`,
      );
    }
    const nowMs = this.#clock.advance(givenMs);
    const sizing = this.#sizer.size(fleet, nowMs);
    const guarded = this.#guard.apply(sizing, fleet, nowMs);
    this.#asleep = guarded.desiredReplicas === 0;
    // The fleet is copied because the words are made later, and a caller may reuse its object.
    this.#latest = { policy: this.#policy, fleet: { ...fleet }, sizing, guarded, nowMs };
    return verdictOf(this.#latest, this.#sizer);
  }

  explain(): Reasoning {
    if (!this.#latest) return { pods: [], steps: [], hints: [] };
    const pods = this.#sizer.podLoads(this.#latest.fleet, this.#latest.nowMs).slice(0, MOST_PODS_LISTED);
    return { pods, ...workingOf(this.#latest) };
  }

  reportingPods(nowMs: number): string[] {
    return this.#sizer.podNames(this.#clock.peek(nowMs));
  }

  snapshot(): Uint8Array {
    const clock = { numbers: { steady: this.#clock.save() } };
    const scaler = { numbers: { asleep: [+this.#asleep] } };
    return encodeSnapshot({ clock, scaler, guard: { numbers: this.#guard.save() }, ...this.#sizer.save() });
  }
}

/**
 * The ledger, algorithm and guard of one revision.
 * @throws SnapshotError where `snapshot` is damaged, or from a later release.
 */
export function createScaler(policy: Policy, { snapshot }: ScalerOptions = {}): Scaler {
  const saved = snapshot ? decodeSnapshot(snapshot) : {};
  const sizer = policy.queueUri === undefined ? new RequestSizer(policy, saved) : new QueueSizer(policy, saved);
  return new GuardedScaler(policy, sizer, saved);
}
