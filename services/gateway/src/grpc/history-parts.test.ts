import { MINUTE_MS } from '@tidegate/base';
import { Archive } from '@tidegate/history/reading';
import { expect, onTestFinished, test, vi } from 'vitest';
import { setUp, web } from '../test-support/fixture.ts';
import { call } from '../test-support/grpc-client.ts';

const STEP_MS = 10 * MINUTE_MS;
const STEP_COUNT = 35 * 144;
const LOADS = ['concurrency', 'peakConcurrency', 'rps', 'peakRps', 'failedRps', 'peakFailedRps', 'peakQueued'];
const OTHERS = ['refusedRps', 'peakRefusedRps', 'knownSeconds', 'capacity', 'meanReadyReplicas', 'meanDesiredReplicas'];
const iso = (timeMs) => new Date(timeMs).toISOString();

/** Playing 35 days would take minutes, so the answer is made up, with every field of every step set. */
function answerWith(signalCount) {
  const figures = {
    ...Object.fromEntries([...LOADS, ...OTHERS].map((name) => [name, 1.5])),
    known: true,
    readyReplicas: 1000,
    desiredReplicas: 1000,
    latency: [50, 95, 99].map((percentile) => ({ percentile, meanMs: 1.5, peakMs: 1.5 })),
    claims: Array(signalCount).fill({ signal: 'queue.urgent', replicas: 1000, meanReplicas: 1, load: 1, peakLoad: 1 }),
    conditions: ['at-max-scale', 'objective-missed'],
    states: ['scheduled', 'panic'],
  };
  const steps = Array.from({ length: STEP_COUNT }, (_, index) => ({ time: iso(index * STEP_MS), ...figures }));
  const changes = steps
    .filter((_, index) => index % 10 === 0)
    .map(({ time }) => ({ time, explanation: 'x'.repeat(300) }));
  const spy = vi.spyOn(Archive.prototype, 'history').mockImplementation(async (_, { sinceMs = 0 }) => {
    const isInRange = ({ time }) => Date.parse(time) >= sinceMs;
    return { ...web, stepMs: STEP_MS, steps: steps.filter(isInRange), changes: changes.filter(isInRange) };
  });
  onTestFinished(() => spy.mockRestore());
  return { steps, changes };
}

test.each([
  { signals: 8, parts: 1 },
  { signals: 22, parts: 2 },
])('35 days by ten minutes with $signals signals reach a default client in $parts', async ({ signals, parts }) => {
  const { gateway } = await setUp();
  const whole = answerWith(signals);
  const replies = [await call(gateway.grpc, 'GetHistory', web)];
  while (replies.at(-1).nextSince) {
    replies.push(await call(gateway.grpc, 'GetHistory', { ...web, since: replies.at(-1).nextSince }));
  }
  expect(replies).toHaveLength(parts);
  for (const list of ['steps', 'changes']) {
    expect(replies.flatMap((reply) => reply[list]).map(({ time }) => time)).toEqual(
      whole[list].map(({ time }) => time),
    );
  }
});
