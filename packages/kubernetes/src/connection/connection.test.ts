import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { listen } from '@tidegate/runtime';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { connectKubernetes } from '../client.ts';
import { resources } from '../resources.ts';
import { kubeconfigFor, scriptedServer, temporaryFile } from '../test-support/scripted-server.ts';
import { proxyFor } from './proxy.ts';

const web = { namespace: 'shop', name: 'web' };
const PLUGIN_API = 'client.authentication.k8s.io/v1';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

/** A client of a server that takes any token but `refused`, with `files` beside its kubeconfig. */
async function signedInAs(user, { files = {}, cluster = {}, ...options } = {}) {
  const { client: plain, requests } = await scriptedServer(({ headers }, reply) =>
    reply(headers.authorization === 'Bearer refused' ? 401 : 200),
  );
  const settings = JSON.parse(kubeconfigFor(plain.server));
  settings.users[0].user = user;
  Object.assign(settings.clusters[0].cluster, cluster);
  const kubeconfig = temporaryFile(JSON.stringify(settings));
  const beside = (name) => join(dirname(kubeconfig), name);
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(beside(name), content);
    chmodSync(beside(name), 0o700);
  }
  const client = connectKubernetes({ kubeconfig, ...options });
  onTestFinished(() => client.close());
  return {
    client,
    beside,
    ask: () => client.get(resources.pods, web),
    tokens: () => requests.map(({ headers }) => headers.authorization?.replace('Bearer ', '')),
  };
}

/** The plugin notes what it is told, and prints the next of `statuses`. */
async function withPlugin(statuses, { exec = {}, first = '', ...options } = {}) {
  const script = `#!/bin/sh
    cd "$(dirname "$0")"; ${first}
    echo "$KUBERNETES_EXEC_INFO" >>runs
    sed -n "$(wc -l <runs)p" answers`;
  const answers = statuses.map((status) => JSON.stringify({ apiVersion: PLUGIN_API, kind: 'ExecCredential', status }));
  const files = { plugin: script, runs: '', answers: answers.join('\n') };
  const session = await signedInAs(
    { exec: { apiVersion: PLUGIN_API, command: './plugin', ...exec } },
    { files, ...options },
  );
  const runs = () => readFileSync(session.beside('runs'), 'utf8').split('\n').filter(Boolean);
  return { ...session, runs: () => runs().map((line) => JSON.parse(line)) };
}

describe("a kubeconfig's exec plugin", () => {
  it('runs once for many requests, though its token names no end', async () => {
    const { ask, runs, tokens } = await withPlugin([{ token: 'one' }]);
    await Promise.all(Array.from({ length: 11 }, ask));
    await ask();
    expect(runs()).toEqual([{ kind: 'ExecCredential', apiVersion: PLUGIN_API, spec: { interactive: false } }]);
    expect(tokens()).toEqual(Array(12).fill('one'));
  });

  it('runs again when its token has expired, or has been refused', async () => {
    const expired = { token: 'old', expirationTimestamp: '2020-01-01T00:00:00Z' };
    const { ask, tokens } = await withPlugin([expired, { token: 'refused' }, { token: 'new' }]);
    await ask();
    await expect(ask()).rejects.toThrow('401');
    await ask();
    expect(tokens()).toEqual(['old', 'refused', 'new']);
  });

  it('may take longer than a request may', async () => {
    const { ask, tokens } = await withPlugin([{ token: 'late' }], { first: 'sleep 2.5', timeoutMs: 2000 });
    await ask();
    expect(tokens()).toEqual(['late']);
  });

  it('gets its arguments and environment, and the cluster if it asks', async () => {
    const exec = { args: ['a b'], env: [{ name: 'REALM', value: 'shop' }], provideClusterInfo: true };
    const cluster = { extensions: [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'x' } }] };
    const first = '[ "$1/$REALM" = "a b/shop" ] || exit 3';
    const { client, ask, runs } = await withPlugin([{ token: 'one' }], { exec, cluster, first });
    await ask();
    const described = { server: client.server, 'insecure-skip-tls-verify': true, config: { audience: 'x' } };
    expect(runs()[0].spec.cluster).toEqual(described);
  });

  it('is not run for a user who has a token', async () => {
    const { ask, tokens } = await signedInAs({ token: 'own', exec: { command: './absent' } });
    await ask();
    expect(tokens()).toEqual(['own']);
  });

  it('is ended with the client', async () => {
    const { client, ask, runs } = await withPlugin([], { first: 'echo $$ >runs; exec sleep 600' });
    const asked = ask().catch((error) => error);
    const pid = await vi.waitUntil(() => runs()[0], 30_000);
    client.close();
    expect((await asked).message).toMatch(/gave no credentials/);
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), 30_000);
  });

  it.each([
    [{ first: 'exit 3' }, /plugin .*plugin gave no credentials: it exited with 3$/],
    [
      { first: 'echo hunter2; exit' },
      /: it printed no ExecCredential with a token, or with a certificate and its key$/,
    ],
    [{ exec: { command: './absent', installHint: 'Ask Ops.' } }, /: it is not installed\. Ask Ops\.$/],
    [{ exec: { interactiveMode: 'Always' } }, /: it needs a terminal/],
  ])('says why it failed, with %j', async (options, message) => {
    const { ask, tokens } = await withPlugin([], options);
    await expect(ask()).rejects.toThrow(message);
    expect(tokens()).toEqual([]);
  });
});

