// The client library goes through a proxy that it is given, but does not read the environment as kubectl does.
import { BlockList, isIP } from 'node:net';

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
const withoutBrackets = (host: string) => host.replace(/^\[(.*)\]$/, '$1');

function isInRange(address: string, range: string): boolean {
  const [first = '', bits] = range.split('/');
  const mostBits = isIP(first) === 6 ? 128 : 32;
  const prefixBits = Number(bits ?? mostBits);
  if (!isIP(first) || !Number.isInteger(prefixBits) || prefixBits < 0 || prefixBits > mostBits) return false;
  const addresses = new BlockList();
  addresses.addSubnet(first, prefixBits, familyOf(first));
  return addresses.check(address, familyOf(address));
}

/** @param entry Of `NO_PROXY`: `*`, an address, a range, or a domain. With a leading dot, only what is below it. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (isIP(host)) return isInRange(host, withoutBrackets(name));
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** The proxy that the environment names for a server, if any. */
export function proxyFor(server: string, environment: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string) => environment[name] || environment[name.toLowerCase()];
  const { protocol, hostname, port } = new URL(server);
  const isSecure = protocol === 'https:';
  const proxy = read(isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const exempt = [...LOOPBACK, ...(read('NO_PROXY')?.toLowerCase().split(',') ?? [])].map((entry) => entry.trim());
  const isExempt = (entry: string) => covers(entry, withoutBrackets(hostname), port || (isSecure ? '443' : '80'));
  if (!proxy || exempt.filter(Boolean).some(isExempt)) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
