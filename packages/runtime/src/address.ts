import { once } from 'node:events';
import { type AddressInfo, isIP, isIPv6, type Server } from 'node:net';
import type { ValueType } from '@tidegate/base';

export interface Address {
  host: string;
  port: number;
}

/** `HOST:PORT` or `[IPV6]:PORT`. A bare port is on loopback. */
export const address: ValueType<Address> = {
  placeholder: 'HOST:PORT',
  expected: 'HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080, with a port up to 65535',
  read(text) {
    const [, ipv6, name, digits] = /^(?:\[([^\]]+)\]:|([\w.-]+):|:?)(\d{1,5})$/.exec(text) ?? [];
    if (digits === undefined || Number(digits) > 65_535 || (ipv6 !== undefined && !isIPv6(ipv6))) return undefined;
    return { host: ipv6 ?? name ?? '127.0.0.1', port: Number(digits) };
  },
};

export const formatAddress = ({ host, port }: Address): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isIP(host) !== 0 && /^(::ffff:)?127\./.test(host));
}

const LISTEN_CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is already in use',
  EACCES: 'this user may not use the port',
  EADDRNOTAVAIL: 'this machine has no such address',
  EAFNOSUPPORT: 'IPv6 is turned off on this machine',
  ENOTFOUND: 'the host name is unknown',
};

// Node's default of 511 drops connections in the burst that wakes a revision. The kernel caps this at somaxconn.
const BACKLOG = 65_535;

/**
 * Gives the address that was bound, which tells the port where 0 was asked for. `[::]` takes both families, or IPv4
 * alone on a machine without IPv6.
 * @param where With `fd`, an inherited socket that listens there already.
 * @param purpose Names the listener in an error, usually by its flag: `--admin`.
 */
export async function listen(server: Server, where: Address & { fd?: number }, purpose: string): Promise<Address> {
  const { host, port, fd } = where;
  try {
    await once(server.listen({ ...(fd === undefined ? { host, port } : { fd }), backlog: BACKLOG }), 'listening');
    const bound = server.address() as AddressInfo;
    return { host: fd === undefined ? host : bound.address, port: bound.port };
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    const lacksFamily = code === 'EAFNOSUPPORT' || code === 'EADDRNOTAVAIL';
    if (host === '::' && lacksFamily) return listen(server, { host: '0.0.0.0', port }, purpose);
    const reason = LISTEN_CAUSES[code] ?? message;
    throw new Error(`cannot listen on ${formatAddress({ host, port })} (${purpose}): ${reason}`, { cause });
  }
}