describe("a kubeconfig's tokenFile", () => {
  it('is found beside the kubeconfig, wins over a token, and is read again after a minute', async () => {
    const { ask, tokens, beside } = await signedInAs(
      { token: 'old', tokenFile: 'token' },
      { files: { token: 'one\n' } },
    );
    await ask();
    writeFileSync(beside('token'), 'two\r\n');
    vi.setSystemTime(Date.now() + 61_000);
    await ask();
    expect(tokens()).toEqual(['one', 'two']);
  });

  it('is named if it is missing', async () => {
    const { ask } = await signedInAs({ tokenFile: 'lost-token' });
    await expect(ask()).rejects.toThrow(/no such file.*lost-token/);
  });
});

describe('a proxy in the environment', () => {
  it('carries the requests', async () => {
    const { client: direct, requests } = await scriptedServer((_, reply) => reply(200));
    const asked = [];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      asked.push(url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(Number(new URL(direct.server).port), '127.0.0.1')).pipe(socket);
    });
    const { port } = await listen(proxy, { host: '127.0.0.1', port: 0 }, 'a test');
    onTestFinished(() => void proxy.close());
    vi.stubEnv('HTTP_PROXY', `127.0.0.1:${port}`).stubEnv('NO_PROXY', 'other.test');
    const client = connectKubernetes({ kubeconfig: temporaryFile(kubeconfigFor('http://cluster.test:6443')) });
    await client.get(resources.pods, web);
    client.close();
    expect([asked, requests.length]).toEqual([['cluster.test:6443'], 1]);
  });

  it.each([
    ['https://api.corp.test', '', true],
    ['http://api.corp.test', '', false],
    ['https://localhost:6443', '', false],
    ['https://127.0.0.2', '', false],
    ['https://[::1]:6443', '', false],
    ['https://api.corp.test', '*', false],
    ['https://api.corp.test', 'other.test, CORP.test', false],
    ['https://api.mycorp.test', 'corp.test', true],
    ['https://corp.test', '.corp.test', true],
    ['https://api.corp.test', '*.corp.test', false],
    ['https://api.corp.test', 'corp.test:443', false],
    ['https://api.corp.test:6443', 'corp.test:443', true],
    ['https://192.0.2.7', '192.0.2.0/24', false],
    ['https://192.0.2.7', '192.0.2.0/30,192.0.2.0/99,2.7,', true],
    ['https://[2001:db8::7]:6443', '2001:db8::/32', false],
    ['https://[2001:db8::7]:6443', '[2001:db8::7]:6443', false],
  ])('for %s with NO_PROXY=%s is used: %s', (server, exempt, isUsed) => {
    const proxy = proxyFor(server, { https_proxy: 'proxy.test:3128', NO_PROXY: exempt });
    expect(proxy).toBe(isUsed ? 'http://proxy.test:3128' : undefined);
  });
});
