import { performServerHandshake, type ServerHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import { ClientConnection, type ListenerState } from '../client-connection.ts';
import { MAX_HEADER_BYTES } from '../headers.ts';
import { Http2Exchange } from './exchange.ts';
import { withRepeats } from './head.ts';
import { CONNECTION_WINDOW_BYTES, SESSION_OPTIONS } from './sessions.ts';

/** High, because a client queues whatever exceeds it, where nobody can count it. */
const MAX_STREAMS = 10_000;

export class Http2Connection extends ClientConnection {
  readonly #session: ServerHttp2Session;
  #exchanges = 0;
  #wasUsed = false;

  constructor(socket: Socket, listener: ListenerState) {
    super(socket, listener);
    socket.allowHalfOpen = false;
    const session = performServerHandshake(socket, {
      ...SESSION_OPTIONS,
      settings: { maxConcurrentStreams: MAX_STREAMS, maxHeaderListSize: MAX_HEADER_BYTES },
    });
    this.#session = session;
    session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
    // Each stream hears of a failure by itself.
    session.on('error', () => {});
    session.on('stream', (stream, headers, _, raw?: string[]) => {
      this.#exchanges++;
      this.#wasUsed = true;
      new Http2Exchange(this, stream, withRepeats(headers, raw)).begin();
    });
  }

  get isIdle(): boolean {
    return this.#exchanges === 0;
  }

  finished(): void {
    if (--this.#exchanges === 0) this.idleSinceMs = performance.now();
  }

  override checkDeadlines(nowMs: number): void {
    super.checkDeadlines(nowMs);
    // A client that is sent away before its first request could come back for ever and never be served.
    if (this.#wasUsed && this.shouldClose(nowMs)) this.end();
  }

  /** Sends GOAWAY. Streams that have begun go on. */
  end(): void {
    this.#session.close();
  }

  protected expire(): void {
    this.#session.destroy();
  }
}
