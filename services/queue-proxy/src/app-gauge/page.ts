// Where the app's metrics are, and one reading of them.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { LookupFunction } from 'node:net';
import { formatDuration, messageOf, quote, readValue } from '@tidegate/base';
import { type Address, address, formatAddress } from '@tidegate/runtime';
import { MetricSum } from './metric-sum.ts';

const MOST_MEBIBYTES = 4;
const HEADERS = {
  // Asked for OpenMetrics, some releases of Python's client turn the colon of vllm:… into an underscore.
  accept: 'text/plain;version=0.0.4,*/*;q=0.1',
  'accept-encoding': 'identity',
  'user-agent': 'tidegate-queue-proxy',
};

export interface Page extends Address {
  path: string;
}

export interface ProxiedPort {
  listen: Address;
  upstream: Address;
}

/** The path is never parsed as a URL, in which `/\host` would name another host. */
export function locatePage(ports: readonly ProxiedPort[], url = '/metrics'): Page {
  const [, authority, path = ''] = /^(?:http:\/\/([^/]+))?(.*)$/.exec(url) ?? [];
  if (!authority) return { ...(ports[0] as ProxiedPort).upstream, path };
  const named = readValue(address, authority, '--app-metrics-url');
  // Through the sidecar's own port, each reading would take a slot and count as load.
  return { ...(ports.find(({ listen }) => listen.port === named.port)?.upstream ?? named), path };
}

/** `localhost` is the pod itself, whatever a resolver would say. */
const bothLoopbacks: LookupFunction = (_host, _options, done) =>
  done(null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);

function checkStatus({ statusCode = 0, headers: { location } }: IncomingMessage): void {
  if (statusCode === 200) return;
  if (statusCode < 300 || statusCode >= 400 || !location) {
    throw new Error(`answers ${statusCode}; set app-metrics-url to a page of metrics that needs no credentials`);
  }
  const path = quote(location.replace(/^https?:\/\/[^/]*/, ''));
  throw new Error(`redirects to ${path}, and no redirect is followed; set app-metrics-url to the page itself`);
}

async function sumOf(metric: string, response: IncomingMessage): Promise<number> {
  const sum = new MetricSum(metric);
  let bytes = 0;
  // Names and numbers are ASCII, and no byte of another character in UTF-8 looks like ASCII.
  for await (const piece of response.setEncoding('latin1')) {
    bytes += piece.length;
    if (bytes > MOST_MEBIBYTES * 2 ** 20) {
      throw new Error(`is larger than ${MOST_MEBIBYTES} MiB; set app-metrics-url to a page with fewer series`);
    }
    sum.add(piece);
    // One read of the socket can bring many pieces, and requests should not wait for them all.
    await new Promise(setImmediate);
  }
  return sum.total();
}

function describeFailure(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  return code ? `cannot be fetched (${code}); the app must serve it there over HTTP/1.1` : messageOf(error);
}

/** @throws Error with the cause and the fix, whose `cause` is the first error. */
export async function readPage(page: Page, metric: string, timeoutMs: number, signal?: AbortSignal): Promise<number> {
  const resolving = page.host === 'localhost' && { lookup: bothLoopbacks, autoSelectFamily: true };
  // A connection that was kept open would occupy a server that takes one at a time.
  const request = get({ ...page, ...resolving, headers: HEADERS, agent: false, signal }).on('error', () => {});
  let isLate = false;
  const deadline = setTimeout(() => {
    isLate = true;
    request.destroy();
  }, timeoutMs);
  try {
    const [response] = await once(request, 'response');
    checkStatus(response);
    const sum = await sumOf(metric, response);
    // A reply with no length ends with its connection, so one that was cut off looks whole.
    if (isLate) throw new Error('cut off');
    return sum;
  } catch (cause) {
    const late = `takes more than ${formatDuration(timeoutMs)}; the app must answer it even while busy`;
    // The query is left out, since it may hold a secret.
    const where = `${formatAddress(page)}${page.path.replace(/\?.*/, '').slice(0, 100)}`;
    throw new Error(`the page at ${where} ${isLate ? late : describeFailure(cause)}`, { cause });
  } finally {
    clearTimeout(deadline);
    request.destroy();
  }
}
