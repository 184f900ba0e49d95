import { parsePolicy } from '@tidegate/core';
import { describe, expect, test } from 'vitest';
import { eachSecond } from './arrivals.ts';
import { Hpa } from './hpa.ts';
import { Simulation } from './simulation.ts';

/** Runs a fixed number of pods, and gives the outcome and every report. */
function runFixed({ pods, rps, seconds, annotations = {}, routing = 'SERVE', lateAfterMs = 1000, clients, ...app }) {
  const scenario = {
    app: { startupMs: 1000, cores: 1, cpuMs: 0, waitMs: 0, sizeDeviation: 0, ...app },
    arrivals: eachSecond(seconds, () => rps),
    durationMs: seconds * 1000,
    replicas: pods,
    clients,
    lateAfterMs,
  };
  const reports = [];
  const controller = { observe: (stat) => reports.push(stat), decide: () => ({ desiredReplicas: pods, routing }) };
  const simulation = new Simulation(scenario, parsePolicy(annotations), controller);
  while (!simulation.done) simulation.step();
  const mean = (field) =>
    reports.filter(({ source }) => source === 'SIDECAR').reduce((sum, stat) => sum + stat[field], 0) / seconds;
  return { outcome: simulation.outcome, mean, reports };
}

describe('the model agrees with queueing theory', () => {
  test("Little's law: in flight is rate times time", () => {
    const { mean, outcome } = runFixed({ pods: 4, rps: 200, seconds: 300, waitMs: 250, sizeDeviation: 1 });
    expect(mean('averageConcurrentRequests')).toBeCloseTo(50, -0.3);
    expect(outcome).toMatchObject({ late: 0, podSeconds: 1200, podStarts: 0 });
  });

  test('M/D/1: one core at 80% holds 0.8 + 0.8² ÷ 0.4 requests', () => {
    const { mean } = runFixed({ pods: 1, rps: 80, seconds: 2000, cpuMs: 10 });
    expect(mean('averageConcurrentRequests')).toBeCloseTo(2.4, 0.5);
  });

  test("Erlang's loss formula: 2 slots, no queue and a load of 1 refuse a fifth", () => {
    const annotations = { 'tidegate.dev/concurrency-limit': '2', 'tidegate.dev/queue-depth': '0' };
    const { outcome } = runFixed({ pods: 1, rps: 10, seconds: 4000, waitMs: 100, annotations });
    expect(outcome.failed / outcome.requests).toBeCloseTo(0.2, 1.7);
  });

  test('one queue in the activator beats a queue in each pod', () => {
    const annotations = { 'tidegate.dev/concurrency-limit': '1' };
    const late = (routing) =>
      runFixed({ pods: 10, rps: 60, seconds: 200, waitMs: 100, lateAfterMs: 100, annotations, routing }).outcome.late;
    expect(late('PROXY') * 20).toBeLessThan(late('SERVE'));
  });
});

describe('in an incident', () => {
  test('a shared bottleneck completes as much for 40 pods as for 4', () => {
    for (const pods of [4, 40]) {
      const { mean } = runFixed({ pods, rps: 300, seconds: 100, waitMs: 100, sharedSlots: 10 });
      expect(mean('completedCount')).toBeCloseTo(100, -0.8);
    }
  });

  test('a client that leaves is abandoned, not completed, and fails once however often it asks again', () => {
    const clients = { timeoutMs: 500, retries: 2 };
    const { mean, outcome } = runFixed({ pods: 2, rps: 50, seconds: 200, waitMs: 1000, clients });
    expect(mean('completedCount')).toBe(0);
    expect(mean('abandonedCount')).toBeCloseTo(150, -1);
    expect(outcome.failed).toBe(outcome.requests);
  });

  test('errors are reported as failed', () => {
    const { mean } = runFixed({ pods: 2, rps: 100, seconds: 200, waitMs: 100, failsAt: (second) => second >= 100 });
    expect(mean('failedCount') / mean('completedCount')).toBeCloseTo(0.5, 1);
  });

  test('ten clients that wait for replies of 100 ms send 100 requests a second', () => {
    const { mean } = runFixed({ pods: 2, rps: 0, seconds: 200, waitMs: 100, clients: { waitingAt: () => 10 } });
    expect(mean('requestCount')).toBeCloseTo(100, -0.7);
  });
});

test('the model of the HPA climbs 5, 10, 20, 40, 50, and comes down only after five minutes', () => {
  const hpa = new Hpa(
    parsePolicy({ 'tidegate.dev/target': '10', 'tidegate.dev/target-utilization-percentage': '100' }),
    {},
  );
  const changes = [];
  let replicas = 1;
  for (let second = 0; second <= 500; second++) {
    hpa.observe({ source: 'SIDECAR', averageConcurrentRequests: (second <= 120 ? 500 : 50) / replicas });
    const { desiredReplicas } = hpa.decide({ replicas, readyReplicas: replicas }, second * 1000);
    if (desiredReplicas !== replicas) changes.push([second, desiredReplicas]);
    replicas = desiredReplicas;
  }
  expect(changes).toEqual([
    [15, 5],
    [30, 10],
    [45, 20],
    [60, 40],
    [75, 50],
    [420, 5],
  ]);
});

describe('senders report latency as the real ones do', () => {
  /** The requests of each sender's kind and bucket. */
  function latenciesOf(settings) {
    const { reports, outcome } = runFixed({ pods: 2, rps: 50, seconds: 20, waitMs: 100, ...settings });
    const counted = {};
    for (const { source, latencyCounts } of reports) {
      for (const [bucket, requests] of latencyCounts.entries()) {
        if (requests > 0) counted[`${source} ${bucket}`] = (counted[`${source} ${bucket}`] ?? 0) + requests;
      }
    }
    return { counted, requests: outcome.requests };
  }

  test('a request counts once, at the activator if that carried it', () => {
    const { counted, requests } = latenciesOf({ routing: 'PROXY' });
    // Requests go straight to the pods until the first decision, and the last second's are never reported.
    expect(Object.keys(counted).sort()).toEqual(['ACTIVATOR 27', 'SIDECAR 27']);
    expect(counted['SIDECAR 27']).toBeLessThan(80);
    expect(counted['ACTIVATOR 27'] + counted['SIDECAR 27']).toBeLessThanOrEqual(requests);
    expect(counted['ACTIVATOR 27']).toBeGreaterThan(0.85 * requests);
  });

  test('a failed or refused request does not count', () => {
    expect(latenciesOf({ failsAt: () => true }).counted).toEqual({});
    const annotations = { 'tidegate.dev/concurrency-limit': '1', 'tidegate.dev/queue-depth': '0' };
    expect(Object.keys(latenciesOf({ annotations }).counted)).toEqual(['SIDECAR 27']);
  });

  test('an abandoned request counts with the time that it had waited, at the app or in a queue', () => {
    const clients = { timeoutMs: 50 };
    expect(Object.keys(latenciesOf({ clients }).counted)).toEqual(['SIDECAR 23']);
    expect(Object.keys(latenciesOf({ clients, pods: 0 }).counted)).toEqual(['ACTIVATOR 23']);
  });
});
