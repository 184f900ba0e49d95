// `tidegate run` as something to leave running: readiness, a slow stop, and changes while it serves.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually, startNats, tidegate } from '@tidegate/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startRun } from './support/run.ts';

const STEERED_APP = fileURLToPath(new URL('fixtures/steered-app.mjs', import.meta.url));

async function startSteered(flags: string[], files: object = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-steered-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const steer = (changes) => {
    for (const [name, text] of Object.entries(changes)) {
      if (text === null) rmSync(join(folder, name), { force: true });
      else writeFileSync(join(folder, name), text);
    }
  };
  steer({ version: 'one', 'may-exit': '', ...files });
  const run = await startRun(flags, [process.execPath, STEERED_APP, folder]);
  const gateway = await run.addressOf('api');

  /** Gives the function that ends the load and lists the kinds of reply. */
  function load() {
    const replies = new Set<string>();
    let isOver = false;
    const clients = Array.from({ length: 3 }, async () => {
      while (!isOver) replies.add(await run.get().then(({ status, body }) => `${status} ${body}`, String));
    });
    return async () => {
      isOver = true;
      await Promise.all(clients);
      return [...replies];
    };
  }
  const ready = (count) => run.decided(`${count} are ready`, (latest) => latest?.readyReplicas === count);
  return { ...run, steer, load, ready, cli: (...args) => tidegate([...args, '--gateway', gateway]) };
}

describe('with a readiness path', () => {
  it('a request waits for an app that listens before it can serve, and again while it says that it cannot', async () => {
    const run = await startSteered(['--readiness-path', '/ready'], { unready: '' });
    const first = run.get();
    await run.waitFor(/(asked: 503[\s\S]*){5}/);
    run.steer({ unready: null });
    expect(await first).toEqual({ status: 200, body: 'one' });

    run.steer({ unready: '' });
    await run.waitFor(/app-1: the command is no longer ready: GET \/ready answers 503/);
    const second = run.get();
    await eventually('it is held', async () =>
      /"queuedRequests":1/.test((await run.cli('explain', 'default/app', '--json')).stdout),
    );
    run.steer({ unready: null });
    expect(await second).toEqual({ status: 200, body: 'one' });
    expect(run.output.stderr).not.toContain('starting it again');
  });

  it('an app that never becomes ready is started again, with its answer and the flag', async () => {
    const flags = ['--readiness-path', '/ready', '--start-timeout', '3s', '--min-scale', '1'];
    const run = await startSteered(flags, { unready: '' });
    await run.waitFor(/not ready after 3s: GET \/ready answers 503.*raise --start-timeout; starting it again/);
  });
});

it('--stop-timeout is how long an app has after SIGTERM', async () => {
  const run = await startSteered(['--stop-timeout', '300ms', '--min-scale', '1'], { 'may-exit': null });
  await run.ready(1);
  expect(await run.stop()).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/still running 300ms after SIGTERM/),
  });
});

describe('restart', () => {
  it('replaces every replica with no failed request', async () => {
    const run = await startSteered(['--min-scale', '2', '--max-scale', '2']);
    await run.ready(2);
    const endLoad = run.load();
    run.steer({ version: 'two' });
    expect(await run.cli('restart', 'default/app')).toMatchObject({
      code: 0,
      stdout: 'restarted default/app: 2 replicas replaced\n',
    });
    expect(await endLoad()).toEqual(['200 one', '200 two']);
    expect(run.pids(/steered-app/)).toHaveLength(2);
    expect((await run.get()).body).toBe('two');
  });

  it('stops at a replica that does not start, and the old ones go on serving', async () => {
    const run = await startSteered(['--min-scale', '2', '--max-scale', '2']);
    await run.ready(2);
    const endLoad = run.load();
    run.steer({ version: null });
    expect(await run.cli('restart', 'default/app')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(
        '0 of 2 replicas, because app-3 did not become ready: the command exited with code 1',
      ),
    });
    expect(await endLoad()).toEqual(['200 one']);
  });

  it('says who has a revision that no run has', async () => {
    const nats = await startNats();
    onTestFinished(nats.close);
    const cli = (...args) => tidegate([...args, 'shop/web', '--nats', nats.url]);
    expect((await cli('restart')).stderr).toContain('shop/web is not registered');
    await cli('set');
    expect((await cli('restart')).stderr).toContain("with 'tidegate set', not to a 'tidegate run'");
  });
});

describe('set', () => {
  it("changes a live run's policy, and replaces no replica for that", async () => {
    const run = await startSteered(['--min-scale', '1', '--target', '5']);
    await run.ready(1);
    const { stdout } = await run.cli('set', 'default/app', '--min-scale', '2', '--unset', 'target', '--json');
    expect(JSON.parse(stdout).annotations).toEqual({ 'tidegate.dev/min-scale': '2' });
    await run.ready(2);
    expect(run.output.stderr).not.toContain('stopping');
    await run.cli('set', 'default/app', '--paused-replicas', '0');
    await eventually('none is left', () => run.pids(/steered-app/).length === 0);
  });

  it("replaces the replicas for a sidecar's setting, through --nats too", async () => {
    const nats = await startNats();
    onTestFinished(nats.close);
    const run = await startSteered(['--min-scale', '1', '--max-scale', '1', '--nats', nats.url]);
    await run.ready(1);
    const endLoad = run.load();
    expect((await tidegate(['set', 'default/app', '--concurrency-limit', '2', '--nats', nats.url])).code).toBe(0);
    expect(await endLoad()).toEqual(['200 one']);
    expect(run.pids(/queue-proxy/)).toEqual(run.pids(/--pod=app-2.*--concurrency-limit=2/));
    expect(run.pids(/queue-proxy/)).toHaveLength(1);
  });

  it('refuses what a run cannot do, and changes nothing', async () => {
    const run = await startSteered(['--max-scale', '2']);
    for (const [args, cause] of [
      [['default/app', '--min-scale', '3'], 'min-scale 3 is above max-scale 2'],
      [['default/app', '--replicas', '1'], 'use --paused-replicas'],
      [
        ['default/app', '--queue-uri', 'beanstalk://127.0.0.1:1/a', '--target-messages-per-worker', '1'],
        'workers with no port, as a queue-uri does by default; add --count-requests',
      ],
      [
        ['default/app', '--query', 'up', '--query-target', '1', '--query-server', 'http://127.0.0.1:1'],
        'start it with --allow http://127.0.0.1:1',
      ],
      [['default/app', '--memory-target', '70%'], 'give a quantity such as 512Mi'],
      [['default/ap', '--min-scale', '1'], 'the run has no revision default/ap'],
    ]) {
      expect(await run.cli('set', ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    }
    const { stdout } = await run.cli('set', 'default/app', '--json');
    expect(JSON.parse(stdout).annotations).toEqual({ 'tidegate.dev/max-scale': '2' });
  });
});
