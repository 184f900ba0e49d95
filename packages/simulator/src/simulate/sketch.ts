import { SECOND_MS } from '@tidegate/base';
import { POLICY_PREFIX } from '@tidegate/core/policy';
import { eachSecond } from '../model/arrivals.ts';
import type { App, Scenario } from '../model/scenario.ts';

export const DEFAULT_APP: App = { startupMs: 10_000, cpuMs: 5, waitMs: 95, cores: 1, sizeDeviation: 0.4 };

export interface Sketch extends Pick<Scenario, 'name' | 'description' | 'replicas' | 'lateAfterMs' | 'clients'> {
  policy: Record<string, number | string>;
  app: Partial<App>;
  seconds: number;
  rpsAt(second: number): number;
}

export function scenarioOf({ policy, app, seconds, rpsAt, ...rest }: Sketch): Scenario {
  const annotations = Object.fromEntries(
    Object.entries(policy).map(([key, value]) => [POLICY_PREFIX + key, `${value}`]),
  );
  const arrivals = eachSecond(seconds, rpsAt);
  return { ...rest, annotations, app: { ...DEFAULT_APP, ...app }, arrivals, durationMs: seconds * SECOND_MS };
}
