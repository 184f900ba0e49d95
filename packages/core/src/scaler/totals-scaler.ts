import { figure, SECOND_MS } from '@tidegate/base';
import type { Algorithm, Recommendation } from '../algorithms/algorithm.ts';
import { algorithms } from '../algorithms/index.ts';
import type { Fleet } from '../fleet.ts';
import type { LoadSecond, Observation } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import { GuardedScaler } from './scaler.ts';
import type { Signal } from './signal.ts';
import type { Scaler } from './types.ts';

export type Totals = Pick<LoadSecond, 'second' | 'concurrency' | 'rps'>;

/** Takes a revision's totals in place of a ledger. They tell no more than Knative's sidecars do. */
class TotalsSignal implements Signal {
  readonly name = 'requests';
  readonly section: string;
  readonly canWake = true;
  readonly flow: Signal['flow'];
  readonly historyMs: number;
  readonly #algorithm: Algorithm;
  #latest: Totals | undefined;

  constructor(policy: Policy) {
    this.section = policy.algorithm;
    this.flow = { algorithm: policy.algorithm, metric: policy.metric };
    this.historyMs = policy.windowMs;
    this.#algorithm = algorithms[policy.algorithm](policy);
  }

  record(totals: Totals, pods: number): void {
    this.#latest = totals;
    this.#algorithm.record({
      ...totals,
      queued: 0,
      completed: 0,
      serviceSeconds: 0,
      rejected: 0,
      failed: 0,
      failedSeconds: 0,
      abandoned: 0,
      pods,
      basicPods: pods,
    });
  }

  recommend(fleet: Fleet, nowMs: number): [Observation, Recommendation | undefined] {
    const current = this.#latest?.second === Math.floor(nowMs / SECOND_MS) ? this.#latest : undefined;
    const { concurrency = 0, rps = 0 } = current ?? {};
    const present = { concurrency, rps, running: concurrency, queued: 0, held: 0 };
    const nothing = () => 'nothing was recorded for this second';
    const observation: Observation = {
      blindness: current || fleet.readyReplicas === 0 ? undefined : { reason: 'missing-data', describe: nothing },
      objective: this.#algorithm.objectiveAt?.(nowMs),
      missedMs: 0,
      currentConcurrency: concurrency,
      currentRps: rps,
      queuedRequests: 0,
      describe: current ? () => `${figure(concurrency)} in flight and ${figure(rps)} requests a second` : nothing,
    };
    return [observation, this.#algorithm.recommend({ fleet, present, nowMs })];
  }

  hears = () => false;
  observe = () => 'invalid' as const;
  podLoads = () => [];
  podNames = () => [];
  save = () => ({});
}

export interface TotalsScaler extends Pick<Scaler, 'decide' | 'explain'> {
  /** Seconds must rise. One that is left out is unknown. */
  record(totals: Totals, readyReplicas: number): void;
}

/** The algorithm and guard of `createScaler`, for load that is already added up by second. */
export function createTotalsScaler(policy: Policy): TotalsScaler {
  const signal = new TotalsSignal(policy);
  const scaler = new GuardedScaler(policy, [signal]);
  return {
    record: (totals, readyReplicas) => signal.record(totals, readyReplicas),
    decide: (fleet, nowMs) => scaler.decide(fleet, nowMs),
    explain: () => scaler.explain(),
  };
}
