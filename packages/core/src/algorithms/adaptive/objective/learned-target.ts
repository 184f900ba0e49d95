import { type Part, restore } from '../../../snapshot/saved.ts';
import { SAFE_RUNNING } from '../numbers.ts';
import type { Trial } from './trials.ts';

/** How far past what pods have carried the target may go, while their latency is that of idle ones. */
const STRIDE = 0.4;
/** The stride is halved at this much use of the slack: early while a step too far cannot be afforded, and late when it can. */
const HALF_STRIDE_USE = { scarce: 0.12, plenty: 1.1 };
/** Under a loose objective little of the slack is ever used, so it is also divided by the rise in latency, to this power. */
const RISE_POWER = { scarce: 3, plenty: 1 };
/** How far one trial moves the target toward what it suggests: up, down after a good trial, and down after a slow one. */
const BELIEVED_SHARE = { up: 0.5, down: 0.2, slow: 0.3 };
/** A slow trial suggests less by this share of how slow it was, for each such trial in a row, and by at most `most`. */
const CUT = { share: 0.4, most: 0.2 };
/** A percentile is noisy, so slow trials of pods that look idle count only from this many in a row. */
const DOUBTFUL_TRIALS = 3;
/** An app that has stalled answers next to nothing, so the target keeps this share at an overrun, and at a trial. */
const KEPT_SHARE = { overrun: 1 / 3, trial: 1 / 2 };
/** While the objective is out of reach, the target stays at this share of what pods carry, or above. */
const OUT_OF_REACH_SHARE = 0.7;
/** The target stays under what overrun pods answered by this ratio. */
const UNDER_CEILING = 0.92;
/** While the budget is unspent a ceiling doubles in about an hour, in case what set it has passed. */
const CEILING_RISE_PER_SECOND = 0.0002;
/** An overrun under this share of the target was no step too far. If the app is then as quick as before, it was a mishap. */
const MISHAP_SHARE = 0.8;
/** Up to this many times its former time, a request is as quick. The pods are no busier now, so little is allowed. */
const AS_QUICK_RATIO = 1.05;
/** Latency is flat while it uses less than this share of the slack, and is under this many times the best. */
const FLAT = { use: 0.25, ratio: 1.2 };
/** The dead band lets a pod go once the load is this many pods under the fleet. */
const ONE_POD_LESS = 1.35;

/** Whether load made a trial slow. It is doubtful where pods as busy have had the best latency. */
type Blame = 'sure' | 'likely' | 'doubtful';

/** What a trial is judged against. */
export interface Marks {
  /** The percentile of idle pods, and how far the objective is above that. */
  bestMs: number;
  slackMs: number;
  /** The share of the slack that a trial may use. */
  aim: number;
  /** The longest stride that the budget allows. */
  mostStride: number;
  /** See `Budget`. */
  left: number;
  plenty: number;
  /** The load that the pods were sized for, over the load that came. */
  headroomRatio: number;
}

/** Waiting grows without bound near a pod's capacity, so the more of it there is, the less room is left. */
function strideAt(use: number, rise: number, plenty: number): number {
  const between = (ends: { scarce: number; plenty: number }, share: number) =>
    ends.scarce + (ends.plenty - ends.scarce) * share;
  const halfUse = between(HALF_STRIDE_USE, plenty ** 2);
  return STRIDE / (1 + (use / halfUse) ** 2) / Math.max(1, rise) ** between(RISE_POWER, plenty);
}

/**
 * The requests a second that a pod carries within the objective. Latency is flat until it is too late, so this moves
 * only a stride past what pods have been seen to carry, and the stride shrinks as latency begins to rise.
 */
export class LearnedTarget {
  readonly #state;

