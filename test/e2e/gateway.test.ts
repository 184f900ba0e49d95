import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, PROJECT_ROOT, startProcess } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { grpcClient } from '../../services/gateway/src/test-support/grpc-client.ts';
import { runningSystem } from '../../services/gateway/src/test-support/running-system.ts';

const web = { namespace: 'shop', name: 'web' };

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-gateway-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('a client that knows only the .proto files, and the example actuator, follow a live scale-up', async () => {
  const system = await runningSystem();
  const shadowed = { ...web, name: 'shadowed' };
  await system.register(web, { 'max-scale': '5' });
  await system.register(shadowed, { 'max-scale': '5', mode: 'shadow' });
  const [gateway] = await Promise.all([system.startGateway(), system.startAggregator('a')]);

  const client = grpcClient(gateway.grpc);
  onTestFinished(() => client.close());
  const seen = [];
  const stream = client.WatchDecisions(web).on('error', () => {});
  stream.on('data', ({ decisions }) => seen.push(...decisions));

  const applied = join(scratchFolder(), 'applied');
  const actuators = ['web', 'shadowed'].map((name) => {
    const command = [process.execPath, '-e', 'fs.appendFileSync(...process.argv.slice(1))', applied, `${name}={}\n`];
    const example = [`${PROJECT_ROOT}examples/custom-actuator.js`, `shop/${name}`, ...command];
    return startProcess(process.execPath, example, { env: { TIDEGATE_GATEWAY: gateway.url } });
  });
  onTestFinished(() => Promise.all(actuators.map((actuator) => actuator.stop())));
  await eventually('the first decision arrives', () => seen.length > 0);

  for (const revision of [shadowed, web]) system.setLoad(revision, { 'pod-1': 80 });
  const grown = await eventually('it grows', () => seen.find(({ desiredReplicas }) => desiredReplicas === 5));
  expect(seen[0].desiredReplicas).toBe(0);
  expect(grown).toMatchObject({ ...web, shard: 'a', readyReplicas: 1, explanation: expect.stringMatching(/\d/) });

  await actuators[0].waitFor(/shop\/web: 5 pods/);
  await eventually(
    'the other would grow too',
    async () => (await gateway.client.getRevision(shadowed)).decision.desiredReplicas === 5,
  );
  expect(readFileSync(applied, 'utf8')).toMatch(/^(web=\d\n)*web=5\n$/);
});

test('a subscriber sees every decision once and in order, across a gateway restart and an aggregator failover', async () => {
  const system = await runningSystem();
  const revisions = Array.from({ length: 8 }, (_, index) => ({ namespace: 'shop', name: `app-${index}` }));
  for (const revision of revisions) await system.register(revision);
  const [first, doomed] = await Promise.all([
    system.startGateway(),
    system.startAggregator('a'),
    system.startAggregator('b'),
  ]);

  // Load that keeps rising keeps new decisions coming.
  let load = 10;
  const rising = setInterval(() => {
    load += 10;
    for (const revision of revisions) system.setLoad(revision, { 'pod-1': load });
  }, 250);
  const stop = new AbortController();
  onTestFinished(() => {
    clearInterval(rising);
    stop.abort();
  });

  const collect = async (items, into) => {
    for await (const item of items) into.push(item);
  };
  const [seen, stored, notices] = [[], [], []];
  void collect(
    first.client.watch({ afterSequence: 0, signal: stop.signal, onEvent: ({ type }) => notices.push(type) }),
    seen,
  );
  void collect(system.bus.decisions.follow({}, { from: 'sequence', afterSequence: 0 }, stop.signal), stored);
  const storedDecisions = () => stored.flatMap(({ decision }) => decision ?? []);

  const moved = await eventually('both shards own some', async () => {
    const { shards } = await first.client.listShards();
    return shards.length === 2 && shards.every((shard) => shard.revisions.length > 0) && shards[0].revisions;
  });
  await eventually('the doomed shard has decided', () => seen.some(({ shard }) => shard === 'a'));

  await first.stop('SIGKILL');
  const atCrash = storedDecisions().length;
  await eventually('decisions are made with no gateway', () => storedDecisions().length > atCrash + 10);
  await system.startGateway();
  const atFailover = storedDecisions().length;
  await doomed.stop('SIGKILL');
  await eventually('the other shard decides for all that moved', () =>
    moved.every((id) => seen.slice(atFailover).some(({ name, shard }) => `shop/${name}` === id && shard === 'b')),
  );

  const { length } = seen;
  await eventually('the direct reader has as many', () => storedDecisions().length >= length);
  expect(seen.slice(0, length)).toEqual(storedDecisions().slice(0, length));
  expect(seen.map(({ sequence }) => sequence)).toEqual(seen.map((_, index) => seen[0].sequence + index));
  expect(notices).toContain('interrupted');
  expect(notices).not.toContain('reset');
});

test("the client's published types stand alone", async () => {
  const folder = scratchFolder();
  for (const path of ['package.json', 'packages/client/dist']) {
    cpSync(PROJECT_ROOT + path, join(folder, 'node_modules/tidegate', path), { recursive: true });
  }
  const program = `import { createClient } from 'tidegate/client';
    for await (const decision of createClient({ url: 'http://127.0.0.1:7070' }).watch({ namespace: 'shop' })) {
      const pods: number = decision.desiredReplicas;
      const wrong: string = decision.desiredReplicas;
    }`;
  writeFileSync(join(folder, 'user.mts'), program);

  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', '--pretty', 'false'];
  const { stdout } = await startProcess(`${PROJECT_ROOT}node_modules/.bin/tsc`, [...flags, 'user.mts'], { cwd: folder })
    .exited;
  expect(stdout.trim()).toMatch(
    /^user\.mts\(4,\d+\): error TS2322: Type 'number' is not assignable to type 'string'\.$/,
  );
});
