import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, freePort } from '@tidegate/testing';
import { expect, it, onTestFinished } from 'vitest';
import { stillRunning } from './support/process-tree.ts';
import { APP, startRun } from './support/run.ts';

/** The app is a grandchild, with a sibling that ignores SIGTERM. */
const FAMILY = ['sh', '-c', `(trap '' TERM; exec sleep 300) & "$@"; exit`, 'sh', ...APP];

it('leaves no process and no storage behind after SIGKILL', async () => {
  const temporary = mkdtempSync(join(tmpdir(), 'tidegate-orphans-'));
  onTestFinished(() => rmSync(temporary, { recursive: true }));
  const storage = () => readdirSync(temporary).filter((name) => name.startsWith('tidegate-nats-'));
  const run = await startRun(['--min-scale', '2'], FAMILY, { env: { TMPDIR: temporary } });
  await run.decided('both are ready', ({ readyReplicas }) => readyReplicas === 2);

  const family = run.pids();
  expect([/nats-server/, /queue-proxy/, /^sleep 300/].map((pattern) => run.pids(pattern).length)).toEqual([1, 2, 2]);
  expect(storage()).toHaveLength(1);
  await run.stop('SIGKILL');
  await eventually('all are gone', () => stillRunning(family).length === 0);
  expect(storage()).toEqual([]);
});

it('finishes a request under way on Ctrl-C, and then leaves nothing', async () => {
  const run = await startRun(['--max-scale', '1']);
  const reply = run.get('/announce?ms=2000');
  await run.waitFor(/app-1 \| working/);
  const family = run.pids(/nats-server|queue-proxy|local-app/);

  expect((await run.stop('SIGINT')).code).toBe(0);
  expect((await reply).status).toBe(200);
  expect(family).toHaveLength(3);
  expect(stillRunning(family)).toEqual([]);
});

it('recovers from the death of the app, of its sidecar and of NATS', async () => {
  const run = await startRun(['--max-scale', '1']);
  const answering = new Set([(await run.get()).body]);

  for (const [victim, news] of [
    [/local-app/, /app-1: the command was killed by SIGKILL/],
    [/queue-proxy/, /app-1: its sidecar was killed by SIGKILL/],
  ]) {
    process.kill(run.pids(victim)[0], 'SIGKILL');
    await run.waitFor(news);
    const reply = await run.get();
    expect(reply.status).toBe(200);
    answering.add(reply.body);
  }
  expect(answering.size).toBe(3);

  process.kill(run.pids(/nats-server/)[0], 'SIGKILL');
  await run.waitFor(/nats-server was killed by SIGKILL/);
  const diedAtMs = Date.now();
  expect((await run.get()).status).toBe(200);
  await run.decided('decisions are made again', ({ time, replicas }) => Date.parse(time) > diedAtMs && replicas === 1);
});

it('holds requests while an app that lives on has closed its port', async () => {
  const run = await startRun(['--max-scale', '1']);
  const { body: pid } = await run.get('/close-port');
  await run.waitFor(/app-1: the command has stopped listening on \$PORT/);
  const reply = run.get();
  await run.decided('none is ready', ({ readyReplicas }) => readyReplicas === 0);
  process.kill(Number(pid), 'SIGUSR2');
  expect(await reply).toEqual({ status: 200, body: pid });
});

it('serves from paused-replicas with NATS down from the start', async () => {
  const run = await startRun(['--nats', `127.0.0.1:${await freePort()}`, '--paused-replicas', '1']);
  expect((await run.get()).status).toBe(200);
  expect((await run.stop()).code).toBe(0);
});
