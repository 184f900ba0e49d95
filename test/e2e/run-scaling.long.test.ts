import { eventually, startNats, tidegate } from '@tidegate/testing';
import { expect, it, onTestFinished } from 'vitest';
import { startRun } from './support/run.ts';

const REPLICA_PROCESSES = /local-app|queue-proxy/;

it('answers from zero, grows under 40 clients and returns to zero processes, with no failed request', async () => {
  const run = await startRun(['--target', '5', '--window', '6s']);
  expect(run.pids(REPLICA_PROCESSES)).toEqual([]);
  expect((await run.get()).status).toBe(200);

  const replies = [];
  let clients = 40;
  const load = Array.from({ length: clients }, async (_, number) => {
    while (number < clients)
      replies.push(await run.get('/?ms=200').catch((error) => ({ status: String(error.cause) })));
  });
  const appsThatAnswered = () => new Set(replies.map(({ body }) => body)).size;
  await eventually('six copies have answered', () => appsThatAnswered() >= 6, { timeoutMs: 60_000 });

  // Replicas are removed under traffic first, since that is where a request could be lost.
  clients = 4;
  await run.decided('it has shrunk', ({ replicas }) => replicas <= 3);
  clients = 0;
  await Promise.all(load);
  await run.decided('it is at zero', ({ replicas }) => replicas === 0);
  await eventually('every replica has exited', () => run.pids(REPLICA_PROCESSES).length === 0);

  expect(replies.filter(({ status }) => status !== 200)).toEqual([]);
  expect((await run.get()).status).toBe(200);
  expect(run.decisions().filter(({ reason, explanation }) => !reason || !explanation)).toEqual([]);
  expect(run.output.stderr).not.toMatch(/error:/);
}, 180_000);

it('uses a NATS that it is given, shares it among aggregators, and keeps the password off command lines', async () => {
  const nats = await startNats({ config: 'authorization { user: me, password: opensesame }' });
  onTestFinished(nats.close);
  const env = { TIDEGATE_NATS: nats.url, TIDEGATE_NATS_USER: 'me', TIDEGATE_NATS_PASSWORD: 'opensesame' };
  const run = await startRun(['--name', 'shop/web', '--aggregators', '3'], undefined, { env });

  expect((await run.get()).status).toBe(200);
  await run.decided('the sidecar reports', ({ pods }) => pods.some(({ state }) => state === 'reporting'));
  expect(run.pids(/opensesame|nats-server/)).toEqual([]);
  expect(new Set((await tidegate(['shards'], { env })).stdout.match(/shard-\d/g)).size).toBe(3);

  const rival = await tidegate(['run', '--name', 'shop/web', '--', 'true'], { env });
  expect(rival).toMatchObject({ code: 2, stderr: expect.stringMatching(/shop\/web belongs to a 'tidegate run'/) });
  expect((await tidegate(['set', 'shop/web', '--target', '1'], { env })).stdout).toMatch(
    /^updated shop\/web: .*target=1/,
  );

  await run.stop('SIGKILL');
  const successor = await startRun(['--name', 'shop/web'], undefined, { env });
  expect((await successor.get()).status).toBe(200);
  await successor.stop();
  expect((await tidegate(['status', '--json'], { env })).stdout).toBe('');
});
