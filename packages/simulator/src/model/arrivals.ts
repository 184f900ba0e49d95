import { SECOND_MS } from '@tidegate/base';
import { Agenda } from './agenda.ts';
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
export function atRates(steps: Iterable<RateStep>): Arrivals {
  return (random) => {
    const rest = steps[Symbol.iterator]();
    let step: RateStep | undefined = rest.next().value;
    let atMs = 0;
    return () => {
      for (; step; step = rest.next().value) {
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

/**
 * @param requests In order of time.
 * @param spreadMs Each arrival is put off at random by up to this much.
 */
export function atTimes(requests: Iterable<Arrival>, spreadMs: number): Arrivals {
  return (random) => {
    const rest = requests[Symbol.iterator]();
    const putOff = new Agenda<Arrival>();
    let next: Arrival | undefined = rest.next().value;
    return () => {
      for (; next && next.atMs < putOff.nextMs; next = rest.next().value) {
        const atMs = next.atMs + random() * spreadMs;
        putOff.add(atMs, { atMs, serviceMs: next.serviceMs });
      }
      return putOff.nextMs < Infinity ? putOff.take() : undefined;
    };
  };
}
