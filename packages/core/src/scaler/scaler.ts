import type { Decision, Reasoning } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import { DraftDecision } from '../guard/draft.ts';
import { Guard } from '../guard/guard.ts';
import { completeStat, hasLoad, isPlausible, type Receipt, type Stat } from '../ledger/stat.ts';
import type { Policy } from '../policy/policy.ts';
import type { Sections } from '../snapshot/saved.ts';
import { encodeSnapshot, openSnapshot } from '../snapshot/snapshot.ts';
import { Conditions } from './conditions.ts';
import { decisionOf, workingOf } from './explanation.ts';
import { QueueSignal } from './queue-signal.ts';
import { RequestSignal } from './request-signal.ts';
import type { Signal } from './signal.ts';
import { SteadyClock } from './steady-clock.ts';
import type { Scaler, ScalerOptions } from './types.ts';

const MOST_PODS_LISTED = 20;

const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;

/** A signal, and the guard that its recommendations pass through. */
export class GuardedScaler implements Scaler {
  readonly #policy: Policy;
  readonly #signal: Signal;
  readonly #guard: Guard;
  readonly #conditions: Conditions;
  readonly #clock: SteadyClock;
  #latest: DraftDecision | undefined;
  /** The latest decision wanted no pod. */
  #asleep: boolean;

  constructor(policy: Policy, signal: Signal, saved: Sections = {}) {
    this.#policy = policy;
    this.#signal = signal;
    this.#guard = new Guard(policy, signal.historyMs, saved.guard, saved[signal.algorithm] !== undefined);
    this.#conditions = new Conditions(saved.conditions);
    this.#clock = new SteadyClock(saved.clock?.steady);
    this.#asleep = Boolean(saved.scaler?.asleep?.asleep);
  }

  observe(given: Partial<Stat>, nowMs: number): Receipt {
    const stat = completeStat(given);
    if (!isPlausible(stat)) return 'invalid';
    const receipt = this.#signal.observe(stat, this.#clock.advance(nowMs));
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
    // The fleet is copied because the words are made later, and a caller may reuse its object.
    const draft = new DraftDecision(this.#policy, { ...fleet }, nowMs, ...this.#signal.recommend(fleet, nowMs));
    this.#guard.apply(draft);
    this.#asleep = draft.replicas === 0;
    this.#latest = draft;
    return decisionOf(draft, this.#signal, this.#conditions.of(draft));
  }

  explain(): Reasoning {
    if (!this.#latest) return { pods: [], steps: [], hints: [] };
    const pods = this.#signal.podLoads(this.#latest.fleet, this.#latest.nowMs).slice(0, MOST_PODS_LISTED);
    return { pods, ...workingOf(this.#latest) };
  }

  /**
   * Nothing in the latest decision is urgent or on a timer. While the fleet and the reports stay as they are, a
   * caller may then wait a few seconds for the next: no report is lost, and at worst a pod comes or goes that much later.
   */
  get isSteady(): boolean {
    if (!this.#latest) return false;
    const { fleet, observation, recommendation, rules, replicas } = this.#latest;
    const isApplied = replicas > 0 && replicas === fleet.replicas && replicas === fleet.readyReplicas;
    const isWell = !observation.blindness && !observation.isFailing;
    // Every other rule runs out, or is a cause to watch closely.
    const isFree = rules.every(({ reason }) => reason === 'min-scale' || reason === 'floor');
    return isApplied && isWell && isFree && recommendation?.isSteady === true;
  }

  reportingPods(nowMs: number): string[] {
    return this.#signal.podNames(this.#clock.peek(nowMs));
  }

  snapshot(): Uint8Array {
    const own = { clock: { steady: this.#clock.save() }, scaler: { asleep: { asleep: this.#asleep } } };
    return encodeSnapshot({
      ...own,
      guard: this.#guard.save(),
      conditions: this.#conditions.save(),
      ...this.#signal.save(),
    });
  }
}

export function openScaler(policy: Policy, snapshot?: Uint8Array): GuardedScaler {
  const Kind = policy.queueUri === undefined ? RequestSignal : QueueSignal;
  const open = (saved: Sections) => new GuardedScaler(policy, new Kind(policy, saved), saved);
  return snapshot ? openSnapshot(snapshot, open) : open({});
}

/**
 * The ledger, algorithm and guard of one revision.
 * @throws SnapshotError where `snapshot` is damaged, or from a later release.
 */
export function createScaler(policy: Policy, { snapshot }: ScalerOptions = {}): Scaler {
  return openScaler(policy, snapshot);
}
