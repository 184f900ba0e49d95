import { count, InputError, SECOND_MS } from '@tidegate/base';
import { atTimes } from '../model/arrivals.ts';
import { everyNumber, NumberList, type Numbers, risingOrder, tidyMs } from '../reading/number-list.ts';
import { type Load, spanOf } from './traffic.ts';

/** Each takes about eight bytes. */
const MOST_REQUESTS = 100e6;

/** nginx gives a time for each upstream that it tried: `0.004, 0.120 : 0.002`, or `-` for none. */
export function sumOfSecondsMs(list: string): number | undefined {
  const seconds = list.match(/\d+(\.\d+)?/g);
  return seconds?.reduce((sum, each) => sum + Number(each) * SECOND_MS, 0);
}

/** How long each request took, where that is known. */
export class Durations {
  readonly #valuesMs = new NumberList();
  #known = 0;

  get known(): number {
    return this.#known;
  }

  push(durationMs: number | undefined): void {
    if (this.#valuesMs.length === MOST_REQUESTS) {
      throw new InputError('a file may list 100 million requests at most; give a part, or rates');
    }
    if (durationMs !== undefined) this.#known++;
    this.#valuesMs.push(tidyMs(durationMs ?? Number.NaN));
  }

  at(index: number): number | undefined {
    const durationMs = this.#valuesMs.at(index);
    return Number.isNaN(durationMs) ? undefined : durationMs;
  }
}

/** The first of these units to which all the times were rounded, or 0. */
export function roundingOf(timesMs: Numbers, unitsMs: number[]): number {
  const firstMs = timesMs.at(0);
  return unitsMs.find((unitMs) => everyNumber(timesMs, (timeMs) => Math.round(timeMs - firstMs) % unitMs === 0)) ?? 0;
}

/** @param roundedToMs Each request comes at random within this, or those of one second would all come at once. */
export function requestLoad(startsMs: Numbers, durations: Durations, roundedToMs: number, lines?: Numbers): Load {
  const { startMs, lengthMs, sinceStartMs } = spanOf(startsMs, lines);
  function* requests() {
    for (const index of risingOrder(startsMs)) {
      yield { atMs: sinceStartMs(startsMs.at(index)), serviceMs: durations.at(index) };
    }
  }
  const hasDurations = durations.known > 0;
  const unknown = startsMs.length - durations.known;
  const standIn = '--cpu-time and --wait-time stand in';
  const note = hasDurations
    ? `For ${count(unknown, 'request')} with no duration, ${standIn}.`
    : `There are no durations, so ${standIn}.`;
  return {
    arrivals: atTimes({ [Symbol.iterator]: requests }, roundedToMs),
    hasDurations,
    durationMs: lengthMs + SECOND_MS + roundedToMs,
    startMs,
    description: `${count(startsMs.length, 'request')}${hasDurations ? ' with their durations' : ''}`,
    notes: unknown > 0 ? [note] : [],
  };
}
