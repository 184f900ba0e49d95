import { SECOND_MS } from '@tidegate/base';
import type { Random } from './random.ts';

export interface Arrival {
  atMs: number;
  /** Its time on an idle pod, where the trace tells. */
  serviceMs?: number;
}

/** Gives a source of requests in order of time. They keep coming, whatever the service does with them. */
export type Arrivals = (random: Random) => () => Arrival | undefined;

export interface RateStep {
  fromMs: number;
  toMs: number;
  rps: number;
}

/** Poisson arrivals. */
export function atRates(steps: readonly RateStep[]): Arrivals {
  return (random) => {
    let index = 0;
    let atMs = 0;
    return () => {
      for (let step = steps[index]; step; step = steps[++index]) {
        atMs = Math.max(atMs, step.fromMs) - (Math.log(random()) * SECOND_MS) / step.rps;
        if (atMs < step.toMs) return { atMs, serviceMs: undefined };
        atMs = step.toMs;
      }
      return undefined;
    };
  };
}

export function eachSecond(seconds: number, rpsAt: (second: number) => number): Arrivals {
  const stepAt = (_: unknown, second: number) => ({
    fromMs: second * SECOND_MS,
    toMs: (second + 1) * SECOND_MS,
    rps: rpsAt(second),
  });
  return atRates(Array.from({ length: seconds }, stepAt));
}

/** @param spreadMs Each arrival is put off at random by up to this much. */
export function atTimes(requests: readonly Arrival[], spreadMs: number): Arrivals {
  return (random) => {
    const spread = requests.map(({ atMs, serviceMs }) => ({ atMs: atMs + random() * spreadMs, serviceMs }));
    spread.sort((a, b) => b.atMs - a.atMs);
    return () => spread.pop();
  };
}
