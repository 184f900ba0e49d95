import { eventually, startProcess } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { runningSystem } from '../../services/gateway/src/test-support/running-system.ts';

const web = { namespace: 'shop', name: 'web' };
const AUTHORIZATION = ['-H', 'authorization: Bearer secret'];

async function setUp() {
  const system = await runningSystem();
  await system.register(web, { 'max-scale': '5' });
  const [gateway] = await Promise.all([system.startGateway({ token: 'secret' }), system.startAggregator('a')]);
  return { system, gateway };
}

function start(command: string, args: string[]) {
  const started = startProcess(command, args, { env: { no_proxy: '127.0.0.1' } });
  onTestFinished(async () => void (await started.stop()));
  return started;
}

test('curl -N follows a live scale-up, and resumes with Last-Event-ID', async () => {
  const { system, gateway } = await setUp();
  const curl = (...args: string[]) => start('curl', ['-sSN', ...AUTHORIZATION, ...args, `${gateway.url}/v1/decisions`]);
  const live = curl();
  const [, first] = await live.waitFor(/^id: (\d+)\ndata: .*"desiredReplicas":0/m);
  system.setLoad(web, { 'web-1': 80 });
  await live.waitFor(/"desiredReplicas":5/);

  const resumed = curl('-H', `Last-Event-ID: ${first}`);
  await resumed.waitFor(/"desiredReplicas":5/);
  expect(/^id: (\d+)$/m.exec(resumed.output.stdout)[1]).toBe(String(Number(first) + 1));
});

test('grpcurl lists, describes, calls and watches by reflection alone', async () => {
  const { system, gateway } = await setUp();
  const grpcurl = (request: object, ...args: string[]) =>
    start('grpcurl', ['-plaintext', ...AUTHORIZATION, '-d', JSON.stringify(request), gateway.grpc, ...args]);
  const outputOf = async (...args) => (await grpcurl(...args).exited).stdout;

  expect(await outputOf({}, 'list')).toMatch(/^grpc\.health\.v1\.Health\n[\s\S]*^tidegate\.v1\.GatewayService$/m);
  expect(await outputOf({}, 'describe', 'tidegate.v1.Decision')).toMatch(
    /the number to apply\.\s+uint32 desired_replicas = 10;/,
  );
  expect(JSON.parse(await outputOf({}, 'grpc.health.v1.Health/Check'))).toEqual({ status: 'SERVING' });

  const watch = grpcurl(web, 'tidegate.v1.GatewayService/WatchDecisions');
  await watch.waitFor(/"name": "web"/);
  system.setLoad(web, { 'web-1': 80 });
  await watch.waitFor(/"desiredReplicas": 5/);
  // The average may ask for exactly 5 on its way up.
  await watch.waitFor(/"reason": "max-scale"/);
  expect(JSON.parse(await outputOf(web, 'tidegate.v1.GatewayService/GetRevision'))).toMatchObject({
    fresh: true,
    decision: { desiredReplicas: 5, reason: 'max-scale' },
  });

  const ask = async (method, request) => JSON.parse(await outputOf(request, `tidegate.v1.GatewayService/${method}`));
  const steps = await eventually('the history has the scale-up', async () => {
    const history = await ask('GetHistory', { ...web, since: '10m' });
    return history.steps.some(({ desiredReplicas }) => desiredReplicas === 5) && history.steps;
  });
  expect(Object.keys(steps[0])).toEqual(['time']);
  expect((await ask('GetDecisionAt', { ...web, at: 'now' })).decision.desiredReplicas).toBe(5);
  expect((await ask('GetSavings', {})).revisions).toMatchObject([web]);
  const bounded = grpcurl({ ...web, since: '10m', until: 'now' }, 'tidegate.v1.GatewayService/WatchDecisions');
  expect(await bounded.exited).toMatchObject({ code: 0, stdout: expect.stringContaining('"desiredReplicas": 5') });
});
