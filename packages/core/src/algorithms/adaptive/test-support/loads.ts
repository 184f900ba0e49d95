import type { LoadSecond } from '../../../load.ts';
import { parsePolicy } from '../../../policy/policy.ts';

export const START_SECOND = 1_800_000_000;

export const policyOf = (settings = {}) =>
  parsePolicy(Object.fromEntries(Object.entries(settings).map(([key, value]) => [`tidegate.dev/${key}`, `${value}`])));

export const secondOf = (figures: Partial<LoadSecond>): LoadSecond => ({
  second: START_SECOND,
  concurrency: 0,
  queued: 0,
  rps: 0,
  completed: 0,
  serviceSeconds: 0,
  rejected: 0,
  failed: 0,
  failedSeconds: 0,
  abandoned: 0,
  pods: 1,
  basicPods: 0,
  ...figures,
});

/** A second in which the pods kept up. */
export const served = (rps, latencySeconds, pods = 1) =>
  secondOf({ rps, completed: rps, concurrency: rps * latencySeconds, serviceSeconds: rps * latencySeconds, pods });

/** A seeded source of Poisson counts. */
export function poisson(seed = 1) {
  let state = seed;
  const gap = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return -Math.log((state + 0.5) / 2 ** 32);
  };
  return (mean) => {
    let count = 0;
    for (let time = gap(); time < mean; time += gap()) count++;
    return count;
  };
}

export function repeat(times, action) {
  for (let index = 0; index < times; index++) action(index);
}
