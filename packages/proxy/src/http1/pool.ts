import type { Socket } from 'node:net';
import { type Address, formatAddress } from '@tidegate/runtime';
import type { Dial } from '../dial.ts';
import { MAX_HEADER_BYTES } from '../headers.ts';
import { Client } from '../internals.ts';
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
const SURELY_OPEN_MS = 50;

/** One connection at a time, which undici makes again whenever it is needed. */
export class PooledConnection {
  readonly client: Client;
  /** Requests written to the present socket. */
  requests = 0;
  idleSinceMs = 0;
  #socket: Socket | undefined;

  constructor(origin: URL, dial: Dial) {
    this.client = new Client(origin, {
      // The gate keeps the deadlines.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      keepAliveTimeoutThreshold: CLOSE_AHEAD_MS,
      maxHeaderSize: MAX_HEADER_BYTES,
      connect: (_, done) => {
        this.requests = 0;
        const socket = new DirectSocket();
        this.#socket = socket;
        dial(socket, (error) => (error ? done(error, null) : done(null, socket)));
      },
    });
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

  take(mayRunTwice: boolean): PooledConnection {
    const connection = this.#idle.pop();
    if (connection && (mayRunTwice || performance.now() - connection.idleSinceMs < SURELY_OPEN_MS)) return connection;
    connection?.destroy();
    return new PooledConnection(this.#origin, this.#dial);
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
