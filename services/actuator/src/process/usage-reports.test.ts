import { parsePolicy } from '@tidegate/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UsageReports } from './usage-reports.ts';

const policyOf = (defaults) => parsePolicy({}, { defaults });

/** Each replica uses its `cores` all the time. `after` gives the reports of the last of those seconds. */
function reporting(keys, replicas) {
  let nowMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  onTestFinished(() => clock.mockRestore());
  const usageOf = (replica) => {
    replica.cpuSeconds += replica.cores;
    return [replica.life.pid, { cpuSeconds: replica.cpuSeconds, memoryBytes: 1000 }];
  };
  const meter = { read: vi.fn(async () => new Map(replicas.filter(({ life }) => life).map(usageOf))) };
  let sent = [];
  const report = (stat) => sent.push(stat);
  const reports = new UsageReports({ replicas: () => replicas, policy: () => policyOf(keys), report, meter });
  async function after(seconds) {
    for (let second = 0; second < seconds; second++) {
      [nowMs, sent] = [nowMs + 1000, []];
      await reports.send();
    }
    return sent;
  }
  return { meter, after };
}

const replica = (pid, cores, ready = true) => ({
  pod: { ready },
  life: { pid, startedAtMs: 0, readinessSinceMs: 0 },
  cores,
  cpuSeconds: 0,
});

test('CPU is an average over five seconds, and a percentage is of one core', async () => {
  const replicas = [replica(1, 0.5), replica(2, 0.25)];
  const { after } = reporting({ 'cpu-target': '70%' }, replicas);
  expect(await after(5)).toMatchObject([{ source: 'RESOURCE', label: 'cpu', usage: { missingPods: 2, used: 0 } }]);
  expect(await after(1)).toMatchObject([{ usage: { measuredPods: 2, measuredRequested: 2, used: 0.75 } }]);
  replicas[0].cores = 3;
  expect(await after(1)).toMatchObject([{ usage: { used: 1.25 } }]);
});

test("a start's CPU is left out, but not its memory, and a replica that has died is missing", async () => {
  const starting = replica(1, 1, false);
  const { after } = reporting({ 'cpu-target': '500m', 'memory-target': '1Gi' }, [starting, { pod: { ready: false } }]);
  expect(await after(10)).toMatchObject([
    { label: 'cpu', usage: { unreadyPods: 1, missingPods: 1, used: 0 } },
    { label: 'memory', usage: { measuredPods: 1, missingPods: 1, used: 1000 } },
  ]);
  Object.assign(starting, { pod: { ready: true }, life: { ...starting.life, readinessSinceMs: 10_000 }, cores: 0.25 });
  expect((await after(4))[0].usage).toMatchObject({ unreadyPods: 1, used: 0 });
  expect((await after(1))[0].usage).toMatchObject({ measuredPods: 1, measuredRequested: 0, used: 0.25 });
});

test('nothing is read without a target, and a failure to read is reported as unknown', async () => {
  const keys = {};
  const { meter, after } = reporting(keys, [replica(1, 1)]);
  expect([await after(1), meter.read.mock.calls]).toEqual([[], []]);
  keys['cpu-target'] = '1';
  meter.read.mockRejectedValue(new Error('no such folder'));
  const [{ usage, valueError }] = await after(1);
  expect([usage, valueError]).toEqual([undefined, 'no such folder; /proc must be mounted and readable']);
});
