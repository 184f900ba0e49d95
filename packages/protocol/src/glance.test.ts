import { describe, expect, it } from 'vitest';
import { glanceAtReport } from './glance.ts';
import { encodeReport } from './stat.ts';

const load = { averageConcurrentRequests: 2.5, requestCount: 30, completedCount: 29 };
const sender = { podName: 'pod', instanceId: 'one', sequence: 300, periodMs: 1000, timestamp: 1.8e9, processUptime: 9 };
const rest = { averageProxiedConcurrentRequests: 1, proxiedRequestCount: 3, meanServiceSeconds: 1, runningRequests: 2 };
const reportWith = (fields = {}) =>
  encodeReport({ namespace: 'shop', name: 'web' }, { ...load, ...sender, ...rest, ...fields });

describe('a glance at a report', () => {
  it('gives its load, also from among other bytes', () => {
    const report = reportWith();
    const expected = { concurrency: 2.5, requestCount: 30, completedCount: 29 };
    expect(glanceAtReport(report)).toEqual(expected);
    expect(glanceAtReport(Uint8Array.of(7, 7, ...report, 7), 2, 2 + report.length)).toEqual(expected);
  });

  it('passes over latencies, which every healthy sender has', () => {
    const report = reportWith({ latencyCounts: [0, 0, 300, 1] });
    expect(glanceAtReport(report)).toEqual({ concurrency: 2.5, requestCount: 30, completedCount: 29 });
  });

  it.each([
    { queuedRequests: 1 },
    { averageQueuedRequests: 0.1 },
    { rejectedCount: 1 },
    { failedCount: 1 },
    { abandonedCount: 1 },
    { surge: true },
    { draining: true },
    { queueError: 'no such queue' },
  ])('leaves one with %o to be read', (fields) => {
    expect(glanceAtReport(reportWith(fields))).toBeUndefined();
  });

  it('leaves one that is cut short anywhere to be read', () => {
    const report = reportWith();
    expect([...report.keys()].filter((length) => glanceAtReport(report, 0, length))).toEqual([]);
  });
});
