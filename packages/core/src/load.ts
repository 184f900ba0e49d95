import type { ObjectiveStatus, Reason } from './decision.ts';

/** A revision's totals for one finished second. */
export interface LoadSecond {
  /** The Unix second at which it ended. */
  second: number;
  /** Requests in flight on average, waiting ones included. */
  concurrency: number;
  /** The part of `concurrency` that waited in sidecars or activators. */
  queued: number;
  /** Arrivals, refused ones included. */
  rps: number;
  completed: number;
  /** The time at the app of the completed requests, added up. */
  serviceSeconds: number;
  rejected: number;
  /** The part of `completed` that ended in a server error, and their part of `serviceSeconds`. */
  failed: number;
  failedSeconds: number;
  /** Their clients left while the app had them. They are no part of `completed`. */
  abandoned: number;
  /** Pods that reported, draining ones excluded. A pod that covered half of the second is 0.5. */
  pods: number;
  /** The part of `pods` whose sidecars send only Knative's fields, and so no completions. */
  basicPods: number;
  /** How many seconds just before this one had ready pods but no report, as when NATS was away. */
  missedSeconds?: number;
  /** As `Stat.latencyCounts`, over all senders. Kept only under a latency objective. */
  latencyCounts?: readonly number[];
}

/** What the latest report of each sender says, added up. It is fresher than the last finished second. */
export interface PresentLoad {
  /** Means over about the last second of each sender. */
  concurrency: number;
  rps: number;
  /** Failed, abandoned or refused. */
  lostRps?: number;
  /** Good requests a second and their time at the app: on all pods, and on those that began to serve lately. */
  work?: { completed: number; seconds: number; newCompleted: number; newSeconds: number };
  /** At the app when each sender last reported. */
  running: number;
  /** Waiting when each sender last reported. */
  queued: number;
  /** The part of `queued` that waited in activators. */
  held: number;
}

/** Under this share of silent pods, one broken sidecar does not freeze a large fleet. */
export const FEW_SILENT_SHARE = 0.1;

/** What is not known about the load. While there is any, scale may rise but not fall. */
export interface Blindness {
  reason: Extract<Reason, 'missing-data' | 'queue-unavailable' | 'signal-unknown'>;
  /** Pods are starting, and their first figures are not due yet. That holds scale too, but is no cause for alarm. */
  isExpected?: boolean;
  /** Set where so few pods are silent that it is enough to keep one pod for each of them. */
  fewSilentPods?: number;
  describe(): string;
}

/** What a signal knows of the load at the moment of a decision. */
export interface Observation {
  blindness: Blindness | undefined;
  /** The length of a gap in the reports that ended since the last decision. */
  missedMs: number;
  /** A notable share of the requests fail. */
  isFailing?: boolean;
  objective?: ObjectiveStatus | undefined;
  currentConcurrency: number;
  currentRps: number;
  queuedRequests: number;
  /** What was seen, in lower case and with no full stop. */
  describe(): string;
}
