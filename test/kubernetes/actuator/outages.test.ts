// These tests share their workloads and break things in turn, so they run in order.
import { jsonLines, type Started } from '@tidegate/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { service } from '../support/index.ts';
import { policy, SYSTEM_NAMESPACE, type System, startSystem } from './system.ts';

type Workload = ReturnType<System['workloadIn']>;

let system: System;
let actuators: Started[];
let busy: Workload;
let asleep: Workload;
let unlabelled: Workload;
let deleted: Workload;
let stopped: Workload;

const startActuator = () => system.startActuator('--lease-duration=6s');

const leads = ({ output }: Started) =>
  output.stderr.lastIndexOf('became the leader') > output.stderr.lastIndexOf('no longer the leader');

async function workload(namespace: string, load: number, annotations = {}) {
  const created = await system.newWorkload(namespace);
  created.setLoad(load);
  await created.apply(service('web'), system.inert('web', { annotations }));
  return created;
}

const needPods = (count: number) => busy.setLoad(count * 10 - 5);

beforeAll(async () => {
  system = await startSystem();
  actuators = [startActuator(), startActuator()];
  busy = await workload('busy', 9, policy({ 'min-scale': '1' }));
  asleep = await workload('asleep', 0);
  unlabelled = await workload('unlabelled', 0);
  deleted = await workload('deleted', 0);
  stopped = await workload('stopped', 9);
  await Promise.all([asleep, unlabelled, deleted].map((each) => each.untilReplicas(0)));
  await stopped.scale(0);
});
afterAll(() => system?.close());

test('killing the leader loses no decision, and the next leader writes nothing that is unchanged', async () => {
  const leader = await busy.until('one leads', () => actuators.find(leads));
  expect(actuators.filter(leads)).toHaveLength(1);
  // The record follows the scale, and changes again when the last pod has gone.
  await asleep.untilReady(0);
  await asleep.until('its record is at zero', async () => {
    const record = await asleep.record();
    return record?.replicas === 0 && record.pods.length === 0;
  });
  const sleeperWrites = () => ['scale', 'endpointslices'].flatMap(asleep.writes).length;
  const [writesBefore, recordBefore] = [sleeperWrites(), await asleep.record()];

  await leader.stop('SIGKILL');
  actuators = actuators.filter((each) => each !== leader);
  needPods(3);
  await busy.untilReplicas(3);

  expect(await asleep.record()).toEqual(recordBefore);
  expect(sleeperWrites()).toBe(writesBefore);
});

test('a decision made while the API server is away is applied when it is back', async () => {
  await busy.untilReady(3);
  await system.cluster.stopApiServer();
  needPods(5);
  await busy.until('more are wanted', async () => (await busy.decision())?.desiredReplicas === 5);
  await system.cluster.startApiServer();
  await busy.untilReplicas(5);
  await busy.until('its watches see the new pods', async () => (await busy.record())?.pods.length === 5);
});

test('with NATS down, paused-replicas and the switch that pauses the cluster are obeyed', async () => {
  await system.nats.kill();
  await busy.annotate({ 'paused-replicas': '2' });
  await busy.untilReplicas(2);

  await system.cluster.kubectl([
    '-n',
    SYSTEM_NAMESPACE,
    'create',
    'configmap',
    'tidegate-pause',
    '--from-literal=reason=a drill',
  ]);
  expect((await busy.untilEvent('ClusterPaused')).message).toContain('a drill');
  await busy.annotate({ 'paused-replicas': null, 'min-scale': '5' });
  await system.nats.restart();
  await busy.until('a decision tells of the pause', async () =>
    (await busy.decision())?.explanation.includes('a drill'),
  );
  expect(await busy.replicas()).toBe(2);

  await system.cluster.api.delete('ConfigMap', SYSTEM_NAMESPACE, 'tidegate-pause');
  await busy.untilReplicas(5);
});

test('what changed while no actuator ran is put right, and ports and zeros survive that and an emptied NATS', async () => {
  const routes = (await asleep.record())?.routes;
  expect(routes).toHaveLength(1);
  await Promise.all(actuators.map((each) => each.stop()));
  await unlabelled.removeLabel();
  await system.cluster.api.delete('Deployment', deleted.namespace, 'web');
  await system.nats.restart({ emptyStorage: true });
  actuators = [startActuator()];

  expect((await asleep.until('it is registered again', asleep.record)).routes).toEqual(routes);
  await unlabelled.untilReplicas(1);
  await Promise.all([unlabelled.untilUnrouted(), deleted.untilUnrouted()]);
  await busy.until('both are forgotten', async () => {
    const { data } = await system.cluster.api.get('ConfigMap', SYSTEM_NAMESPACE, 'tidegate-state');
    return Object.keys(data).sort().join() === 'asleep.web,busy.web,format-version,stopped.web';
  });
  expect((await stopped.record())?.constraints.map(({ code }) => code)).toEqual(['stopped']);
  expect((await asleep.record())?.constraints).toEqual([]);
  expect([await asleep.replicas(), await stopped.replicas()]).toEqual([0, 0]);
});

test('release --all hands everything back with no actuator running, and restarts no pod', async () => {
  await Promise.all(actuators.map((each) => each.stop()));
  const names = async () => (await system.cluster.api.list('Pod', busy.namespace)).map(({ metadata }) => metadata.name);
  const podsBefore = await names();

  expect(await system.release('asleep/missing')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('asleep/missing'),
  });
  expect((await system.release('--all', '--dry-run')).stdout).toContain('asleep/web: would be released');
  expect(await asleep.replicas()).toBe(0);

  const { code, stdout } = await system.release('--all', '--json');
  expect(code).toBe(0);
  const outcomes = jsonLines(stdout);
  expect(Object.fromEntries(outcomes.map(({ namespace, steps }) => [namespace, steps]))).toEqual({
    asleep: ['mark it as released', 'scale it to 1', 'delete the EndpointSlice web-tidegate'],
    busy: ['mark it as released'],
    stopped: ['mark it as released', 'leave it at 0, where somebody else put it'],
  });
  expect(await asleep.slices()).toEqual([]);
  expect(await names()).toEqual(podsBefore);

  startActuator();
  await busy.until('an actuator lets them go too', async () => (await system.bus.registry.list()).length === 0);
  expect([await asleep.replicas(), await stopped.replicas()]).toEqual([1, 0]);
});
