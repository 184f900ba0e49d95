import { InputError, quote, type ValueType } from '@tidegate/base';
import type { QueueServer, Reading, Source, SourceContext } from './source.ts';
import { sources } from './sources/index.ts';

const SCHEMES = [...sources.keys()].join(', ');

interface Located {
  url: URL;
  source: Source;
  /** `SCHEME://HOST:PORT`, with the port spelled out and no credentials. */
  origin: string;
}

function locate(uri: string): Located | undefined {
  const url = URL.canParse(uri) ? new URL(uri) : undefined;
  const source = url?.hostname ? sources.get(url.protocol.slice(0, -1)) : undefined;
  if (!url || !source) return undefined;
  return { url, source, origin: `${url.protocol}//${url.hostname.toLowerCase()}:${url.port || source.defaultPort}` };
}

export const allowedServer: ValueType<string> = {
  placeholder: 'SCHEME://HOST:PORT',
  expected: `SCHEME://HOST:PORT with no path, where the scheme is one of ${SCHEMES}`,
  secret: true,
  read: (text) => (/^\/?$/.test(locate(text)?.url.pathname ?? 'none') ? text : undefined),
};

/** The server of a queue's URI, as `--allow` takes it. */
export function serverOf(queueUri: string): string {
  const origin = locate(queueUri)?.origin;
  if (!origin) throw new InputError(`${quote(queueUri)} is not a queue's URI; the schemes are ${SCHEMES}`);
  return origin;
}

/**
 * The only way from a workload's `queue-uri` to a connection. The address and the credentials come from
 * the operator's entry; the workload's URI only picks the entry and gives the path.
 */
export class AllowedServers {
  readonly #allowed = new Map<string, Located>();
  readonly #opened = new Map<string, Promise<QueueServer>>();
  readonly #context: SourceContext;

  constructor(allow: readonly string[], context: SourceContext) {
    this.#context = context;
    for (const located of allow.map(locate)) if (located) this.#allowed.set(located.origin, located);
  }

  async reader(queueUri: string): Promise<() => Promise<Reading>> {
    const origin = serverOf(queueUri);
    const allowed = this.#allowed.get(origin);
    if (!allowed) throw new Error(`${origin} is not allowed; the queue watcher needs --allow ${origin}`);
    let server = this.#opened.get(origin);
    if (!server) {
      const url = new URL(allowed.url);
      url.port ||= String(allowed.source.defaultPort);
      server = allowed.source.load().then(({ open }) => open(url, this.#context));
      this.#opened.set(origin, server);
    }
    return (await server).reader(new URL(queueUri).pathname.slice(1));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#opened.values()].map(async (server) => (await server).close()));
  }
}
