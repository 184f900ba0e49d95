import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

const PATH = /^\/(?:api\/v1|apis\/[^/]+\/[^/]+)(?:\/namespaces\/[^/]+(?=\/))?\/([^/]+)(?:\/([^/]+))?/;

export type ObjectsByPlural = Record<string, { metadata: { name: string } }[]>;

/**
 * As little of an API server as lets the built actuator lead and the injector make its certificate.
 * It lists and gets, keeps what is created or replaced, ignores patches, and tells watchers nothing.
 */
export async function startStandInCluster(objects: ObjectsByPlural) {
  const server = createServer(async (request, response) => {
    const reply = (status: number, body: unknown) =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const url = new URL(request.url ?? '', 'http://cluster');
    if (url.searchParams.has('watch')) return response.writeHead(200).flushHeaders();
    const [, plural = '', name] = PATH.exec(url.pathname) ?? [];
    const kept = objects[plural] ?? [];

    if (request.method === 'POST' || request.method === 'PUT') {
      const written = await json(request).catch(() => undefined);
      if (!written) return;
      written.metadata.resourceVersion = '1';
      objects[plural] = [...kept.filter(({ metadata }) => metadata.name !== written.metadata.name), written];
      return reply(200, written);
    }
    if (!name) {
      const selected = url.searchParams.get('fieldSelector')?.replace('metadata.name=', '');
      const items = kept.filter(({ metadata }) => !selected || metadata.name === selected);
      return reply(200, { metadata: { resourceVersion: '1' }, items });
    }
    const found = kept.find(({ metadata }) => metadata.name === name);
    reply(found ? 200 : 404, found ?? { kind: 'Status', code: 404, reason: 'NotFound' });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const folder = mkdtempSync(join(tmpdir(), 'tidegate-cluster-'));
  const kubeconfig = join(folder, 'kubeconfig');
  const cluster = {
    server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    'insecure-skip-tls-verify': true,
  };
  const configuration = {
    clusters: [{ name: 'stand-in', cluster }],
    users: [{ name: 'stand-in', user: {} }],
    contexts: [{ name: 'stand-in', context: { cluster: 'stand-in', user: 'stand-in' } }],
    'current-context': 'stand-in',
  };
  writeFileSync(kubeconfig, JSON.stringify(configuration));
  return {
    kubeconfig,
    close() {
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true });
    },
  };
}
