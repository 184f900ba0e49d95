import type { Annotations } from '@tidegate/core';
import type { EndpointSlice } from '@tidegate/workload-rules';
import type { Delivery } from '../backend.ts';
import type { ActivatorStatus } from './activators.ts';
import type { Memory } from './memory.ts';
import type { WorkloadState } from './state.ts';
import type { Survey } from './survey.ts';

/** All that a workload's plan is made from. */
export interface Facts extends Pick<Survey, 'workload' | 'assessment' | 'pods' | 'entrances'> {
  ourSlices: readonly EndpointSlice[];
  activators: readonly ActivatorStatus[];
  /** The activator port of each route that has one. */
  ports: Record<string, number>;
  /** `undefined` for a workload not seen before. */
  state: WorkloadState | undefined;
  memory: Memory;
  delivery: Delivery | undefined;
  defaults: Annotations;
  clusterPause: { reason: string | undefined } | undefined;
  /** False while a watch is down. */
  isViewCurrent: boolean;
  nowMs: number;
}
