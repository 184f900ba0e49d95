// Several signals and a schedule under `tidegate run`. The tests mostly wait, so they run side by side.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually, jsonLines, startTidegate, tidegate } from '@tidegate/testing';
import { expect, test, vi } from 'vitest';
import { startRun } from '../e2e/support/run.ts';
import { startPrometheus } from './support/prometheus.ts';

const APP = fileURLToPath(new URL('./support/signals-app.js', import.meta.url));
const PATIENTLY = { timeoutMs: 60_000, intervalMs: 200 };

vi.setConfig({ testTimeout: 240_000 });

async function startSteered(flags: string, onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-signals-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const run = await startRun(flags.split(' '), [process.execPath, APP, folder], { onTestFinished });
  const [, nats] = await run.waitFor(/(nats:\/\/[\d.:]+)/);
  const file = (name) => join(folder, name);

  async function set(...args) {
    const { code, stderr } = await tidegate(['set', 'default/app', '--nats', nats, ...args]);
    if (code !== 0) throw new Error(stderr);
  }

  /** The first such decision from now on, the latest included. */
  function next(what, isSuch) {
    const from = Math.max(0, run.decisions().length - 1);
    const find = () => run.decisions().slice(from).find(isSuch);
    return eventually(what, find, PATIENTLY);
  }
  return { ...run, nats, file, set, next, steer: (name, value) => writeFileSync(file(name), String(value)) };
}

const winnerOf = ({ claims }) => claims.find(({ won }) => won)?.signal;
const claimOf = ({ claims }, name) => claims.find(({ signal }) => signal === name);

test.concurrent('the largest claim wins, scale holds while Prometheus is down, and replay agrees', async ({
  onTestFinished,
}) => {
  const prometheus = await startPrometheus();
  onTestFinished(prometheus.close);
  const query = `--query vector(2) --query-target 1 --query-server ${prometheus.url} --query-interval 1s`;
  const run = await startSteered(`--target 2 --cpu-target 3% ${query} --window 6s --max-scale 3`, onTestFinished);
  const recorder = startTidegate(['record', 'default/app', '--nats', run.nats, '-o', run.file('recording')]);
  onTestFinished(() => recorder.stop('SIGKILL'));
  const recorded = () => jsonLines(readFileSync(run.file('recording'), 'utf8')).flatMap(({ verdict }) => verdict ?? []);
  // It looks in the recording, so that each stage is sure to be there for the replay.
  function follows(signal, pods) {
    const isSuch = (decision) => winnerOf(decision) === signal && decision.readyReplicas === pods;
    return eventually(`${signal} wins, with ${pods} ready`, () => recorded().findLast(isSuch), PATIENTLY);
  }

  expect(await follows('query', 2)).toMatchObject({ recommendedReplicas: 2 });
  run.steer('busy', '');
  await follows('cpu', 3);

  await prometheus.stop();
  const outage = await run.next('the query is unknown', (decision) => !claimOf(decision, 'query').known);
  rmSync(run.file('busy'));
  const held = await run.next(
    'the other signals want fewer pods',
    ({ recommendedReplicas, reason, conditions }) =>
      recommendedReplicas < 3 && reason === 'signal-unknown' && conditions.includes('signal-unknown'),
  );
  expect(held.desiredReplicas).toBe(3);
  expect(held.explanation).toContain('the query cannot be read');

  // Answering requests takes CPU too, which would make it a matter of chance which of the two wins.
  await run.set('--max-scale', '4', '--cpu-target', '90%');
  let isLoaded = true;
  const clients = Array.from({ length: 12 }, async () => {
    const statuses = [];
    while (isLoaded) statuses.push((await run.get()).status);
    return statuses;
  });
  const grown = await follows('requests', 4).finally(() => {
    isLoaded = false;
  });
  expect(claimOf(grown, 'query').known).toBe(false);
  expect(new Set((await Promise.all(clients)).flat())).toEqual(new Set([200]));
  const since = run.decisions().filter(({ time }) => time >= outage.time);
  expect(Math.min(...since.map(({ desiredReplicas }) => desiredReplicas))).toBe(3);

  await recorder.stop('SIGINT');
  const replayed = jsonLines((await tidegate(['replay', run.file('recording'), '--json'])).stdout);
  expect(replayed).toMatchObject(recorded());
});

test.concurrent('a schedule has its pods ready when its span starts', async ({ onTestFinished }) => {
  const run = await startSteered('--max-scale 2', onTestFinished);
  // Only the start that is measured is slow, so the next has all of that time to spare.
  run.steer('start-ms', 15_000);
  await run.set('--min-scale', '1');
  await run.next('the start is measured', ({ readyReplicas }) => readyReplicas === 1);
  run.steer('start-ms', 0);

  const [start, end] = [25_000, 600_000].map((inMs) => new Date(Date.now() + inMs).toISOString().slice(0, 19));
  await run.set('--schedule', `${start}..${end} min-scale=2`);
  const ready = await run.next('both are ready', ({ readyReplicas }) => readyReplicas === 2);
  expect(run.decisions().find(({ desiredReplicas }) => desiredReplicas === 2).reason).toBe('schedule');
  expect(Date.parse(ready.time)).toBeLessThanOrEqual(Date.parse(`${start}Z`));
});

test.concurrent("the app's own gauge scales it up and down, with its requests served but not counted", async ({
  onTestFinished,
}) => {
  const gauge = '--app-metric waiting --app-metric-target 5 --app-metrics-url /own-metrics';
  const run = await startSteered(`--count-requests=false ${gauge} --window 6s`, onTestFinished);
  expect(await run.get()).toEqual({ status: 200, body: 'done' });

  run.steer('waiting', 8);
  const grown = await run.next('it grows', ({ readyReplicas, claims }) => readyReplicas === 2 && claims[0].known);
  expect(grown.claims).toEqual([{ signal: 'app-metric', known: true, replicas: 2, load: 8, target: 5, won: true }]);
  run.steer('waiting', 0);
  expect(await run.next('it shrinks', ({ replicas }) => replicas === 1)).toMatchObject({ desiredReplicas: 1 });
  expect(run.output.stderr).not.toContain('dropped a report');
});
