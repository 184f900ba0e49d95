import { Server } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from './address.ts';

/** Fails as Node does on a kernel that was started with `ipv6.disable=1`. */
class ServerWithoutIpv6 extends Server {
  listen(options) {
    if (!options.host.includes(':')) return super.listen(options);
    process.nextTick(() => this.emit('error', Object.assign(new Error('listen'), { code: 'EAFNOSUPPORT' })));
    return this;
  }
}

test('without IPv6, [::] takes every IPv4 address', async () => {
  const server = new ServerWithoutIpv6();
  onTestFinished(() => void server.close());
  const { port } = await listen(server, { host: '::', port: 0 }, '--admin');
  expect(server.address()).toMatchObject({ address: '0.0.0.0', port });
});

test('without IPv6, one IPv6 address is refused with the cause', async () => {
  await expect(listen(new ServerWithoutIpv6(), { host: '::1', port: 80 }, '--admin')).rejects.toThrow(
    'cannot listen on [::1]:80 (--admin): IPv6 is turned off on this machine',
  );
});
