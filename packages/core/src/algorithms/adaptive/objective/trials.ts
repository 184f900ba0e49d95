import type { LoadSecond } from '../../../load.ts';
import { type Part, restore } from '../../../snapshot/saved.ts';
import { Histogram } from './histogram.ts';
import { SLOW_REQUESTS } from './recent-latency.ts';

/** A queue takes a while to show what a load does to it: this long, and this many of the app's request times. */
const LEAST = { seconds: 10, requestTimes: 2 };
/** Where most requests are slow, less is proof enough, and the first trial should end before more pods have started. */
const LEAST_OVERRUN = { seconds: 5, requests: 20 };
/** A few requests are quick whatever the app's state, such as those that it answers from a cache. */
const NEARLY_ALL = 0.95;
/** In standard deviations, how far the requests in flight may move in a trial by chance. */
const CHANCE = 3;

/** One finished second, with its requests judged. */
export interface TimedSecond {
  load: LoadSecond;
  /** The requests that were timed or refused. */
  judged: number;
  /** Those that were over the objective, or refused. */
  slow: number;
  /** The timed requests that got a reply. */
  answered: number;
}

/** What the pods carried for a while, and how long it took them. */
export interface Trial {
  seconds: number;
  pods: number;
  /** Answered by one pod. */
  podRps: number;
  /** The objective's percentile. */
  latencyMs: number;
  /** Nearly every request took at least this long. */
  leastMs: number;
  /** The mean of the requests at the app, on one pod. */
  podRunning: number;
  /** A queue that grows or drains tells of the load before the trial. */
  queue: 'growing' | 'steady' | 'draining';
}

const notBegun = () => ({ seconds: 0, podSeconds: 0, answered: 0, runningSeconds: 0, firstInFlight: 0 });

/** Cuts the seconds into trials, each long enough for its percentile to mean something. */
export class Trials {
  readonly #allowedShare: number;
  readonly #histogram: Histogram;
  #state;

  constructor(allowedShare: number, saved?: Part) {
    this.#allowedShare = allowedShare;
    this.#histogram = new Histogram(restore({ counts: [] }, saved).counts);
    this.#state = restore(notBegun(), saved);
  }

  /** Gives the trial that this second ends, if it ends one. */
  record({ load, answered }: TimedSecond, requestSeconds: number, isOverrun: boolean): Trial | undefined {
    const state = this.#state;
    if (state.seconds++ === 0) state.firstInFlight = load.concurrency;
    state.podSeconds += load.pods;
    state.answered += answered;
    state.runningSeconds += load.concurrency - load.queued;
    this.#histogram.add(load.latencyCounts ?? []);

    const { seconds, podSeconds, firstInFlight } = state;
    const leastSeconds = Math.max((isOverrun ? LEAST_OVERRUN : LEAST).seconds, LEAST.requestTimes * requestSeconds);
    const enough = isOverrun ? LEAST_OVERRUN.requests : SLOW_REQUESTS.enough / this.#allowedShare;
    if (seconds < leastSeconds || this.#histogram.total < enough) return;
    const growth = (load.concurrency - firstInFlight) / Math.sqrt(Math.max(1, firstInFlight, load.concurrency));
    const trial: Trial = {
      seconds,
      pods: podSeconds / seconds,
      podRps: state.answered / podSeconds,
      latencyMs: this.#histogram.latencyMsExceededBy(this.#allowedShare),
      leastMs: this.#histogram.latencyMsExceededBy(NEARLY_ALL),
      podRunning: state.runningSeconds / podSeconds,
      queue: growth > CHANCE ? 'growing' : growth < -CHANCE ? 'draining' : 'steady',
    };
    this.startAgain();
    // With no reply at all, there is no rate to put the latency down to.
    return trial.podRps > 0 ? trial : undefined;
  }

  startAgain(): void {
    this.#state = notBegun();
    this.#histogram.clear();
  }

  save(): Part {
    return { ...this.#state, counts: [...this.#histogram.counts] };
  }
}
