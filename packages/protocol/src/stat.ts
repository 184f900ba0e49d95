import type { Stat } from '@tidegate/core';
import { completeQueueState, type Usage } from '@tidegate/core/stat';
import { DecodeError, decodeAs, enumName, toNumber } from './decoding.ts';
import { metrics } from './generated/stat.js';
import type { RevisionName } from './revision-name.ts';

const SOURCES = ['SIDECAR', 'ACTIVATOR', 'QUEUE', 'QUERY', 'RESOURCE'] as const;

export interface Report extends RevisionName {
  stat: Stat;
}

/** proto3 leaves zeros off the wire, but protobufjs writes every property that is set. */
function toWire(stat: Partial<Stat>): metrics.IStat {
  const fields = { ...stat, source: SOURCES.indexOf(stat.source ?? 'SIDECAR') };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value || Number.isNaN(value)));
}

function usageOf(wire: metrics.Usage): Usage {
  const { used, measuredPods, measuredRequested, missingPods, missingRequested, unreadyPods, unreadyRequested } = wire;
  return { used, measuredPods, measuredRequested, missingPods, missingRequested, unreadyPods, unreadyRequested };
}

// Spelled out so that every Stat has one shape: this runs for each report of each pod.
function fromWire(stat: metrics.Stat): Stat {
  return {
    podName: stat.podName,
    averageConcurrentRequests: stat.averageConcurrentRequests,
    averageProxiedConcurrentRequests: stat.averageProxiedConcurrentRequests,
    requestCount: stat.requestCount,
    proxiedRequestCount: stat.proxiedRequestCount,
    processUptime: stat.processUptime,
    timestamp: toNumber(stat.timestamp),
    source: enumName('source', SOURCES, stat.source),
    periodMs: stat.periodMs,
    sequence: stat.sequence,
    runningRequests: stat.runningRequests,
    queuedRequests: stat.queuedRequests,
    averageQueuedRequests: stat.averageQueuedRequests,
    completedCount: stat.completedCount,
    meanServiceSeconds: stat.meanServiceSeconds,
    rejectedCount: stat.rejectedCount,
    draining: stat.draining,
    instanceId: stat.instanceId,
    surge: stat.surge,
    queueError: stat.queueError,
    queueArrivalsKnown: stat.queueArrivalsKnown,
    queueCompletionsKnown: stat.queueCompletionsKnown,
    failedCount: stat.failedCount,
    meanFailedSeconds: stat.meanFailedSeconds,
    abandonedCount: stat.abandonedCount,
    latencyCounts: stat.latencyCounts,
    label: stat.label,
    value: stat.value,
    valueKnown: stat.valueKnown,
    valueError: stat.valueError,
    usage: stat.usage ? usageOf(stat.usage as metrics.Usage) : null,
    queueState: stat.queueState ? completeQueueState(stat.queueState as metrics.QueueState) : null,
  };
}

export const encodeStat = (stat: Partial<Stat>): Uint8Array => metrics.Stat.encode(toWire(stat)).finish();

export const decodeStat = (bytes: Uint8Array): Stat => fromWire(decodeAs('Stat', metrics.Stat, bytes));

export function encodeReport({ namespace, name }: RevisionName, stat: Partial<Stat>): Uint8Array {
  return metrics.WireStatMessage.encode({ namespace, name, stat: toWire(stat) }).finish();
}

/** @throws DecodeError */
export function decodeReport(bytes: Uint8Array): Report {
  const { namespace, name, stat } = decodeAs('WireStatMessage', metrics.WireStatMessage, bytes);
  if (!stat) throw new DecodeError('not a valid WireStatMessage: it has no stat');
  return { namespace, name, stat: fromWire(stat as metrics.Stat) };
}
