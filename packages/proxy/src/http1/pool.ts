import { type Address, formatAddress } from '@tidegate/runtime';
import type { Dial } from '../dial.ts';
import { MAX_HEADER_BYTES } from '../headers.ts';
import { adjustParser, Client } from '../internals.ts';
import { DirectSocket } from './direct-socket.ts';

/** These two bound the sockets that a burst leaves behind. */
const MAX_IDLE_CONNECTIONS = 512;
const IDLE_MS = 30_000;
/** Where the app says how long it keeps a connection, we close it this much sooner. */
const CLOSE_AHEAD_MS = 500;

/**
 * An app may close an idle connection just as a request goes out, and nobody can then tell whether it ran.
 * So a request that must not run twice takes a connection only if it was in use a moment ago.
 */
export const SURELY_OPEN_MS = 50;

/** What takes one attempt at a request to the upstream. */
export interface Carrier {
  /** It had carried another request before this one. */
  readonly wasUsed: boolean;
  /** What it has read or been given, and not passed on. */
  readonly bufferedBytes: number;
  /** The request is about to be written. */
  begin(): void;
  /** For a part of the reply that is about to be written: the callback for when that is done, if it wants one. */
  lend(chunk: Buffer, isMemoryTight: boolean): (() => void) | undefined;
  /** The reply is whole. */
  release(nowMs: number): void;
  destroy(): void;
}

/** One connection at a time, which undici makes again whenever it is needed. */
export class PooledConnection implements Carrier {
  readonly client: Client;
  idleSinceMs = 0;
  /** Written to the present socket. */
  #requests = 0;
  #socket: DirectSocket | undefined;
  readonly #pool: ConnectionPool;

  constructor(pool: ConnectionPool, origin: URL, dial: Dial) {
    this.#pool = pool;
    this.client = new Client(origin, {
      // The gate keeps the deadlines.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      keepAliveTimeoutThreshold: CLOSE_AHEAD_MS,
      maxHeaderSize: MAX_HEADER_BYTES,
      connect: (_, done) => {
        this.#requests = 0;
        const socket = new DirectSocket();
        this.#socket = socket;
        dial(socket, (error) => (error ? done(error, null) : done(null, socket)));
      },
    });
  }

  get wasUsed(): boolean {
    return this.#requests > 1;
  }

  get bufferedBytes(): number {
    return this.#socket?.readableLength ?? 0;
  }

  begin(): void {
    if (this.#requests++ === 0 && this.#socket) adjustParser(this.#socket);
  }

  lend(chunk: Buffer, isMemoryTight: boolean): (() => void) | undefined {
    return this.#socket?.lend(chunk, isMemoryTight);
  }

  release(nowMs: number): void {
    this.#pool.putBack(this, nowMs);
  }

  destroy(): void {
    this.client.destroy(null, () => {});
    // undici would let an attempt to connect run on.
    if (this.#socket?.connecting) this.#socket.destroy(new Error('no longer wanted'));
  }
}

/** A stack of idle connections. undici's own pool searches all of its connections for each request. */
export class ConnectionPool {
  readonly #idle: PooledConnection[] = [];
  readonly #origin: URL;
  readonly #dial: Dial;
  #closed = false;

  constructor(address: Address, dial: Dial) {
    this.#dial = dial;
    // It only supplies the Host of an HTTP/1.0 request that has none.
    const origin = `http://${formatAddress(address)}`;
    this.#origin = new URL(URL.canParse(origin) ? origin : 'http://localhost');
  }

  get host(): string {
    return this.#origin.host;
  }

  take(mayRunTwice: boolean): PooledConnection {
    const connection = this.#idle.pop();
    if (connection && (mayRunTwice || performance.now() - connection.idleSinceMs < SURELY_OPEN_MS)) return connection;
    connection?.destroy();
    return new PooledConnection(this, this.#origin, this.#dial);
  }

  putBack(connection: PooledConnection, nowMs: number): void {
    connection.idleSinceMs = nowMs;
    if (this.#closed || this.#idle.length >= MAX_IDLE_CONNECTIONS) connection.client.close(() => {});
    else this.#idle.push(connection);
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#idle.splice(0)) connection.client.close(() => {});
  }
}
