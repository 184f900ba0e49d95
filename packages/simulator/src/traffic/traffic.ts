import { DAY_MS, InputError } from '@tidegate/base';
import { DateTime } from 'luxon';
import type { Arrivals } from '../model/arrivals.ts';
import { UNDATED_MS } from '../model/scenario.ts';
import { extremesOf, type Numbers } from '../reading/number-list.ts';

const LONGEST_MS = 31 * DAY_MS;
/** An earlier time is one of day, or one from an origin of the file's own. */
const EARLIEST_DATE_MS = Date.UTC(1990, 0, 1);

export interface Load {
  arrivals: Arrivals;
  hasDurations?: boolean;
  durationMs: number;
  startMs: number;
  /** How much the file was taken to hold, so that a misreading shows. */
  description: string;
  /** What else its owner should know, in lines for people. */
  notes: string[];
}

export interface Traffic extends Load {
  /** The format, and the columns that were used. */
  reading: string;
  /** Set where the day and the month of `startMs` could be swapped. Whatever needs the date throws it. */
  dateDoubt?: InputError;
}

export class NoTraffic extends InputError {
  override message = 'it has no requests to simulate.';
}

export interface Span {
  startMs: number;
  /** From the start to the latest time. */
  lengthMs: number;
  sinceStartMs(timeMs: number): number;
}

/** @param lines The line of each time, where that is known. */
export function spanOf(timesMs: Numbers, lines?: Numbers): Span {
  if (timesMs.length === 0) throw new NoTraffic();
  const [earliest, latest] = extremesOf(timesMs);
  const firstMs = timesMs.at(earliest);
  // Rounding to a tenth of a millisecond gives every spelling of a time the same value.
  const sinceStartMs = (timeMs: number) => Math.round((timeMs - firstMs) * 10) / 10;
  const lengthMs = sinceStartMs(timesMs.at(latest));
  if (lengthMs > LONGEST_MS) {
    const date = (index: number) => DateTime.fromMillis(timesMs.at(index), { zone: 'utc' }).toISODate();
    const place = (index: number) => (lines ? `line ${lines.at(index)}` : date(index));
    throw new InputError(
      `${place(latest)} is over 31 days after the earliest time, on ${place(earliest)}; give a part`,
    );
  }
  return { startMs: firstMs >= EARLIEST_DATE_MS ? firstMs : UNDATED_MS + (firstMs % DAY_MS), lengthMs, sinceStartMs };
}
