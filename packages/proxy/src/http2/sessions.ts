import { type ClientHttp2Session, connect, type Http2Session } from 'node:http2';
import { Socket } from 'node:net';
import type { Dial } from '../dial.ts';
import { MAX_HEADER_BYTES } from '../headers.ts';
import { SMALL_READ_BYTES } from '../read-buffer.ts';
import { bindWithoutAccessors, letStreamsDieYoung } from './young-streams.ts';

bindWithoutAccessors();

/** A connection is closed once it has been unused for between one and two of these. */
const IDLE_MS = 60_000;
/** Lets many streams of one connection move at once. Each still has its own window. */
export const CONNECTION_WINDOW_BYTES = 4 * 1024 * 1024;

/** The protocol's own default, and what a stream gets instead while memory is tight. It cannot be set for one stream. */
export const WINDOW_BYTES = { usual: 65_535, tight: SMALL_READ_BYTES };

/** How much the peer may send on each stream of a connection, ahead of what has been passed on. */
export class StreamWindow {
  constructor(
    readonly session: Http2Session,
    public bytes = WINDOW_BYTES.usual,
  ) {}

  fit(isMemoryTight: boolean): void {
    const { session } = this;
    const bytes = isMemoryTight ? WINDOW_BYTES.tight : WINDOW_BYTES.usual;
    if (bytes === this.bytes || session.pendingSettingsAck || session.closed || session.destroyed) return;
    this.bytes = bytes;
    session.settings({ initialWindowSize: bytes });
  }
}

/** The gate bounds the requests. Node's own bounds, 10 MB and 128 headers, would reset streams of honest clients. */
export const SESSION_OPTIONS = {
  maxSessionMemory: 1024,
  maxHeaderListPairs: 2048,
  maxSendHeaderBlockLength: 2 * MAX_HEADER_BYTES,
};

/**
 * A server built on nghttp2, as every sidecar is, takes 1,000 resets in a burst for an attack, and ends the connection
 * with all of its streams. Many clients share one here, so these two together stay below that.
 */
const MAX_STREAMS = 500;
const MAX_CANCELLED = 400;
/** Half of all that a connection has. Node would keep one that has run out, and fail every later stream on it. */
const LAST_STREAM_ID = 2 ** 30;

export class PooledSession {
  streams = 0;
  maxStreams = 0;
  /** It takes no more streams, and closes with its last. */
  retired = false;
  #cancelled = 0;
  #wasUsed = false;

  readonly window: StreamWindow;

  constructor(readonly session: ClientHttp2Session) {
    this.window = new StreamWindow(session);
  }

  /** Since the last call. */
  closeIfUnused(): void {
    if (!this.#wasUsed && this.streams === 0) this.session.destroy();
    this.#wasUsed = false;
  }

  streamClosed(id: number, wasCancelled: boolean): void {
    this.#wasUsed = true;
    if (id > LAST_STREAM_ID || (wasCancelled && ++this.#cancelled >= MAX_CANCELLED)) this.retired = true;
    if (--this.streams === 0 && this.retired) this.session.close();
  }
}

/** `refused`: no connection was made. `mismatched`: what answered does not speak HTTP/2. */
export type SessionFailure = 'refused' | 'mismatched';

type Waiter = (outcome: PooledSession | SessionFailure) => void;

/** As few connections as the limits on streams allow. */
export class SessionPool {
  readonly #open = new Set<PooledSession>();
  readonly #waiters = new Set<Waiter>();
  #connecting = false;
  #closed = false;
  readonly #dial: Dial;

  constructor(dial: Dial) {
    this.#dial = dial;
  }

  /** Calls back, at once where it can, with a connection that has room for one more stream. */
  acquire(waiter: Waiter): void {
    for (const pooled of this.#open) {
      const { session } = pooled;
      if (pooled.streams >= pooled.maxStreams || pooled.retired || session.closed || session.destroyed) continue;
      waiter(pooled);
      return;
    }
    this.#waiters.add(waiter);
    if (!this.#connecting) this.#connect();
  }

  withdraw(waiter: Waiter): void {
    this.#waiters.delete(waiter);
  }

  close(): void {
    this.#closed = true;
    for (const { session } of this.#open) session.close();
  }

  #connect(): void {
    this.#connecting = true;
    const socket = new Socket();
    this.#dial(socket, (error) => {
      if (error) return this.#settle('refused');
      const session = connect('http://upstream', {
        ...SESSION_OPTIONS,
        settings: { enablePush: false },
        createConnection: () => socket,
      });
      letStreamsDieYoung(session);
      const pooled = new PooledSession(session);
      // Each stream hears of a failure by itself.
      session.on('error', () => {});
      // The session's own timeout would be set anew a dozen times for each stream.
      const idleCheck = setInterval(() => pooled.closeIfUnused(), IDLE_MS).unref();
      session.on('close', () => {
        clearInterval(idleCheck);
        if (!this.#open.delete(pooled)) this.#settle('mismatched');
      });
      session.on('remoteSettings', ({ maxConcurrentStreams = Infinity }) => {
        pooled.maxStreams = Math.min(MAX_STREAMS, Math.max(1, maxConcurrentStreams));
        if (this.#open.has(pooled) || session.destroyed) return;
        session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
        this.#open.add(pooled);
        this.#settle();
        if (this.#closed) setImmediate(() => session.close());
      });
    });
  }

  #settle(failure?: SessionFailure): void {
    const waiters = [...this.#waiters];
    this.#waiters.clear();
    this.#connecting = false;
    for (const waiter of waiters) failure ? waiter(failure) : this.acquire(waiter);
  }
}
