import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { messageOf } from '@tidegate/base';
import { backoffMs, type Log, pause } from '@tidegate/runtime';
import { Events, type NatsConnection } from 'nats';
import type { Connection } from '../types.ts';
import { checkSettings, dial } from './dial.ts';
import type { NatsSettings } from './settings.ts';

const RECONNECT = { firstMs: 100, mostMs: 1000 };
const WARN_EVERY = 60;
const CONNECT_PATIENCE_MS = 10_000;
const FLUSH_PATIENCE_MS = 1000;

export interface LinkOptions {
  /** Shown in the server's list of connections. */
  name: string;
  log: Log;
}

/** One unbroken connection. Subscriptions and consumers belong to it, and end with it. */
export interface Session {
  nats: NatsConnection;
  ended: AbortSignal;
}

/** An `AbortController` that any number of watches may listen to. */
function sharedController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/** Waits for `work`, but no longer than `limitMs`, and ignores its failure. */
async function briefly(work: Promise<unknown>, limitMs: number): Promise<void> {
  const done = new AbortController();
  await Promise.race([work.catch(() => {}), pause(limitMs, done.signal)]);
  done.abort();
}

/**
 * Keeps a session with one of the servers, for ever. The client library's own reconnection is off:
 * it buffers stale reports, and hides from a watch that the server has forgotten it.
 */
export class Link implements Connection {
  session: Session | undefined;
  readonly log: Log;
  readonly #closing = sharedController();
  readonly #starters = new Set<(session: Session) => void>();
  /** Called after each round of attempts, and on closing. */
  readonly #waiters = new Set<() => void>();
  #failure = 'cannot connect to NATS: no answer yet';
  readonly #options: LinkOptions & { pingIntervalMs: number };

  constructor(
    readonly settings: NatsSettings,
    options: LinkOptions & { pingIntervalMs: number },
  ) {
    this.#options = options;
    checkSettings(settings);
    this.log = options.log;
    void this.#stayConnected();
  }

  get connected(): boolean {
    return this.session !== undefined && !this.session.nats.isClosed();
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** Calls `start` for the present session, if any, and for every later one. */
  onSession(start: (session: Session) => void): void {
    this.#starters.add(start);
    if (this.session && this.connected) start(this.session);
  }

  /** The session, however long it takes; `undefined` once `signal` aborts or the link is closed. */
  async nextSession(signal: AbortSignal): Promise<Session | undefined> {
    while (!signal.aborted && !this.closed.aborted) {
      if (this.connected) return this.session;
      await this.#nextRound(signal);
    }
    return undefined;
  }

  /** The session, or the reason why the next round of attempts gave none. */
  async requireSession(timeoutMs = CONNECT_PATIENCE_MS): Promise<Session> {
    if (!this.connected && !this.closed.aborted) await this.#nextRound(AbortSignal.timeout(timeoutMs));
    if (this.session && this.connected) return this.session;
    throw new Error(this.closed.aborted ? 'the connection to NATS is closed' : this.#failure);
  }

  async whenConnected(timeoutMs?: number): Promise<void> {
    await this.requireSession(timeoutMs);
  }

  async close(): Promise<void> {
    const nats = this.session?.nats;
    this.#closing.abort();
    this.#endRound();
    if (!nats) return;
    await briefly(nats.flush(), FLUSH_PATIENCE_MS);
    await briefly(nats.close(), FLUSH_PATIENCE_MS);
  }

  #nextRound(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        this.#waiters.delete(finish);
        signal.removeEventListener('abort', finish);
        resolve();
      };
      this.#waiters.add(finish);
      signal.addEventListener('abort', finish);
    });
  }

  #endRound(): void {
    for (const finish of [...this.#waiters]) finish();
  }

  async #stayConnected(): Promise<void> {
    let failures = 0;
    while (!this.closed.aborted) {
      const nats = await this.#dialAny();
      if (nats && this.closed.aborted) return nats.close();
      if (nats) {
        if (failures > 0) this.log.info({ server: nats.getServer() }, 'connected to NATS');
        await this.#serve(nats);
        failures = 0;
      } else {
        // Not on the first failure: a short command is told the cause, and says it itself.
        if (failures % WARN_EVERY === 1 && !this.closed.aborted) this.log.warn(`${this.#failure}; still trying`);
        this.#endRound();
      }
      await pause(backoffMs(++failures, RECONNECT), this.closed);
    }
  }

  /** Starts at a random server, so that clients spread over a cluster. */
  async #dialAny(): Promise<NatsConnection | undefined> {
    const urls = this.settings.nats;
    const first = randomInt(urls.length);
    for (const url of [...urls.slice(first), ...urls.slice(0, first)]) {
      if (this.closed.aborted) break;
      try {
        return await dial(url, this.settings, {
          name: `tidegate-${this.#options.name}`,
          pingInterval: this.#options.pingIntervalMs,
        });
      } catch (error) {
        this.#failure = messageOf(error);
      }
    }
    return undefined;
  }

  async #serve(nats: NatsConnection): Promise<void> {
    const ending = sharedController();
    const session = { nats, ended: ending.signal };
    this.session = session;
    void this.#logRefusals(nats);
    for (const start of this.#starters) start(session);
    this.#endRound();

    const error = await nats.closed();
    this.session = undefined;
    this.#failure = 'lost the connection to NATS';
    ending.abort();
    if (!this.closed.aborted) this.log.warn(error ? { error: messageOf(error) } : {}, this.#failure);
  }

  /** A refused publish is otherwise silent. One line a session is enough to find the cause. */
  async #logRefusals(nats: NatsConnection): Promise<void> {
    for await (const { type, permissionContext } of nats.status()) {
      if (type !== Events.Error || !permissionContext) continue;
      return this.log.error(permissionContext, "NATS refused an operation; check this user's permissions");
    }
  }
}
