import { SECOND_MS } from '@tidegate/base';
import type { Annotations } from '@tidegate/core';
import type { Arrivals } from './arrivals.ts';

/** How one pod behaves. Times are means. */
export interface App {
  startupMs: number;
  cpuMs: number;
  /** Spent on something else, such as a database. */
  waitMs: number;
  cores: number;
  /** What a percentage of CPU is a share of. Unset, it is `cores`. */
  requestedCores?: number;
  /** The standard deviation of a request's size, as a share of the mean. */
  sizeDeviation: number;
  /** How many times longer the wait is at this second. */
  slowdownAt?(second: number): number;
  /** How many times more CPU a request takes at this second. */
  costAt?(second: number): number;
  /** The most requests, over all pods, that the thing waited for serves at once. Unset, it has no limit. */
  sharedSlots?: number;
  /** Whether every request gets an error at once at this second. */
  failsAt?(second: number): boolean;
  /** For this long after its start, a pod takes this many times the CPU. */
  warmUp?: { durationMs: number; slowdown: number };
  /** How many pods the cluster has room for at this second. */
  roomAt?(second: number): number;
}

export interface Clients {
  /** They leave after this long. Unset, they wait for ever. */
  timeoutMs?: number;
  /** How often they ask again, at once, after a timeout, a refusal or an error. */
  retries?: number;
  /** Beside the arrivals, this many clients each send one request after another. */
  waitingAt?(second: number): number;
}

export interface Scenario {
  name: string;
  description: string;
  /** The policy that the workload's owner set. */
  annotations: Annotations;
  /** The policy was converted from manifests. Signals that the model lacks are then left out, and named by the caller. */
  isConverted?: boolean;
  app: App;
  arrivals: Arrivals;
  clients?: Clients;
  /** The arrivals bring their own durations, which the app's times only split into CPU and waiting. */
  hasDurations?: boolean;
  durationMs: number;
  /** The Unix time at which it begins, which matters only to a schedule. */
  startMs?: number;
  /** Set where the day and the month of `startMs` could be swapped: the refusal for a policy with a schedule. */
  dateDoubt?: Error;
  /** The outcome keeps no timeline. */
  totalsOnly?: boolean;
  /** Pods ready at the start. */
  replicas: number;
  /** A request is late when it takes this much longer than it would on an idle pod. */
  lateAfterMs: number;
}

/** A Monday at midnight, UTC: the day of traffic that has no date. */
export const UNDATED_MS = Date.UTC(2024, 0, 1);

export const startMsOf = ({ startMs = UNDATED_MS }: Scenario): number => Math.floor(startMs / SECOND_MS) * SECOND_MS;
