import { expect, it } from 'vitest';
import { completeStat } from '../../ledger/stat.ts';
import { parsePolicy } from '../../policy/policy.ts';
import { noUsage } from './pod-usage.ts';
import { ResourceGauge } from './resource.ts';

const policy = parsePolicy({ 'tidegate.dev/cpu-target': '50%' });

function createGauge(saved = undefined) {
  const gauge = new ResourceGauge('cpu', policy, saved);
  let sequence = 0;
  const sender = { source: 'RESOURCE', label: 'cpu', instanceId: 'leader', periodMs: 15_000 };
  const hear = (second, fields) =>
    gauge.observe(completeStat({ ...sender, sequence: ++sequence, ...fields }), second * 1000);
  const read = (second, pods, used, requested = pods) =>
    hear(second, { usage: { ...noUsage(), used, measuredPods: pods, measuredRequested: requested } });
  function at(second, replicas) {
    const { need, blindness } = gauge.measure({ replicas, readyReplicas: replicas }, second * 1000);
    return need?.replicas ?? `${blindness.isExpected ? 'expected' : 'unknown'}: ${blindness.describe()}`;
  }
  return { hear, read, at, save: () => gauge.save() };
}

it('keeps the number that a reading was made at, until the next reading', () => {
  const { read, at } = createGauge();
  read(0, 4, 2);
  expect([at(0, 4), at(5, 9)]).toEqual([4, 4]);
  read(15, 9, 4.5);
  expect(at(15, 9)).toBe(9);
});

it('outlasts one lost reading, but not two', () => {
  const { read, at } = createGauge();
  read(0, 2, 2);
  expect(at(37, 2)).toBe(4);
  expect(at(38, 2)).toMatch(/no actuator has reported on the use of CPU for 38s/);
});

it('is unknown at once when a reading fails, and says why', () => {
  const { hear, read, at } = createGauge();
  read(0, 2, 2);
  hear(15, { valueError: 'no metrics server' });
  expect(at(15, 2)).toBe('unknown: the use of CPU cannot be read (no metrics server)');
  read(30, 2, 2);
  expect(at(30, 2)).toBe(4);
});

it("allows two minutes for the first figures after a wake, and never uses the last pods'", () => {
  const { read, at } = createGauge();
  read(0, 2, 2);
  expect(at(1, 0)).toBe(0);
  expect(at(2, 1)).toMatch(/^expected: .* not been measured/);
  read(120, 0, 0);
  expect([at(121, 1), at(122, 1)]).toEqual([expect.stringMatching(/^expected/), expect.stringMatching(/^unknown/)]);
});

it('takes no percentage of a request of zero', () => {
  const { read, at } = createGauge();
  read(0, 2, 2, 0);
  expect(at(0, 2)).toMatch(/the pods request no cpu/);
});

it('refuses a report with no figures, and one that it has had', () => {
  const { hear, read } = createGauge();
  expect([read(0, 2, 2), hear(1, { sequence: 1, usage: noUsage() }), hear(2, {})]).toEqual([
    'accepted',
    'duplicate',
    'invalid',
  ]);
});

it('carries its reading over to another aggregator', () => {
  const { read, at, save } = createGauge();
  read(0, 4, 2);
  at(0, 4);
  expect(createGauge(save()).at(5, 9)).toBe(4);
});
