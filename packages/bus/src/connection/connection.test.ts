import dns from 'node:dns';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, isIP } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '@tidegate/base';
import { revisionRecord } from '@tidegate/protocol';
import { listen } from '@tidegate/runtime';
import { eventually, freePort, quietLog } from '@tidegate/testing';
import { selfSigned } from '@tidegate/testing/certificate';
import { nkeys } from 'nats';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { connectReporter } from '../reports/reporter.ts';
import { busFor, serverFor, setUp, web } from '../test-support/fixture.ts';

function fileWith(text) {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-bus-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'file'), text);
  return join(folder, 'file');
}

async function certificateFiles() {
  const { cert, key } = await selfSigned();
  return { cert: fileWith(cert), key: fileWith(key) };
}

function jwt(issuer, subject, nats) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const claims = { iat: 1, iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { version: 2, ...nats } };
  const signed = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode(claims)}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
}

/** Stands in for the system's resolver, and never answers for any other name. */
function resolveOnly(hosts) {
  const real = dns.lookup;
  const lookup = vi.spyOn(dns, 'lookup').mockImplementation((name, ...rest) => {
    if (isIP(name)) return real(name, ...rest);
    const addresses = hosts[name]?.map((address) => ({ address, family: 4 }));
    if (addresses) process.nextTick(rest.at(-1), null, addresses);
  });
  onTestFinished(() => lookup.mockRestore());
}

const connecting = (url, settings = {}) => busFor(url, settings).whenConnected();

const { TIDEGATE_TEST_NATS_VERSION: intendedVersion } = process.env;

it.runIf(intendedVersion)('is tested against the nats-server that was asked for', async () => {
  const { other } = await setUp();
  expect((await other.raw()).info.version).toBe(intendedVersion);
});

