import type { Decision, Fleet, Stat } from '@tidegate/core';

export interface ModelFleet extends Fleet {
  /** The share of the ready pods' CPU that was used in the last second. */
  cpuUtilization: number;
  /** All the requests that have come so far, and those that have not ended, as a proxy in front would count them. */
  arrivals: number;
  inFlight: number;
}

/** What the model is closed around. The shipping scaler is one as it stands. */
export interface Controller {
  /** It needs the scenario's own date, although its policy may have no schedule. */
  readonly followsClock?: boolean;
  observe(stat: Partial<Stat>, nowMs: number): unknown;
  decide(fleet: ModelFleet, nowMs: number): Pick<Decision, 'desiredReplicas' | 'routing'> & Partial<Decision>;
}
