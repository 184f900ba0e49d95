import { readFileSync } from 'node:fs';
import { createScaler, parsePolicy } from '@tidegate/core';
import { completeStat } from '@tidegate/core/stat';
import { noUsage } from '@tidegate/core/usage';
import { describe, expect, test } from 'vitest';
import { Simulation } from '../model/simulation.ts';
import { scenarios } from '../simulate/scenarios.ts';
import { readTotals } from '../tables/totals.ts';
import { eventLine, headerLine, readRecording } from './recording.ts';
import { replayRecording, replayTotals } from './replay.ts';

const fixture = (name) => readFileSync(new URL(`../../fixtures/knative/${name}`, import.meta.url));

test.each(Object.entries(JSON.parse(fixture('annotations.json'))))(
  "Knative's answers on %s",
  async (name, annotations) => {
    const policy = parsePolicy(annotations);
    const bytes = fixture(`${name}.csv`);
    const rows = String(bytes)
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(','));
    const answers = rows.filter((cells) => cells[5] !== '').map((cells) => [cells[0], cells[5], cells[6]].map(Number));
    const ours = [...replayTotals(await readTotals({ name, chunks: [bytes] }, policy.metric), policy)]
      .map(({ second, verdict }) => [second, verdict.recommendedReplicas, verdict.excessBurstCapacity])
      .filter(([second]) => answers.some(([answered]) => answered === second));
    expect(answers.length).toBeGreaterThanOrEqual(30);
    expect(ours).toEqual(answers);
  },
);

describe('a recording', () => {
  /** Starts part-way through a simulated run, as a recorder joins a live one. */
  function record() {
    const scenario = scenarios.find(({ name }) => name === 'bursts');
    const { annotations } = scenario;
    const scaler = createScaler(parsePolicy(annotations));
    const lines = [];
    const write = (event) => lines.length > 0 && lines.push(eventLine(event));
    const tapped = {
      observe(stat, atMs) {
        write({ kind: 'report', atMs, stat: completeStat(stat) });
        return scaler.observe(stat, atMs);
      },
      decide(fleet, atMs) {
        const verdict = scaler.decide(fleet, atMs);
        write({ kind: 'decision', atMs, fleet, verdict });
        return verdict;
      },
    };
    const simulation = new Simulation(scenario, parsePolicy(annotations), tapped);
    for (let second = 0; second < 320; second++) {
      if (second === 140) {
        lines.push(headerLine({ namespace: 'shop', name: 'cart' }));
        write({ kind: 'state', atMs: 0, shard: 'a', annotations, defaults: {}, snapshot: scaler.snapshot() });
      }
      simulation.step();
    }
    return lines.join('\n');
  }
  const recording = record();

  async function replay(text, changes = {}, onCutShort = () => {}) {
    const replayed = [];
    for await (const each of replayRecording(readRecording([Buffer.from(text)], onCutShort), changes))
      replayed.push(each);
    return replayed;
  }

  test('gives the same decisions under its own policy', async () => {
    const replayed = await replay(recording);
    expect(new Set(replayed.map(({ verdict }) => verdict.desiredReplicas)).size).toBeGreaterThan(1);
    expect(replayed.map(({ verdict }) => ({ ...verdict }))).toEqual(replayed.map(({ recorded }) => recorded));
  });

  test('gives others under another policy', async () => {
    const replayed = await replay(recording, { 'autoscaling.knative.dev/max-scale': '2' });
    expect(Math.max(...replayed.map(({ verdict }) => verdict.desiredReplicas))).toBe(2);
  });

  test('that was cut short is read up to the cut', async () => {
    const cuts = [];
    const replayed = await replay(recording.slice(0, -30), {}, (line) => cuts.push(line));
    expect([replayed.length, cuts]).toEqual([179, [recording.split('\n').length]]);
  });

  test.each([
    [(text) => text.replace('"version":1', '"version":2'), 'format version 2'],
    [(text) => text.replace('{"kind":"report"', '{"kind":'), 'line 3: not JSON'],
    [
      (text) => text.replace('"readyReplicas":', '"ready":'),
      /line \d+: not an event of a recording: fleet.readyReplicas/,
    ],
    [(text) => text.replace(/"requestCount":[\d.]+/, '"requestCount":"n/a"'), /line \d+: .*stat.requestCount/],
    [(text) => text.slice(text.indexOf('\n')), "not the start of a file from 'tidegate record'"],
  ])('that is damaged is refused with the cause (%#)', async (damage, message) => {
    await expect(replay(damage(recording))).rejects.toThrow(message);
  });
});

test("a recording keeps latencies, a queue's state and the use of CPU", async () => {
  const stats = [
    completeStat({ podName: 'pod', latencyCounts: [0, 0, 300, 1] }),
    completeStat({ source: 'QUEUE', label: 'urgent', queueState: { limit: 'is paused', inFlightHidden: true } }),
    completeStat({ source: 'RESOURCE', label: 'cpu', usage: { ...noUsage(), used: 0.5, measuredPods: 2 } }),
  ];
  const lines = stats.map((stat) => eventLine({ kind: 'report', atMs: 1, stat }));
  const file = Buffer.from([headerLine({ namespace: 'shop', name: 'web' }), ...lines].join('\n'));
  const read = [];
  for await (const { event } of readRecording([file], () => {})) read.push(event.stat);
  expect(read).toEqual(stats);
  expect(lines.filter((line) => line.includes('latencyCounts'))).toHaveLength(1);
});
