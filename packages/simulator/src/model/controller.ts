import type { Decision, Fleet, Stat } from '@tidegate/core';

export interface ModelFleet extends Fleet {
  /** The share of the ready pods' CPU that was used in the last second. */
  cpuUtilization: number;
}

/** What the model is closed around. The shipping scaler is one as it stands. */
export interface Controller {
  observe(stat: Partial<Stat>, nowMs: number): unknown;
  decide(fleet: ModelFleet, nowMs: number): Pick<Decision, 'desiredReplicas' | 'routing'> & Partial<Decision>;
}
