import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Decision, Reasoning } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import { DraftDecision, type Limits } from '../guard/draft.ts';
import { constraintOf, Guard } from '../guard/guard.ts';
import { Timetable } from '../guard/timetable.ts';
import { completeStat, hasLoad, isPlausible, type Receipt, type Stat } from '../ledger/stat.ts';
import type { LoadSecond } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import type { Sections } from '../snapshot/saved.ts';
import { encodeSnapshot, openSnapshot } from '../snapshot/snapshot.ts';
import { Conditions } from './conditions.ts';
import { decisionOf, workingOf } from './explanation.ts';
import { largestClaim, type Outcome } from './largest-claim.ts';
import type { Signal } from './signal.ts';
import { openSignals } from './signals.ts';
import { SteadyClock } from './steady-clock.ts';
import type { Scaler, ScalerOptions } from './types.ts';

const MOST_PODS_LISTED = 20;
/** A raised minimum starts early by the start-up time, and by the time that a decision takes to be made and applied. */
const EARLY_START = { extraMs: 2 * SECOND_MS, mostMs: 5 * MINUTE_MS };

const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;

/** A revision's signals, and the guard that the largest of their claims passes through. */
export class GuardedScaler implements Scaler {
  readonly #policy: Policy;
  readonly #signals: readonly Signal[];
  readonly #guard: Guard;
  readonly #conditions: Conditions;
  readonly #clock: SteadyClock;
  /** Outside the spans of any schedule. */
  readonly #usualLimits: Limits;
  readonly #timetable: Timetable | undefined;
  /** A schedule goes by the caller's own clock, even after that was set back. */
  #latest: { draft: DraftDecision; outcome: Outcome; givenMs: number } | undefined;
  /** The latest decision wanted no pod. */
  #asleep: boolean;

  constructor(policy: Policy, signals: readonly Signal[], saved: Sections = {}) {
    const historyMs = Math.max(0, ...signals.map((signal) => signal.historyMs));
    const hasHistory = signals.every(({ section }) => saved[section] !== undefined);
    const cannotWake = signals.length > 0 && !signals.some(({ canWake }) => canWake);
    const { minScale, maxScale, schedule } = policy;
    this.#policy = policy;
    this.#signals = signals;
    this.#guard = new Guard(policy, historyMs, saved.guard, hasHistory);
    this.#conditions = new Conditions(saved.conditions);
    this.#clock = new SteadyClock(saved.clock?.steady);
    this.#usualLimits = { minScale, maxScale, pausedReplicas: undefined, spans: {}, cannotWake };
    this.#timetable = schedule?.length ? new Timetable(policy) : undefined;
    this.#asleep = Boolean(saved.scaler?.asleep?.asleep);
  }

