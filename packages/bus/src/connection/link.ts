import { randomInt } from 'node:crypto';
import { EventEmitter, once, setMaxListeners } from 'node:events';
import { messageOf } from '@tidegate/base';
import { backoffMs, type Log, pause } from '@tidegate/runtime';
import { deadline, Events, type NatsConnection } from 'nats';
import { checkSettings, dial } from './dial.ts';
import type { NatsSettings } from './settings.ts';

const RECONNECT = { firstMs: 100, mostMs: 1000 };
const WARN_EVERY = 60;
const CONNECT_PATIENCE_MS = 10_000;
const FLUSH_PATIENCE_MS = 1000;
/** Two unanswered pings end a session, so a hung server is noticed within three of these. */
const PING_INTERVAL_MS = 2000;

/** A connection that is made in the background and remade for ever. */
export interface Connection {
  readonly connected: boolean;
  /** For short commands: rejects with the cause, such as a refused port or a bad password, rather than waiting on. */
  whenConnected(timeoutMs?: number): Promise<void>;
  /** Flushes what was published, briefly, and stops every watch. */
  close(): Promise<void>;
}

export interface LinkOptions {
  /** Shown in the server's list of connections. */
  name: string;
  log: Log;
}

/** One unbroken connection. Subscriptions and consumers belong to it, and end with it. */
export interface Session {
  nats: NatsConnection;
  ended: AbortSignal;
  log: Log;
}

/**
 * Keeps a session with one of the servers, for ever. The library's own reconnection is off, because it
 * would send stale reports and fenced writes late. See "reconnects" in library-limits.test.ts.
 */
export class Link implements Connection {
  readonly log: Log;
  readonly #closing = new AbortController();
  /** `session` for each new one; `round` after each round of attempts, and on closing. */
  readonly #events = new EventEmitter<{ session: [Session]; round: [] }>();
  #session: Session | undefined;
  #failure = 'cannot connect to NATS: no answer yet';
  readonly #dial: (url: string) => Promise<NatsConnection>;

  /** @throws InputError where a file that the settings name cannot be read. */
  constructor(
    readonly settings: NatsSettings,
    { name, log }: LinkOptions,
    pingIntervalMs = PING_INTERVAL_MS,
  ) {
    checkSettings(settings);
    this.log = log;
    this.#dial = (url) => dial(url, settings, { name: `tidegate-${name}`, pingInterval: pingIntervalMs });
    // Any number of watches may wait on these.
    setMaxListeners(0, this.#events, this.closed);
    void this.#stayConnected();
  }

  /** `undefined` while NATS is away. */
  get session(): Session | undefined {
    return this.#session?.nats.isClosed() ? undefined : this.#session;
  }

  get connected(): boolean {
    return this.session !== undefined;
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** Calls `start` for the present session, if any, and for every later one. */
  onSession(start: (session: Session) => void): void {
    this.#events.on('session', start);
    if (this.session) start(this.session);
  }

  /** The session, however long it takes; `undefined` once `signal` aborts or the link is closed. */
  async nextSession(signal: AbortSignal): Promise<Session | undefined> {
    while (!signal.aborted && !this.closed.aborted) {
      if (this.session) return this.session;
      await this.#nextRound(signal);
    }
    return undefined;
  }

  /** The session, or the reason why the next round of attempts gave none. */
  async requireSession(timeoutMs = CONNECT_PATIENCE_MS): Promise<Session> {
    if (!this.session && !this.closed.aborted) await this.#nextRound(AbortSignal.timeout(timeoutMs));
    if (this.session) return this.session;
    throw new Error(this.closed.aborted ? 'the connection to NATS is closed' : this.#failure);
  }

  async whenConnected(timeoutMs?: number): Promise<void> {
    await this.requireSession(timeoutMs);
  }

  async close(): Promise<void> {
    const nats = this.session?.nats;
    this.#closing.abort();
    this.#events.emit('round');
    if (!nats) return;
    await deadline(nats.flush(), FLUSH_PATIENCE_MS).catch(() => {});
    await deadline(nats.close(), FLUSH_PATIENCE_MS).catch(() => {});
  }

  async #nextRound(signal: AbortSignal): Promise<void> {
    await once(this.#events, 'round', { signal }).catch(() => {});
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
        this.#events.emit('round');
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
        return await this.#dial(url);
      } catch (error) {
        this.#failure = messageOf(error);
      }
    }
    return undefined;
  }

  async #serve(nats: NatsConnection): Promise<void> {
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    this.#session = { nats, ended: ending.signal, log: this.log };
    void this.#logRefusals(nats);
    this.#events.emit('session', this.#session);
    this.#events.emit('round');

    const error = await nats.closed();
    this.#session = undefined;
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
