import { count, InputError, SECOND_MS } from '@tidegate/base';
import { atRates, type RateStep } from '../model/arrivals.ts';
import { everyNumber, NumberList, type Numbers } from '../reading/number-list.ts';
import type { RateUnit } from '../reading/options.ts';
import { type Load, spanOf } from './traffic.ts';

const MOST_REQUESTS = 1e9;
/** Fewer values may well only rise by chance. */
const FEWEST_OF_A_COUNTER = 10;

export const UNIT_WORDS: Record<RateUnit, string> = {
  second: 'requests a second',
  minute: 'requests a minute',
  step: 'the requests of each step',
  total: 'a running total of requests',
};

/** Values in order of time, with one for each time. */
export interface Series {
  timesMs: Numbers;
  values: Numbers;
}

/** Whole numbers that never fall, as a counter's are. */
export function looksLikeTotal(values: Numbers): boolean {
  if (values.length < FEWEST_OF_A_COUNTER || values.at(0) === values.at(values.length - 1)) return false;
  return everyNumber(values, (value, at) => Number.isInteger(value) && (at === 0 || value >= values.at(at - 1)));
}

/** A counter's rate from each time to the next. One that falls has started again from zero. */
export function ratesOfTotal({ timesMs, values }: Series): Series {
  const rates = new NumberList();
  for (let at = 1; at < values.length; at++) {
    const added = values.at(at) - (values.at(at) < values.at(at - 1) ? 0 : values.at(at - 1));
    rates.push((added * SECOND_MS) / (timesMs.at(at) - timesMs.at(at - 1)));
  }
  return { timesMs: { length: rates.length, at: (at) => timesMs.at(at) }, values: rates };
}

/** The median time from one value to the next. */
export function usualStepMs(timesMs: Numbers): number {
  const tally = new Map<number, number>();
  for (let at = 1; at < timesMs.length; at++) {
    const stepMs = Math.round(timesMs.at(at) - timesMs.at(at - 1));
    tally.set(stepMs, (tally.get(stepMs) ?? 0) + 1);
  }
  let rest = (timesMs.length - 1) / 2;
  for (const [stepMs, steps] of [...tally].sort(([a], [b]) => a - b)) {
    rest -= steps;
    if (rest <= 0) return stepMs;
  }
  throw new InputError('one row does not say how long its traffic lasts; give at least two');
}

/** A rate lasts until the next one. A count is of one step: exports leave out the steps with no requests. */
export function rateLoad({ timesMs, values }: Series, kind: 'rate' | 'count', lines?: Numbers): Load {
  const { startMs, sinceStartMs } = spanOf(timesMs, lines);
  const usualMs = usualStepMs(timesMs);
  function* steps(): Generator<RateStep> {
    for (let at = 0; at < timesMs.length; at++) {
      const fromMs = sinceStartMs(timesMs.at(at));
      const untilNextMs = at + 1 < timesMs.length ? Math.round(timesMs.at(at + 1) - timesMs.at(at)) : usualMs;
      const lengthMs = kind === 'rate' ? untilNextMs : Math.min(untilNextMs, usualMs);
      yield { fromMs, toMs: fromMs + lengthMs, rps: values.at(at) / (kind === 'rate' ? 1 : lengthMs / SECOND_MS) };
    }
  }

  let [requests, durationMs, gaps] = [0, 0, 0];
  for (const { fromMs, toMs, rps } of steps()) {
    requests += (rps * (toMs - fromMs)) / SECOND_MS;
    durationMs = toMs;
    if (toMs - fromMs >= 2 * usualMs) gaps++;
  }
  const amount = count(Math.round(requests), 'request');
  if (requests > MOST_REQUESTS) throw new InputError(`that is ${amount}; the most is a billion`);
  return {
    arrivals: atRates({ [Symbol.iterator]: steps }),
    durationMs,
    startMs,
    description: `${count(timesMs.length, kind)} (about ${amount})`,
    notes: gaps > 0 ? [`Across ${count(gaps, 'gap')} in the times, the rate before is taken to last.`] : [],
  };
}