  observe(given: Partial<Stat>, givenMs: number): Receipt {
    const stat = completeStat(given);
    if (!isPlausible(stat)) return 'invalid';
    const nowMs = this.#clock.advance(givenMs);
    let receipt: Receipt = 'invalid';
    // A sidecar's report is for two signals, if it also has the app's gauge.
    for (const signal of this.#signals) {
      if (!signal.hears(stat)) continue;
      receipt = signal.observe(stat, nowMs);
      if (receipt !== 'accepted') return receipt;
    }
    return receipt === 'accepted' && (stat.surge || (this.#asleep && hasLoad(stat))) ? 'urgent' : receipt;
  }

  decide(fleet: Fleet, givenMs: number): Decision {
    if (!isCount(fleet.replicas) || !isCount(fleet.readyReplicas)) {
      throw new RangeError(
        `replicas and readyReplicas must be counts, not ${fleet.replicas} and ${fleet.readyReplicas}`,
      );
    }
    const nowMs = this.#clock.advance(givenMs);
    const limits = this.#limitsAt(givenMs);
    const answers = this.#signals.map((signal) => {
      const [observation, recommendation] = signal.recommend(fleet, nowMs);
      return { signal, observation, recommendation };
    });
    const outcome = largestClaim(answers, fleet, limits.minScale === 0 && !constraintOf(fleet, 'FLOOR'));
    const { observation, recommendation } = outcome;
    // The fleet is copied because the words are made later, and a caller may reuse its object.
    const draft = new DraftDecision(this.#policy, limits, { ...fleet }, nowMs, observation, recommendation);
    this.#guard.apply(draft);
    this.#asleep = draft.replicas === 0;
    this.#latest = { draft, outcome, givenMs };
    return decisionOf(draft, outcome, this.#conditions.of(draft));
  }

  explain(): Reasoning {
    if (!this.#latest) return { pods: [], steps: [], hints: [] };
    const { draft, outcome, givenMs } = this.#latest;
    const pods = this.#signals[0]?.podLoads(draft.fleet, draft.nowMs).slice(0, MOST_PODS_LISTED) ?? [];
    return { pods, ...workingOf(draft, outcome, this.#timetable?.describe(givenMs)) };
  }

  /** The time from the latest decision until its schedule asks for the next. */
  get scheduleDueInMs(): number {
    return this.#latest && this.#timetable ? this.#timetable.dueInMs(this.#latest.givenMs, this.#leadMs) : Infinity;
  }

  /**
   * Nothing in the latest decision is urgent or on a timer. While the fleet and the reports stay as they are, a
   * caller may then wait a few seconds for the next: no report is lost, and at worst a pod comes or goes that much later.
   */
  get isSteady(): boolean {
    if (!this.#latest) return false;
    const { fleet, observation, recommendation, rules, replicas } = this.#latest.draft;
    const isApplied = replicas > 0 && replicas === fleet.replicas && replicas === fleet.readyReplicas;
    const isWell = !observation.blindness && !observation.isFailing;
    // Every other rule runs out, or is a cause to watch closely. A schedule says by itself when it is due.
    const isFree = rules.every(({ reason }) => reason === 'min-scale' || reason === 'floor' || reason === 'schedule');
    return isApplied && isWell && isFree && recommendation?.isSteady === true;
  }

  /** A span of the schedule held at the latest decision, whether or not it bound. */
  get isScheduled(): boolean {
    return this.#timetable !== undefined && Object.values(this.#latest?.draft.limits.spans ?? {}).some(Boolean);
  }

  /** The two clocks differ once the caller's has been set back. */
  callerTimeOf(steadyMs: number): number {
    return steadyMs - this.#clock.offsetMs;
  }

  reportingPods(nowMs: number): string[] {
    return [...new Set(this.#signals.flatMap((signal) => signal.podNames(this.#clock.peek(nowMs))))];
  }

  snapshot(): Uint8Array {
    const own = { clock: { steady: this.#clock.save() }, scaler: { asleep: { asleep: this.#asleep } } };
    return encodeSnapshot({
      ...own,
      guard: this.#guard.save(),
      conditions: this.#conditions.save(),
      ...Object.assign({}, ...this.#signals.map((signal) => signal.save())),
    });
  }

  get #leadMs(): number {
    const { measured, seconds } = this.#conditions.startup;
    return measured ? Math.min(seconds * SECOND_MS + EARLY_START.extraMs, EARLY_START.mostMs) : 0;
  }

  #limitsAt(givenMs: number): Limits {
    const timetable = this.#timetable;
    if (!timetable) return this.#usualLimits;
    return {
      ...this.#usualLimits,
      ...timetable.boundsAt(givenMs),
      early: timetable.earlyMinimum(givenMs, this.#leadMs),
    };
  }
}

/** Hears of each second of requests once the ledger has closed it, with its end on the caller's clock. */
export type SecondListener = (load: LoadSecond, endMs: number) => void;

export function openScaler(policy: Policy, snapshot?: Uint8Array, listener?: SecondListener): GuardedScaler {
  const onSecond = listener && ((load: LoadSecond) => listener(load, scaler.callerTimeOf(load.second * SECOND_MS)));
  const open = (saved: Sections) => new GuardedScaler(policy, openSignals(policy, saved, onSecond), saved);
  const scaler: GuardedScaler = snapshot ? openSnapshot(snapshot, open) : open({});
  return scaler;
}

/**
 * The ledger, algorithm and guard of one revision.
 * @throws SnapshotError where `snapshot` is damaged, or from a later release.
 */
export function createScaler(policy: Policy, { snapshot }: ScalerOptions = {}): Scaler {
  return openScaler(policy, snapshot);
}
