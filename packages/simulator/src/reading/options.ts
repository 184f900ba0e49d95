import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { DateOrder } from './dates.ts';

export const UNIT_MS = { ns: 1e-6, us: 1e-3, ms: 1, s: SECOND_MS, minute: MINUTE_MS, hour: HOUR_MS, day: DAY_MS };

export type TimeUnit = keyof typeof UNIT_MS;
export const TIME_UNITS = Object.keys(UNIT_MS) as TimeUnit[];

export type DurationUnit = 'ns' | 'us' | 'ms' | 's';
export const DURATION_UNITS: DurationUnit[] = ['ns', 'us', 'ms', 's'];

/** Requests a second or a minute, the requests of one step, or a counter's total so far. */
export type RateUnit = 'second' | 'minute' | 'step' | 'total';
export const RATE_UNITS: RateUnit[] = ['second', 'minute', 'step', 'total'];

export type DecimalMark = 'point' | 'comma';

/** Settles what a file leaves open. */
export interface ReadOptions {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  timeUnit?: TimeUnit;
  timeColumn?: string;
  /** `none` says that no column is one. */
  durationColumn?: string;
  durationUnit?: DurationUnit;
  /** They are added up. `all` stands for every column of numbers. */
  rateColumns?: readonly string[];
  rateUnit?: RateUnit;
  /** The policy's: requests for these are left out. */
  ignorePaths?: readonly string[];
}
