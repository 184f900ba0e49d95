// What OpenShift, and other clusters with admission rules or a sign-in of their own, ask of Tidegate.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { listen } from '@tidegate/runtime';
import { jsonLines, startProcess, tidegate } from '@tidegate/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { service } from '../support/index.ts';
import { policy, SYSTEM_NAMESPACE, type System, startSystem } from './system.ts';

const ADMISSION = '/apis/admissionregistration.k8s.io/v1';

let system: System;
let upgraded;

/** Refuses the slices that lead to the activators, in namespaces with the label `refuse`. */
async function addRefusal() {
  const { api } = system.cluster;
  const metadata = { name: 'refuse' };
  const rule = {
    apiGroups: ['discovery.k8s.io'],
    apiVersions: ['v1'],
    resources: ['endpointslices'],
    operations: ['CREATE', 'UPDATE'],
  };
  const matchConstraints = {
    resourceRules: [rule],
    namespaceSelector: { matchLabels: { refuse: 'true' } },
    objectSelector: { matchLabels: { 'status.tidegate.dev/target': 'activators' } },
  };
  const validations = [{ expression: 'false', message: 'endpoint address is not allowed', reason: 'Forbidden' }];
  await api.call('POST', `${ADMISSION}/validatingadmissionpolicies`, {
    metadata,
    spec: { matchConstraints, validations },
  });
  await api.call('POST', `${ADMISSION}/validatingadmissionpolicybindings`, {
    metadata,
    spec: { policyName: 'refuse', validationActions: ['Deny'] },
  });
}

beforeAll(async () => {
  system = await startSystem();
  await addRefusal();
  upgraded = await system.newWorkload('upgraded');
  const [, { metadata }] = await upgraded.apply(service('web'), system.inert('web'));
  const entry = JSON.stringify({ id: 'upgraded/web', uid: metadata.uid, ports: { 'web:80': 22_623 } });
  const data = { 'format-version': '1', 'upgraded.web': entry };
  await system.cluster.api.apply(
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'tidegate-state' }, data },
    SYSTEM_NAMESPACE,
  );
  await system.startActuator().waitFor(/became the leader/, 90_000);
});
afterAll(() => system?.close());

describe.concurrent('the actuator', () => {
  test('may create endpointslices/restricted, as OpenShift asks before it admits the address of a pod', async () => {
    const resourceAttributes = {
      verb: 'create',
      group: 'discovery.k8s.io',
      resource: 'endpointslices',
      subresource: 'restricted',
      namespace: 'shop',
    };
    const spec = { user: `system:serviceaccount:${SYSTEM_NAMESPACE}:tidegate-actuator`, resourceAttributes };
    const review = await system.cluster.api.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
      spec,
    });
    expect(review.status.allowed).toBe(true);
  });

  test("moves a route off a port of OpenShift's that an earlier release gave it", async () => {
    upgraded.setLoad(0);
    await upgraded.untilReplicas(0);
    const [{ ports }] = await upgraded.slices();
    expect([22_623, 22_624]).not.toContain(ports[0].port);
    expect((await upgraded.record()).routes).toEqual([{ name: 'web:80', activatorPort: ports[0].port }]);
  });

  test.each(['with', 'without'])(
    "removes all pods but one while the activators' slice is refused, behind a Service %s a selector",
    async (how) => {
      const { api } = system.cluster;
      const web = system.workloadIn(await system.cluster.createNamespace(`refused-${how}`, { refuse: 'true' }));
      const front = service('web', how === 'with' ? {} : { selector: undefined });
      front.metadata.annotations = policy({ workload: 'web' });
      web.setLoad(0);
      await web.apply(front, system.inert('web', { replicas: 3, annotations: policy({ 'min-scale': '3' }) }));
      await web.untilReady(3);
      // Straight from 3 to 0, so that the slice is wanted before any pod has gone.
      await web.annotate({ 'min-scale': '0', 'max-scale-down-rate': '1000' });

      const [last] = await web.untilReady(1);
      expect((await web.untilEvent('WriteRefused')).message).toMatch(/last pod is not removed.*address is not allowed/);
      expect((await web.untilEvent('LastPodKept')).message).toContain("the activators' EndpointSlice is refused");
      expect(await web.replicas()).toBe(1);
      const client = system.cluster.service(web.namespace, 'web');
      await web.until('its slices list one endpoint', () => client.endpoints().length === 1);
      expect(client.endpoints().map(({ pod }) => pod)).toEqual([last.metadata.name]);

      await api.patch('Namespace', undefined, web.namespace, { metadata: { labels: { refuse: null } } });
      await web.untilReplicas(0);
      expect((await web.record())?.constraints).toEqual([]);
    },
  );
});

test("check signs in with a kubeconfig's plugin and through HTTPS_PROXY, as kubectl does", async () => {
  const { hostAddress, server, kubeconfig: adminFile } = system.cluster;
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    const onward = connect(Number(new URL(server).port), hostAddress);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, onward, socket, () => {});
  });
  const { port } = await listen(proxy, { host: hostAddress, port: 0 }, 'a test');
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-plugin-'));
  onTestFinished(() => {
    proxy.close();
    rmSync(folder, { recursive: true });
  });

  const settings = JSON.parse(readFileSync(adminFile, 'utf8'));
  const apiVersion = 'client.authentication.k8s.io/v1';
  const credential = JSON.stringify({ apiVersion, kind: 'ExecCredential', status: settings.users[0].user });
  const script = `echo $KUBERNETES_EXEC_INFO >>${folder}/runs; echo 'Open your browser' >&2; echo '${credential}'`;
  const exec = {
    apiVersion,
    command: 'sh',
    args: ['-c', script],
    interactiveMode: 'IfAvailable',
    provideClusterInfo: true,
  };
  settings.users[0].user = { exec };
  const kubeconfig = join(folder, 'config');
  writeFileSync(kubeconfig, JSON.stringify(settings));
  const env = { HTTPS_PROXY: `http://${hostAddress}:${port}`, NO_PROXY: '', no_proxy: '' };

  const checked = await tidegate(['check', '-n', 'upgraded', '--kubeconfig', kubeconfig], { env });
  expect(checked).toMatchObject({ code: 0, stderr: 'Open your browser\n' });
  expect(checked.stdout).toContain('Deployment upgraded/web: ready');
  expect(new Set(tunnels)).toEqual(new Set([new URL(server).host]));

  await startProcess('kubectl', ['--kubeconfig', kubeconfig, 'get', '--raw', '/api'], { env }).waitFor(/APIVersions/);
  const [ours, kubectls, ...more] = jsonLines(readFileSync(join(folder, 'runs'), 'utf8'));
  const { config: _, ...cluster } = kubectls.spec.cluster;
  expect([ours, more]).toEqual([{ ...kubectls, spec: { ...kubectls.spec, cluster } }, []]);
});
