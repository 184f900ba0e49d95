import type { LoadSecond } from '../../../load.ts';
import { type Part, restore } from '../../../snapshot/saved.ts';
import { NEVER } from '../numbers.ts';
import { countFrom, Histogram } from './histogram.ts';

/**
 * Requests fade over the first time, so that a minute later they are too few to decide a percentile. Where that would leave
 * too few in all, they fade over the second.
 */
const MEMORY_SECONDS = { usual: 20, longest: 300 };
/** After this long with no reply, the percentile is of the past. */
const STALE_SECONDS = 60;
/** Counted in the slow requests that they would allow: enough for a percentile, too few again, and worth keeping longer. */
export const SLOW_REQUESTS = { enough: 5, tooFew: 3, kept: 6 };
/** Reports must time this share of the requests, as judged over this long. */
const COVERAGE = { share: 0.95, seconds: 30 };
/** But an activator may report a request later than its sidecar does, so this many are not missed yet. */
const LAG = { seconds: 1.5, requests: 3 };

/** The latency of the latest requests, and whether there are enough of them to go by. */
export class RecentLatency {
  readonly histogram: Histogram;
  readonly #allowedShare: number;
  readonly #state;

  constructor(allowedShare: number, saved?: Part) {
    this.#allowedShare = allowedShare;
    this.histogram = new Histogram(restore({ counts: [] }, saved).counts);
    // `timed`, `arrived` and `finished` are fading sums of good requests.
    this.#state = restore(
      { timedSecond: NEVER, isEnough: false, timed: 0, arrived: 0, finished: 0, lagging: 0 },
      saved,
    );
  }

  /** Why the percentile is unknown at this second, if it is. */
  lackAt(second: number): 'not-reported' | 'too-few-requests' | undefined {
    const { timed, arrived, finished, lagging, isEnough, timedSecond } = this.#state;
    // A stream is timed long before it finishes, and a request in a queue long after it arrived.
    if (timed + lagging < COVERAGE.share * Math.min(arrived, finished)) return 'not-reported';
    return isEnough && second - timedSecond <= STALE_SECONDS ? undefined : 'too-few-requests';
  }

  record({ second, latencyCounts = [], rps, rejected, failed, completed, pods, basicPods }: LoadSecond): void {
    const state = this.#state;
    const { histogram } = this;
    const timed = countFrom(latencyCounts, 0);
    const kept = 1 - 1 / COVERAGE.seconds;
    state.timed = state.timed * kept + timed;
    state.arrived = state.arrived * kept + Math.max(0, rps - rejected - failed);
    state.finished = state.finished * kept + completed + (basicPods > 0 ? (rps * basicPods) / pods : 0);
    state.lagging = LAG.requests + LAG.seconds * Math.max(rps, completed);
    if (timed === 0) return;

    const passedSeconds = second - state.timedSecond;
    const fadedOver = (seconds: number) => (1 - 1 / seconds) ** passedSeconds;
    const needed = SLOW_REQUESTS.kept / (this.#allowedShare * histogram.total);
    histogram.fade(Math.min(fadedOver(MEMORY_SECONDS.longest), Math.max(fadedOver(MEMORY_SECONDS.usual), needed)));
    histogram.add(latencyCounts);
    state.timedSecond = second;
    state.isEnough = this.#allowedShare * histogram.total >= SLOW_REQUESTS[state.isEnough ? 'tooFew' : 'enough'];
  }

  save(): Part {
    return { ...this.#state, counts: [...this.histogram.counts] };
  }
}
