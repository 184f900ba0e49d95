import { LATENCY_BUCKETS } from './latency-buckets.ts';

const SOURCES = ['SIDECAR', 'ACTIVATOR', 'QUEUE', 'QUERY', 'RESOURCE'] as const;

export type StatSource = (typeof SOURCES)[number];

/** A revision's use of CPU, in cores, or of memory, in bytes. `stat.proto` gives the meaning of each field. */
export interface Usage {
  used: number;
  measuredPods: number;
  measuredRequested: number;
  missingPods: number;
  missingRequested: number;
  unreadyPods: number;
  unreadyRequested: number;
}

/** What a queue says of the workers that it can feed. `stat.proto` gives the meaning of each field. */
export interface QueueState {
  inFlightHidden: boolean;
  inFlightMayWait: boolean;
  ackWaitMs: number;
  idleWorkers: number;
  changed: boolean;
  limit: string;
  mostWorkers: number;
}

/** Fills in what is left out, and keeps nothing else. */
export function completeQueueState(state: Partial<QueueState> = {}): QueueState {
  const { inFlightHidden = false, inFlightMayWait = false, changed = false } = state;
  const { ackWaitMs = 0, idleWorkers = 0, limit = '', mostWorkers = 0 } = state;
  return { inFlightHidden, inFlightMayWait, ackWaitMs, idleWorkers, changed, limit, mostWorkers };
}

/** What one sender saw in one period. `stat.proto` gives the meaning of each field. */
export interface Stat {
  podName: string;
  averageConcurrentRequests: number;
  averageProxiedConcurrentRequests: number;
  requestCount: number;
  proxiedRequestCount: number;
  processUptime: number;
  timestamp: number;
  source: StatSource;
  periodMs: number;
  sequence: number;
  runningRequests: number;
  queuedRequests: number;
  averageQueuedRequests: number;
  completedCount: number;
  meanServiceSeconds: number;
  rejectedCount: number;
  draining: boolean;
  instanceId: string;
  surge: boolean;
  queueError: string;
  queueArrivalsKnown: boolean;
  queueCompletionsKnown: boolean;
  // Optional, so that a program that builds a whole Stat of an earlier release still compiles.
  failedCount?: number;
  meanFailedSeconds?: number;
  abandonedCount?: number;
  latencyCounts?: readonly number[];
  label?: string;
  value?: number;
  valueKnown?: boolean;
  valueError?: string;
  usage?: Usage | null;
  queueState?: QueueState | null;
}

export type WholeStat = Required<Stat>;

/** What became of a report. `urgent` is accepted too, and worth a decision at once. */
export type Receipt = 'accepted' | 'urgent' | 'duplicate' | 'invalid' | 'too-many-senders';

const NO_COUNTS: readonly number[] = Object.freeze([]);

/** Fills in what a caller left out. Spelled out so that every Stat has one shape. */
export function completeStat(stat: Partial<Stat>): WholeStat {
  return {
    podName: stat.podName ?? '',
    averageConcurrentRequests: stat.averageConcurrentRequests ?? 0,
    averageProxiedConcurrentRequests: stat.averageProxiedConcurrentRequests ?? 0,
    requestCount: stat.requestCount ?? 0,
    proxiedRequestCount: stat.proxiedRequestCount ?? 0,
    processUptime: stat.processUptime ?? 0,
    timestamp: stat.timestamp ?? 0,
    source: stat.source ?? 'SIDECAR',
    periodMs: stat.periodMs ?? 0,
    sequence: stat.sequence ?? 0,
    runningRequests: stat.runningRequests ?? 0,
    queuedRequests: stat.queuedRequests ?? 0,
    averageQueuedRequests: stat.averageQueuedRequests ?? 0,
    completedCount: stat.completedCount ?? 0,
    meanServiceSeconds: stat.meanServiceSeconds ?? 0,
    rejectedCount: stat.rejectedCount ?? 0,
    draining: stat.draining ?? false,
    instanceId: stat.instanceId ?? '',
    surge: stat.surge ?? false,
    queueError: stat.queueError ?? '',
    queueArrivalsKnown: stat.queueArrivalsKnown ?? false,
    queueCompletionsKnown: stat.queueCompletionsKnown ?? false,
    failedCount: stat.failedCount ?? 0,
    meanFailedSeconds: stat.meanFailedSeconds ?? 0,
    abandonedCount: stat.abandonedCount ?? 0,
    latencyCounts: stat.latencyCounts ?? NO_COUNTS,
    label: stat.label ?? '',
    value: stat.value ?? 0,
    valueKnown: stat.valueKnown ?? false,
    valueError: stat.valueError ?? '',
    usage: stat.usage ?? null,
    queueState: stat.queueState ? completeQueueState(stat.queueState) : null,
  };
}