  constructor(saved?: Part) {
    this.#state = restore(
      {
        podRps: 0,
        // After the latest good trial: the target, and a request's time at the app.
        healthyRps: 0,
        healthySeconds: 0,
        // The slow trials in a row, and the target before the first of them.
        slowTrials: 0,
        beforeCutsRps: 0,
        // What overrun pods answered, and the target before they were. That is 0 once trials have taken over again.
        ceilingRps: Infinity,
        beforeOverrunRps: 0,
        mayBeMishap: false,
        hasBeenCut: false,
      },
      saved,
    );
  }

  /** 0 until a trial has ended, or pods were overrun. */
  get podRps(): number {
    return this.#state.podRps;
  }

  /** What it was when the objective was last kept. */
  get healthyRps(): number {
    return this.#state.healthyRps || this.podRps;
  }

  /** How long a request took at the app then. */
  get healthySeconds(): number | undefined {
    return this.#state.healthySeconds || undefined;
  }

  /** The rate past which requests would be slow at once, and not merely be nearer to it. */
  get mostRps(): number {
    const { podRps, ceilingRps } = this.#state;
    return Math.max(podRps, Math.min(ceilingRps, podRps * (1 + STRIDE)));
  }

  beginOverrun(): void {
    this.#state.beforeOverrunRps = this.#state.podRps || Infinity;
  }

  /** @param answeredRps See `Overrun.podRps`. As it rises, the cut is taken back. */
  noteOverrun(answeredRps: number): void {
    const state = this.#state;
    if (state.beforeOverrunRps === 0 || answeredRps === 0) return;
    state.ceilingRps = answeredRps;
    state.mayBeMishap = answeredRps < MISHAP_SHARE * state.healthyRps;
    const leastRps = KEPT_SHARE.overrun * state.healthyRps;
    state.podRps = Math.min(state.beforeOverrunRps, Math.max(UNDER_CEILING * answeredRps, leastRps));
  }

  /** For pods that are falling behind, although their requests are not yet slow. */
  noteFull({ podRps }: Trial): void {
    const state = this.#state;
    state.ceilingRps = podRps;
    state.podRps = Math.min(state.podRps || Infinity, UNDER_CEILING * podRps);
  }

  noteGood({ podRps, pods, podRunning, latencyMs, seconds }: Trial, marks: Marks): void {
    const state = this.#state;
    const { bestMs, slackMs, aim, mostStride, left, plenty, headroomRatio } = marks;
    const use = Math.max(0, latencyMs - bestMs) / slackMs;
    const isFlat = use < FLAT.use && latencyMs < FLAT.ratio * bestMs;
    const requestSeconds = podRunning / podRps;
    if (state.mayBeMishap && requestSeconds < AS_QUICK_RATIO * state.healthySeconds) this.forgetCeiling();
    state.mayBeMishap = false;
    state.ceilingRps = Math.max(state.ceilingRps * (1 + CEILING_RISE_PER_SECOND * seconds * Math.max(0, left)), podRps);

    const nearness = (use / aim) ** 2;
    const stride = Math.min(mostStride, (1 - nearness) * strideAt(use, latencyMs / bestMs, plenty));
    let suggestedRps = podRps * headroomRatio * (1 + stride);
    // In a small fleet one pod is more than a stride, so the target has to run ahead of the evidence.
    if (isFlat && pods > ONE_POD_LESS && (plenty === 1 || podRunning * pods < SAFE_RUNNING * (pods - 1))) {
      const enoughRps = (podRps * headroomRatio * pods) / Math.max(pods - ONE_POD_LESS, 2 - ONE_POD_LESS);
      suggestedRps = Math.max(suggestedRps, Math.min(state.podRps * (1 + stride), enoughRps));
    }
    // Or a quiet pod would teach a target so low that the next real load gets a pod for every few requests.
    if (isFlat && !state.hasBeenCut && requestSeconds > 0)
      suggestedRps = Math.max(suggestedRps, SAFE_RUNNING / requestSeconds);
    suggestedRps = Math.min(suggestedRps, Math.max(podRps, UNDER_CEILING * state.ceilingRps));
    // Pods with little to do say nothing about a target far above them, unless their latency is already near the aim.
    this.#moveToward(suggestedRps, suggestedRps > state.podRps ? BELIEVED_SHARE.up : BELIEVED_SHARE.down * nearness);
    [state.healthyRps, state.healthySeconds, state.slowTrials] = [state.podRps, requestSeconds, 0];
  }

  noteSlow({ podRps, latencyMs }: Trial, { bestMs, slackMs, aim, headroomRatio }: Marks, blame: Blame): void {
    const state = this.#state;
    if (state.slowTrials === 0) state.beforeCutsRps = state.podRps || podRps;
    const cut = Math.min(CUT.most, CUT.share * ++state.slowTrials * Math.log(latencyMs / (bestMs + aim * slackMs)));
    const suggestedRps = podRps * headroomRatio * (1 - cut);
    if (blame === 'doubtful' && state.slowTrials < DOUBTFUL_TRIALS) return;
    // Pods that carried more than the target were short of new ones, which is no fault of the target.
    if (suggestedRps >= (state.podRps || Infinity)) return;
    const leastRps = KEPT_SHARE.trial * state.podRps;
    this.#moveToward(
      Math.max(suggestedRps, leastRps),
      state.slowTrials > 1 || blame === 'sure' ? 1 : BELIEVED_SHARE.slow,
    );
    [state.beforeOverrunRps, state.hasBeenCut] = [0, true];
  }

  /** While it has no say, the load on a pod may grow far past it. It must not ask for many times the pods afterwards. */
  keepUpWith({ podRps }: Trial): void {
    const state = this.#state;
    state.podRps = state.healthyRps = Math.max(state.podRps, OUT_OF_REACH_SHARE * podRps);
  }

  /** For when the cuts have turned out to be of no use. */
  undoCuts(): void {
    const state = this.#state;
    state.podRps = Math.max(state.podRps, state.beforeCutsRps);
    state.slowTrials = state.beforeOverrunRps = 0;
  }

  /** For when something other than the pods has turned out to hold requests up. */
  undoOverrun(): void {
    this.undoCuts();
    this.#state.podRps = this.#state.healthyRps || this.#state.podRps;
    this.forgetCeiling();
  }

  forgetCeiling(): void {
    this.#state.ceilingRps = Infinity;
    this.#state.mayBeMishap = false;
  }

  save(): Part {
    return { ...this.#state };
  }

  #moveToward(podRps: number, share: number): void {
    const state = this.#state;
    state.podRps = state.podRps ? state.podRps * (podRps / state.podRps) ** share : podRps;
  }
}
