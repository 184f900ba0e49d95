import type { Annotations } from '@tidegate/core';
import type { EndpointSlice } from '@tidegate/workload-rules';
import type { Delivery } from '../../backend.ts';
import type { Observation } from '../cluster/observation.ts';
import type { ActivatorStatus } from '../routing/activators.ts';
import type { WorkloadState } from '../state/state.ts';
import type { LeaderMemory } from './memory.ts';

/** All that a workload's plan is made from. */
export interface Facts extends Pick<Observation, 'workload' | 'assessment' | 'pods' | 'hasUnknownPods' | 'services'> {
  ourSlices: readonly EndpointSlice[];
  activators: readonly ActivatorStatus[];
  /** The activator port of each route that has one. */
  ports: Record<string, number>;
  /** `undefined` for a workload not seen before. */
  state: WorkloadState | undefined;
  memory: LeaderMemory;
  delivery: Delivery | undefined;
  defaults: Annotations;
  clusterPause: { reason: string | undefined } | undefined;
  /** False while a watch is down. */
  isViewCurrent: boolean;
  nowMs: number;
}
