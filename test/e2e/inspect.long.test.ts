import { eventually, freePort, jsonLines, startTidegate, tidegate } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { runningSystem } from '../../services/gateway/src/test-support/running-system.ts';

const web = { namespace: 'shop', name: 'web' };

test.each(['--nats', '--gateway'])('status, explain, shards and watch work with %s', async (way) => {
  const system = await runningSystem();
  await system.register(web, { 'max-scale': '3' }, { defaults: { 'scale-down-delay': '1m' } });
  system.setLoad(web, { 'web-1': 80 });
  const [gateway] = await Promise.all([
    system.startGateway({ token: 'secret' }),
    system.startAggregator('a', '--max-revisions', '1'),
  ]);
  await eventually('it has grown', async () => (await system.bus.decisions.latest(web))[0].desiredReplicas === 3);
  await system.register({ namespace: 'news', name: 'blog' });
  await eventually('one fits nowhere', async () => (await gateway.client.listShards()).unowned.join() === 'news/blog');

  const source = way === '--nats' ? [way, system.nats.url] : [way, gateway.url, '--token', 'secret'];
  // The flag has to win over the other way's variable, which leads to a closed port.
  const env = { [way === '--nats' ? 'TIDEGATE_GATEWAY' : 'TIDEGATE_NATS']: `127.0.0.1:${await freePort()}` };
  const run = (...args: string[]) => tidegate([...args, ...source], { env });
  const [status, statusJson, explain, explainJson, shards, shardsJson, missing] = await Promise.all([
    run('status'),
    run('status', '--json'),
    run('explain', 'web', '-n', 'shop'),
    run('explain', 'shop/web', '--json'),
    run('shards'),
    run('shards', '--json'),
    run('explain', 'shop/gone'),
  ]);

  expect(status.stdout).toMatch(/^shop\/web +1\/\d +3 +[\d.]+ in flight +(PROXY|SERVE) +max-scale.* a +\d+s$/m);
  for (const text of [status.stdout, statusJson.stderr, shards.stdout, shardsJson.stderr]) {
    expect(text).toContain('No shard owns 1 revision, so scale is kept as it is: news/blog.');
  }
  expect(jsonLines(statusJson.stdout)).toMatchObject([{ ...web, desiredReplicas: 3, shard: 'a', shadow: false }]);
  expect(explain.stdout).toMatch(/^shop\/web should have 3 pods/);
  expect(explain.stdout).toMatch(/How it was decided\n {2}load /);
  expect(explain.stdout).toMatch(/web-1 +reporting +80 /);
  expect(explain.stdout).toMatch(/max-scale +3 +tidegate.dev\/max-scale/);
  expect(explain.stdout).toMatch(/scale-down-delay +1m +operator default/);
  expect(jsonLines(explainJson.stdout)).toMatchObject([{ ...web, desiredReplicas: 3, fresh: true, policyValid: true }]);
  expect(shards.stdout).toMatch(/^a +1 +1 .* shop\/web$/m);
  expect(jsonLines(shardsJson.stdout)).toMatchObject([{ id: 'a', revisions: ['shop/web'], maxRevisions: 1 }]);
  expect(missing).toMatchObject({ code: 1, stderr: 'tidegate explain: no revision shop/gone is registered\n' });

  const watches = [['shop/web'], ['--json', '--after-sequence', '0']].map((args) =>
    startTidegate(['watch', ...args, ...source]),
  );
  onTestFinished(() => Promise.all(watches.map((watch) => watch.stop())));
  await watches[0].waitFor(/shop\/web .*3 pods, 1 ready/);
  await system.register(web, { 'max-scale': '4' });
  await watches[0].waitFor(/shop\/web .*4 pods, 1 ready .* max-scale/);
  await watches[1].waitFor(/"desiredReplicas":4/);
  const { code, stdout, stderr } = await watches[1].stop('SIGINT');
  const sequences = jsonLines(stdout).map(({ sequence }) => sequence);
  expect([code, sequences]).toEqual([0, sequences.map((_, index) => sequences[0] + index)]);
  expect(stderr).not.toMatch(/aged out/);
});

test('a command that cannot look says why in one line', async () => {
  const gateway = await (await runningSystem()).startGateway({ token: 'secret' });
  const nowhere = `127.0.0.1:${await freePort()}`;
  const cases = [
    [['status', '--gateway', gateway.url], 1, 'needs a bearer token; give --token or TIDEGATE_TOKEN'],
    [['watch', '--api', gateway.url, '--token', 'wrong'], 1, 'the token is wrong'],
    [['watch', '--gateway', nowhere], 1, `cannot reach the gateway at http://${nowhere}: connect ECONNREFUSED`],
    [['shards', '--nats', nowhere], 1, nowhere],
    [['status', '--gateway', `http://${gateway.admin}`], 2, 'did not answer as a Tidegate gateway does'],
    [['explain', 'Shop/*', '--gateway', nowhere], 2, 'the revision must be NAMESPACE/NAME'],
    [['watch', '--since', 'noon', '--gateway', nowhere], 2, '--since must be a time such as'],
    [
      ['gateway', '--nats', nowhere, '--api', '0', '--grpc', gateway.grpc, '--log-level', 'error'],
      1,
      '(--grpc): the port is already in use',
    ],
  ];
  for (const [args, code, message] of cases) {
    const outcome = await tidegate(args);
    expect([args, outcome.code, outcome.stderr.trim().split('\n')]).toEqual([
      args,
      code,
      [expect.stringContaining(message)],
    ]);
  }
});