export function hasLoad(stat: Stat): boolean {
  if (stat.source === 'QUERY') return (stat.value ?? 0) > 0;
  const { averageConcurrentRequests, averageQueuedRequests, requestCount, runningRequests, queuedRequests } = stat;
  return averageConcurrentRequests + averageQueuedRequests + requestCount + runningRequests + queuedRequests > 0;
}

// Far past what one process can do, so a larger figure is a fault or a forgery.
const MOST_REQUESTS = 1e6;
const MOST_PER_SECOND = 1e7;
const MOST_UINT32 = 2 ** 32 - 1;
const MOST_SECONDS = 1e10;
const LONGEST_NAME = 253;
const LONGEST_ERROR = 1024;

/** False for NaN too. */
const within = (value: number, most: number): boolean => typeof value === 'number' && value >= 0 && value <= most;

const isPlausibleCount = (count: number): boolean => within(count, MOST_UINT32);

const isPlausibleState = ({ ackWaitMs, idleWorkers, mostWorkers, limit }: QueueState): boolean =>
  [ackWaitMs, idleWorkers, mostWorkers].every((figure) => within(figure, MOST_UINT32)) && limit.length <= LONGEST_ERROR;

/** The timestamp is not judged, since nothing reads it. */
export function isPlausible(stat: WholeStat): boolean {
  const mostRequests = stat.source === 'QUEUE' ? MOST_UINT32 : MOST_REQUESTS;
  return (
    SOURCES.includes(stat.source) &&
    within(stat.averageConcurrentRequests, mostRequests) &&
    within(stat.averageProxiedConcurrentRequests, mostRequests) &&
    within(stat.averageQueuedRequests, mostRequests) &&
    within(stat.runningRequests, mostRequests) &&
    within(stat.queuedRequests, mostRequests) &&
    within(stat.requestCount, MOST_PER_SECOND) &&
    within(stat.proxiedRequestCount, MOST_PER_SECOND) &&
    within(stat.completedCount, MOST_PER_SECOND) &&
    within(stat.rejectedCount, MOST_PER_SECOND) &&
    within(stat.failedCount, MOST_PER_SECOND) &&
    within(stat.abandonedCount, MOST_PER_SECOND) &&
    within(stat.meanFailedSeconds, MOST_SECONDS) &&
    within(stat.meanServiceSeconds, MOST_SECONDS) &&
    within(stat.processUptime, MOST_SECONDS) &&
    within(stat.periodMs, MOST_UINT32) &&
    within(stat.sequence, MOST_UINT32) &&
    stat.latencyCounts.length <= LATENCY_BUCKETS &&
    stat.latencyCounts.every(isPlausibleCount) &&
    stat.podName.length <= LONGEST_NAME &&
    stat.instanceId.length <= LONGEST_NAME &&
    stat.queueError.length <= LONGEST_ERROR &&
    stat.label.length <= LONGEST_NAME &&
    Number.isFinite(stat.value) &&
    stat.valueError.length <= LONGEST_ERROR &&
    (stat.queueState === null || isPlausibleState(stat.queueState)) &&
    (stat.usage === null || Object.values(stat.usage).every((figure) => within(figure, Number.MAX_SAFE_INTEGER)))
  );
}
