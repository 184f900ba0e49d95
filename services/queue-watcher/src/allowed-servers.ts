import { InputError } from '@tidegate/base';
import { type Policy, queriesOf, queuesOf } from '@tidegate/core/policy';
import type { Entry } from './entry.ts';
import { type Located, locate } from './read-entry.ts';
import type { LoadSource, Reading, Server, SourceContext } from './source.ts';

/** The server of a queue's URI, as `--allow` takes it. */
export const serverOf = (queueUri: string): string => locate(queueUri).origin;

/** A base path is part of a server's name, since it may be all that tells one tenant from another. */
const nameOf = ({ origin, basePath }: Entry): string => origin + basePath;

/** `allow`, and an entry for each further server that the policy names. */
export function allowingServersOf(policy: Policy, allow: readonly string[] = []): string[] {
  const named = new Set([
    ...queuesOf(policy).map((queue) => serverOf(queue.policy.queueUri as string)),
    ...queriesOf(policy).map((query) => nameOf(locate(query.policy.queryServer as string))),
  ]);
  for (const entry of allow) named.delete(nameOf(locate(entry)));
  return [...allow, ...named];
}

/**
 * The only way from a workload's policy to a connection. The address, the base path and the credentials come from the
 * operator's entry; the workload only picks the entry, and names a queue or gives a query.
 */
export class AllowedServers {
  readonly #entries = new Map<string, Located>();
  readonly #queueServers = new Map<Entry, Promise<Server<Reading>>>();
  readonly #queryServers = new Map<Entry, Promise<Server<number>>>();
  readonly #context: SourceContext;

  constructor(allow: readonly string[], context: SourceContext) {
    this.#context = context;
    for (const entry of allow.map(locate)) this.#entries.set(nameOf(entry), entry);
  }

  async queueReader(queueUri: string): Promise<() => Promise<Reading>> {
    const entry = this.#entry(serverOf(queueUri));
    const server = await this.#open(this.#queueServers, entry, entry.scheme.load);
    // Not `URL.pathname`, which would take a queue named `..` for a step up.
    return server.reader(queueUri.split('/').slice(3).join('/'));
  }

  async queryReader(queryServer: string, query: string): Promise<() => Promise<number>> {
    const entry = this.#entry(nameOf(locate(queryServer)));
    const server = await this.#open(this.#queryServers, entry, () => import('./sources/prometheus.ts'));
    return server.reader(query);
  }

  #entry(name: string): Located {
    const entry = this.#entries.get(name);
    if (!entry) throw new InputError(`${name} is not allowed; the queue watcher needs --allow ${name}`);
    return entry;
  }

  #open<Result>(opened: Map<Entry, Promise<Server<Result>>>, entry: Entry, load: LoadSource<Result>) {
    const server = opened.get(entry) ?? load().then(({ open }) => open(entry, this.#context));
    opened.set(entry, server);
    return server;
  }

  async close(): Promise<void> {
    const servers = [...this.#queueServers.values(), ...this.#queryServers.values()];
    await Promise.allSettled(servers.map(async (server) => (await server).close()));
  }
}
