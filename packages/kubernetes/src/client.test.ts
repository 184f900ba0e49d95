import { delimiter } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '@tidegate/base';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { connectKubernetes } from './client.ts';
import { isConflict, UnreachableError } from './errors.ts';
import { createRateLimit } from './rate-limit.ts';
import { resources, scaleOf } from './resources.ts';
import { kubeconfigFor, scriptedServer, temporaryFile } from './test-support/scripted-server.ts';

const web = { namespace: 'shop', name: 'web' };

describe('the client', () => {
  it('writes a scale with its version, its token and our name', async () => {
    const { client, requests } = await scriptedServer((_, reply) => reply(200));
    const scale = { metadata: { ...web, resourceVersion: '7' }, spec: { replicas: 0 } };
    await client.update(scaleOf(resources.deployments), scale);
    expect(requests).toMatchObject([
      {
        method: 'PUT',
        path: '/apis/apps/v1/namespaces/shop/deployments/web/scale',
        query: { fieldManager: 'tidegate' },
        headers: { authorization: 'Bearer secret' },
        body: { apiVersion: 'autoscaling/v1', kind: 'Scale', ...scale },
      },
    ]);
  });

  it('tells a missing object, a conflict and an answer that is not JSON apart', async () => {
    const { client } = await scriptedServer(({ method }, reply, response) => {
      if (method === 'PATCH') response.writeHead(502).end('<h1>Bad gateway</h1>');
      else reply(method === 'PUT' ? 409 : 404, { reason: 'Conflict', message: 'it has changed' });
    });
    expect(await client.get(resources.pods, web)).toBeUndefined();
    await client.delete(resources.pods, web);
    await expect(client.update(resources.pods, { metadata: web })).rejects.toSatisfy(isConflict);
    await expect(client.patch(resources.pods, web, {})).rejects.toThrow(
      'Kubernetes answered 502: <h1>Bad gateway</h1>',
    );
  });

  it('waits out a 429, and holds other writes back meanwhile', async () => {
    const times = [];
    let laterWrite;
    const onResponse = (_, status) => {
      if (status === 429) laterWrite = sleep(200).then(() => client.patch(resources.pods, web, {}));
    };
    const { client } = await scriptedServer(
      (_, reply) => {
        if (times.push(performance.now()) === 1) reply(429, {}, { 'retry-after': '1' });
        else reply(200);
      },
      { onResponse },
    );
    await client.patch(resources.pods, web, {});
    await laterWrite;
    expect(times).toHaveLength(3);
    expect(times[1] - times[0]).toBeGreaterThan(950);
  });

  it('gives up on a reply that stalls half way', async () => {
    const { client } = await scriptedServer((_request, _reply, response) => response.write('{'), { timeoutMs: 200 });
    const failure = await client.get(resources.pods, web).catch((error) => error);
    expect(failure).toBeInstanceOf(UnreachableError);
    expect(failure.message).toMatch(/cannot reach Kubernetes at .*: no answer in 200ms/);
  });

  it('follows the pages of a list, and gives each item its kind', async () => {
    const { client } = await scriptedServer(({ query }, reply) =>
      reply(200, {
        items: [{ metadata: { name: query.continue ?? 'a' } }],
        metadata: query.continue ? {} : { continue: 'b' },
      }),
    );
    expect((await client.list(resources.pods)).map(({ kind, metadata }) => kind + metadata.name)).toEqual([
      'Poda',
      'Podb',
    ]);
  });
});

it('the rate limit allows a burst, and then spaces turns evenly', () => {
  const limit = createRateLimit(2);
  expect(Array.from({ length: 6 }, () => limit.reserve(0))).toEqual([0, 0, 0, 0, 500, 1000]);
  expect(limit.reserve(60_000)).toBe(0);
  limit.holdUntil(65_000);
  expect(limit.reserve(61_000)).toBe(4000);
});

describe('the configuration', () => {
  afterEach(() => vi.unstubAllEnvs());

  it('merges KUBECONFIG as kubectl does', () => {
    const [first, second] = [1, 2].map((port) => temporaryFile(kubeconfigFor(`https://127.0.0.1:${port}`)));
    vi.stubEnv('KUBECONFIG', [`${first}.missing`, first, second].join(delimiter));
    expect(connectKubernetes().server).toBe('https://127.0.0.1:1');
    expect(connectKubernetes({ kubeconfig: second }).server).toBe('https://127.0.0.1:2');
  });

  it('assumes no server where there is no file', () => {
    vi.stubEnv('KUBECONFIG', `${temporaryFile('')}.missing`);
    expect(() => connectKubernetes()).toThrow(/no kubeconfig at .*missing; pass --kubeconfig/);
  });

  it.each(['', '{}', 'users: [{ token: hunter2', kubeconfigFor('example')])(
    'refuses %j, and quotes no secret',
    (text) => {
      const connect = () => connectKubernetes({ kubeconfig: temporaryFile(text) });
      expect(connect).toThrow(InputError);
      expect(connect).not.toThrow(/hunter2/);
    },
  );
});
