// The injected init container's command and sidecar's arguments, run in a network namespace that stands for the pod.

import { eventually, PROJECT_ROOT, startProcess } from '@tidegate/testing';
import { injectSidecar } from '@tidegate/workload-rules';
import { workload } from '@tidegate/workload-rules/test-support';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { fetchOnce, run } from './support/index.ts';
import { requireSandbox } from './support/sandbox.ts';

requireSandbox();

const POD = 'redirect-rules';
const ADDRESSES = { IPv4: '192.0.2.2', IPv6: 'fd00:7d::2' };
const [HTTP, GRPC, METRICS] = [8080, 9000, 9090];

// Each reply says which port it came from, and whether the caller was inside the pod, as only the sidecar is.
const APP = `for (const port of [${HTTP}, ${GRPC}, ${METRICS}]) require('http').createServer((request, response) => {
  if (request.url === '/hold') return console.log('holding');
  response.end(port + (request.socket.remoteAddress.endsWith('127.0.0.1') ? ' through the sidecar' : ' directly'));
}).listen(port);`;

const { spec } = injectSidecar(
  workload('web', {
    ports: [{ containerPort: HTTP }, { containerPort: GRPC }, { containerPort: METRICS }],
    template: { capture: 'redirect', ports: `${HTTP},${GRPC}`, 'concurrency-limit': '1' },
    container: { readinessProbe: { httpGet: { port: HTTP } }, livenessProbe: { grpc: { port: GRPC } } },
  }).spec.template,
  { workloadName: 'web', sidecar: { image: 'tidegate', nats: ['nats://127.0.0.1:4222'] }, defaults: {} },
).pod;
const [init, sidecar] = spec.initContainers;
const { readinessProbe, livenessProbe } = spec.containers[0];

const inPod = (...command) => ['netns', 'exec', POD, ...command];
const runInit = () => run('ip', inPod('setpriv', '--bounding-set=-all,+net_admin', '--no-new-privs', ...init.command));
const ask = async (host, port, path = '/') => (await fetchOnce({ host, port }, path)).body;
let app;
let proxy;

beforeAll(async () => {
  await run('ip', ['netns', 'add', POD]);
  await run('ip', ['link', 'add', POD, 'type', 'veth', 'peer', 'name', 'eth0', 'netns', POD]);
  const setUp = (device, last) =>
    `address add 192.0.2.${last}/30 dev ${device}\naddress add fd00:7d::${last}/64 dev ${device} nodad\nlink set ${device} up\nlink set lo up\n`;
  await run('ip', ['-batch', '-'], setUp(POD, 1));
  await run('ip', ['-netns', POD, '-batch', '-'], setUp('eth0', 2));

  await runInit();
  const words = [...sidecar.command, ...sidecar.args].map((word) =>
    word
      .replace('/app/', `${PROJECT_ROOT}packages/cli/dist/`)
      .replace('$(POD_NAMESPACE)', 'shop')
      .replace('$(POD_NAME)', 'web-1'),
  );
  proxy = startProcess('ip', inPod(...words));
  app = startProcess('ip', inPod('node', '-e', APP));
  const { port, path } = sidecar.readinessProbe.httpGet;
  for (const host of Object.values(ADDRESSES)) {
    await eventually(
      `the sidecar is ready at ${host}`,
      async () => (await fetchOnce({ host, port }, path)).status === 200,
      { timeoutMs: 90_000 },
    );
  }
});

afterAll(async () => {
  await Promise.all([app?.stop('SIGKILL'), proxy?.stop('SIGKILL')]);
  await run('ip', ['netns', 'delete', POD]);
});

describe.each(Object.entries(ADDRESSES))('over %s', (_, host) => {
  it('each proxied port leads through the sidecar, and no other does', async () => {
    expect([await ask(host, HTTP), await ask(host, GRPC), await ask(host, METRICS)]).toEqual([
      '8080 through the sidecar',
      '9000 through the sidecar',
      '9090 directly',
    ]);
  });

  it("the probes' ports lead straight to the app", async () => {
    expect([await ask(host, readinessProbe.httpGet.port), await ask(host, livenessProbe.grpc.port)]).toEqual([
      '8080 directly',
      '9000 directly',
    ]);
  });
});

it('running the init container again leaves the same rules', async () => {
  const rules = () => run('ip', inPod('nft', 'list', 'ruleset'));
  const before = await rules();
  await runInit();
  expect(before.match(/redirect to/g)).toHaveLength(4);
  expect(await rules()).toBe(before);
  expect(await ask(ADDRESSES.IPv4, HTTP)).toBe('8080 through the sidecar');
});

it("ports share one limit, which a probe passes and a probe's User-Agent does not", async () => {
  const host = ADDRESSES.IPv4;
  const hold = new AbortController();
  const holding = fetchOnce({ host, port: HTTP }, '/hold', { signal: hold.signal }).catch(() => {});
  await app.waitFor(/holding/);
  const waiting = fetchOnce({ host, port: GRPC }, '/', { headers: { 'user-agent': 'kube-probe/1.34' } });
  await eventually('the second request waits', async () =>
    /^tidegate_\w*queued\w* 1$/m.test(await ask(host, sidecar.readinessProbe.httpGet.port, '/metrics')),
  );

  expect(await ask(host, readinessProbe.httpGet.port)).toBe('8080 directly');
  await app.stop('SIGKILL');
  await Promise.all([holding, waiting]);
  hold.abort();
});