describe('a connection', () => {
  it('drops reports while NATS is away, and sends them again when it is back', async () => {
    const { server, other } = await setUp();
    await server.kill();
    const reporter = connectReporter({ nats: [server.url] }, { name: 'test', log: quietLog });
    onTestFinished(() => reporter.close());
    expect(reporter.report(web, { podName: 'stale' })).toBe(false);

    await server.restart();
    const heard = [];
    await eventually('the listener is back', () =>
      other.onReport(({ stat }) => heard.push(stat.podName)).then(() => true),
    );
    await eventually('it is sent', () => reporter.report(web, { podName: 'fresh' }));
    expect(await eventually('it is heard', () => heard[0])).toBe('fresh');
  });

  it('uses whichever server answers, and names the cause when none does', async () => {
    const [{ url }, port] = [await serverFor(), await freePort()];
    await connecting(`nats://127.0.0.1:${port},${url}`);
    const refused = `cannot connect to NATS at 127.0.0.1:${port}: connection refused`;
    await expect(connecting(`nats://user:secret@127.0.0.1:${port}`)).rejects.toThrow(new Error(refused));
  });

  it("asks the system's resolver, tries each address of a name, and does not wait for one that is slow", async () => {
    const { port } = await serverFor();
    resolveOnly({ 'nats.test': ['127.0.0.2', '127.0.0.1'] });
    await connecting(`nats://nats.test:${port}`);
    await expect(connecting(`nats://slow.test:${port}`)).rejects.toThrow(
      /slow.test:\d+: its name did not resolve in time/,
    );
  });

  it('leaves no socket open to a server that accepts and says nothing', async () => {
    const sockets = [];
    const hung = createServer((socket) => sockets.push(socket.resume()));
    onTestFinished(() => {
      hung.close();
      for (const socket of sockets) socket.destroy();
    });
    const { port } = await listen(hung, { host: '127.0.0.1', port: 0 }, 'the server');
    await expect(connecting(`nats://127.0.0.1:${port}`)).rejects.toThrow('it did not answer as a NATS server');
    await eventually('the first socket is closed', () => sockets[0].closed);
  });

  it('refuses settings that can never work', () => {
    const url = 'nats://127.0.0.1:1';
    expect(() => busFor(url, { natsCreds: '/no/such/file' })).toThrow(/cannot read --nats-creds: ENOENT/);
    expect(() => busFor(url, { natsCert: fileWith('') })).toThrow('--nats-cert and --nats-key go together');
    expect(() => busFor(url, { natsPassword: 'secret' })).toThrow(InputError);
  });

  it('takes a password or a token, from the settings or from the URL', async () => {
    const withUser = await serverFor('authorization { user: me, password: "p@ss" }');
    await connecting(withUser.url, { natsUser: 'me', natsPassword: 'p@ss' });
    await connecting(withUser.url.replace('//', '//me:p%40ss@'));
    await expect(connecting(withUser.url, { natsUser: 'me', natsPassword: 'no' })).rejects.toThrow(/refused the cred/);

    const withToken = await serverFor('authorization { token: "t0ken" }');
    await connecting(withToken.url, { natsToken: 't0ken' });
    await connecting(withToken.url.replace('//', '//t0ken@'));
    await expect(connecting(withToken.url)).rejects.toThrow(/refused the credentials/);
  });

  it('takes a credentials file, and reads it again after it was replaced', async () => {
    const [operator, account, system, user] = ['Operator', 'Account', 'Account', 'User'].map((kind) =>
      nkeys[`create${kind}`](),
    );
    const unlimited = { subs: -1, data: -1, payload: -1 };
    const limits = {
      ...unlimited,
      conn: -1,
      wildcards: true,
      disk_storage: -1,
      mem_storage: -1,
      streams: -1,
      consumer: -1,
    };
    const { url } = await serverFor(`
      operator: "${fileWith(jwt(operator, operator, { type: 'operator' }))}"
      system_account: ${system.getPublicKey()}
      resolver: MEMORY
      resolver_preload {
        ${account.getPublicKey()}: "${jwt(operator, account, { type: 'account', limits })}"
        ${system.getPublicKey()}: "${jwt(operator, system, { type: 'account' })}"
      }`);
    const block = (title, text) => `-----BEGIN ${title}-----\n${text}\n------END ${title}------\n\n`;
    const credsBy = (issuer) =>
      block('NATS USER JWT', jwt(issuer, user, { type: 'user', ...unlimited })) +
      block('USER NKEY SEED', Buffer.from(user.getSeed()).toString());

    const natsCreds = fileWith(credsBy(nkeys.createAccount()));
    const bus = busFor(url, { natsCreds });
    await expect(bus.whenConnected()).rejects.toThrow(/refused the credentials/);
    writeFileSync(natsCreds, credsBy(account));
    await eventually('it connects', () => bus.connected);
    await bus.registry.put(revisionRecord(web));
    expect(await bus.registry.list()).toHaveLength(1);
  });

  it('checks the server over TLS, shows its own certificate, and never falls back to plain text', async () => {
    const [ofServer, ofClient] = [await certificateFiles(), await certificateFiles()];
    const { url } = await serverFor(
      `tls { cert_file: "${ofServer.cert}", key_file: "${ofServer.key}", ca_file: "${ofClient.cert}", verify: true, timeout: 20 }`,
    );
    const identity = { natsCert: ofClient.cert, natsKey: ofClient.key };
    const bus = busFor(url, { natsCa: ofServer.cert, ...identity });
    await bus.registry.put(revisionRecord(web));
    expect(await bus.registry.list()).toHaveLength(1);

    resolveOnly({ localhost: ['127.0.0.1'], 'other.test': ['127.0.0.1'] });
    const byName = (name) => connecting(url.replace('127.0.0.1', name), { natsCa: ofServer.cert, ...identity });
    await byName('localhost');
    await expect(byName('other.test')).rejects.toThrow(/Host: other.test/);
    await expect(connecting(url, { natsCa: ofClient.cert, ...identity })).rejects.toThrow(/self.signed certificate/);
    await expect(connecting(url, { natsCa: ofServer.cert })).rejects.toThrow(/check --nats-cert/);
    const plain = await serverFor();
    await expect(connecting(plain.url.replace('nats:', 'tls:'))).rejects.toThrow(/the server does not offer it/);
    await expect(connecting(plain.url, { natsCa: ofServer.cert })).rejects.toThrow(/the server does not offer it/);
  });
});
