import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createLog, listen, Metrics } from '@tidegate/runtime';
import { workload } from '@tidegate/workload-rules/test-support';
import jsonPatch from 'fast-json-patch';
import { afterAll, expect, it } from 'vitest';
import { createReviews } from './reviews.ts';
import { createWebhook } from './webhook.ts';

const log = createLog('test', 'silent');
const metrics = new Metrics();
const away = () => Promise.reject(new Error('the API server is away'));
const client = { get: away, list: away };
const reviews = createReviews({
  client,
  sidecar: { image: 'tidegate:test', nats: ['nats://nats:4222'] },
  defaults: {},
  log,
});
const server = createServer(createWebhook(reviews, log, metrics));
const { port } = await listen(server, { host: '127.0.0.1', port: 0 }, 'the test');
afterAll(() => server.close().closeAllConnections());

const post = (path, body) => fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', body });
async function ask(path, kind, object, more = {}) {
  const asked = { uid: 'u1', operation: 'CREATE', namespace: 'shop', kind: { kind }, object, oldObject: null, ...more };
  return (await (await post(`${path}?timeout=5s`, JSON.stringify({ request: asked }))).json()).response;
}

const pod = workload().spec.template;
pod.metadata.ownerReferences = [{ kind: 'StatefulSet', name: 'web', controller: true }];

it('injects a pod although nothing can be looked up', async () => {
  const { uid, allowed, patch } = await ask('/mutate', 'Pod', pod);
  const { newDocument } = jsonPatch.applyPatch(pod, JSON.parse(atob(patch)), true, false);
  expect([uid, allowed, newDocument.spec.containers[1].name]).toEqual(['u1', true, 'tidegate-proxy']);
});

it('admits an object that it fails on, and counts the failure', async () => {
  expect(await ask('/mutate', 'Pod', { metadata: pod.metadata })).toMatchObject({
    allowed: true,
    warnings: [expect.stringMatching(/could not review/)],
  });
  expect(await metrics.metrics()).toContain('tidegate_injector_reviews_total{webhook="mutate",outcome="failed"} 1');
});

it('lets updates of pods, scale writes and deletions through, however widely it is registered', async () => {
  const bad = workload('web', { policy: { window: 'wide' } });
  expect(await ask('/validate', 'Deployment', bad)).toMatchObject({
    allowed: false,
    status: { message: expect.stringMatching(/window/) },
  });
  expect(await ask('/mutate', 'Pod', pod, { operation: 'UPDATE' })).toEqual({ uid: 'u1', allowed: true });
  expect(await ask('/validate', 'Scale', { spec: {} }, { subResource: 'scale' })).toEqual({ uid: 'u1', allowed: true });
  expect(await ask('/validate', 'Deployment', null, { operation: 'DELETE', oldObject: bad })).toEqual({
    uid: 'u1',
    allowed: true,
  });
});

it('refuses what is not a review', async () => {
  const replies = await Promise.all([
    post('/mutate', '{'),
    post('/mutate', '{}'),
    post('/constructor', '{}'),
    fetch(`http://127.0.0.1:${port}/mutate`),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([400, 400, 404, 405]);
});

it('refuses an oversized review without reading it', async () => {
  const sending = request({
    host: '127.0.0.1',
    port,
    path: '/mutate',
    method: 'POST',
    headers: { 'content-length': 2 ** 30 },
  });
  sending.on('error', () => {}).flushHeaders();
  const [response] = await once(sending, 'response');
  sending.destroy();
  expect(response.statusCode).toBe(413);
});
