import type { Policy } from '../policy/policy.ts';
import { createAdaptive } from './adaptive/index.ts';
import type { AlgorithmFactory } from './algorithm.ts';
import { Knative } from './knative/knative.ts';

export const algorithms: Record<Policy['algorithm'], AlgorithmFactory> = {
  adaptive: createAdaptive,
  knative: (policy, saved) => new Knative(policy, saved),
};
