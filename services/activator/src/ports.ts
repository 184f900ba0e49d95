import { messageOf } from '@tidegate/base';
import { type RevisionName, type Route, revisionId } from '@tidegate/protocol';
import { type Gate, type Listener, startListener } from '@tidegate/proxy';
import type { Log } from '@tidegate/runtime';

const RETRY_MS = 1000;

/** For each port: room for the most requests that a revision may hold, and as many again. */
export const MAX_CONNECTIONS = 200_000;

export interface RouteStatus extends RevisionName {
  route: string;
  port: number;
}

interface GatedRoute extends RouteStatus {
  gate: Gate;
}

interface Binding {
  served: GatedRoute;
  listener?: Listener;
  /** Why it does not listen yet. */
  problem?: string;
  retry?: NodeJS.Timeout;
}

const isSame = (one: GatedRoute, other: GatedRoute) =>
  one.gate === other.gate && one.route === other.route && one.port === other.port;

/** Keeps a listener on the port of every route. */
export class Ports {
  readonly #wantedByRevision = new Map<string, GatedRoute[]>();
  readonly #bindings = new Map<number, Binding>();
  /** Listeners of routes that have gone, whose last requests are still running. */
  readonly #leaving = new Set<Listener>();
  #draining = false;
  readonly #host: string;
  readonly #log: Log;

  constructor(host: string, log: Log) {
    this.#host = host;
    this.#log = log;
  }

  get listening(): RouteStatus[] {
    return [...this.#bindings.values()].flatMap(({ listener, served: { gate, ...status } }) =>
      listener ? [status] : [],
    );
  }

  /** Why some route is not served. */
  get problem(): string | undefined {
    const binding = [...this.#bindings.values()].find(({ listener }) => !listener);
    return binding && (binding.problem ?? `port ${binding.served.port} is not open yet`);
  }

  set({ namespace, name }: RevisionName, gate: Gate, routes: readonly Route[]): void {
    const wanted = routes
      .filter(({ activatorPort }) => activatorPort > 0 && activatorPort <= 65_535)
      .map((route) => ({ namespace, name, gate, route: route.name, port: route.activatorPort }));
    this.#replace(revisionId({ namespace, name }), wanted);
  }

  delete(revision: RevisionName): void {
    this.#replace(revisionId(revision), []);
  }

  startDraining(): void {
    this.#draining = true;
    for (const { listener } of this.#bindings.values()) listener?.setDraining(true);
  }

  async close(): Promise<void> {
    const bindings = [...this.#bindings.values()];
    this.#bindings.clear();
    this.#wantedByRevision.clear();
    for (const { retry } of bindings) clearTimeout(retry);
    await Promise.all([...bindings.map(({ listener }) => listener), ...this.#leaving].map((each) => each?.close()));
  }

  #replace(id: string, wanted: GatedRoute[]): void {
    const former = this.#wantedByRevision.get(id) ?? [];
    if (wanted.length > 0) this.#wantedByRevision.set(id, wanted);
    else this.#wantedByRevision.delete(id);

    for (const served of former) {
      const binding = this.#bindings.get(served.port);
      if (!binding || !isSame(binding.served, served) || wanted.some((kept) => isSame(kept, served))) continue;
      void this.#unbind(binding);
      // Records arrive one at a time, so a port's next owner may have been seen before its last one let go.
      const nextOwner = [...this.#wantedByRevision.values()].flat().find(({ port }) => port === served.port);
      if (nextOwner) this.#bind(nextOwner);
    }
    for (const served of wanted) {
      const holder = this.#bindings.get(served.port)?.served;
      if (!holder) this.#bind(served);
      else if (!isSame(holder, served) && !former.some((known) => isSame(known, served))) {
        this.#log.warn({ revision: id, port: served.port, holder: revisionId(holder) }, 'another route has this port');
      }
    }
  }

  #bind(served: GatedRoute): void {
    const binding = { served };
    this.#bindings.set(served.port, binding);
    void this.#open(binding);
  }

  async #open(binding: Binding): Promise<void> {
    const log = this.#log;
    const { gate, route, port } = binding.served;
    const revision = revisionId(binding.served);
    const isWanted = () => this.#bindings.get(port) === binding;
    try {
      const purpose = `route ${route} of ${revision}`;
      const address = { host: this.#host, port };
      const listener = await startListener({ gate, route, address, purpose, maxConnections: MAX_CONNECTIONS, log });
      if (!isWanted()) return await listener.close();
      listener.setDraining(this.#draining);
      binding.listener = listener;
      log.info({ revision, route, port }, 'serving a route');
    } catch (error) {
      if (!isWanted()) return;
      if (!binding.problem) log.error({ error: messageOf(error) }, 'cannot serve a route; will keep trying');
      binding.problem = messageOf(error);
      binding.retry = setTimeout(() => this.#open(binding), RETRY_MS);
    }
  }

  async #unbind({ served, listener, retry }: Binding): Promise<void> {
    this.#bindings.delete(served.port);
    clearTimeout(retry);
    if (!listener) return;
    this.#leaving.add(listener);
    listener.stopAccepting();
    listener.setDraining(true);
    await listener.whenIdle();
    await listener.close();
    this.#leaving.delete(listener);
  }
}
