import { performServerHandshake, type ServerHttp2Session, type ServerHttp2Stream } from 'node:http2';
import { ClientConnection, type ListenerState } from '../client-connection.ts';
import type { ClientSocket } from '../client-socket.ts';
import { MAX_HEADER_BYTES } from '../headers.ts';
import type { LocalReply } from '../refusal.ts';
import { Http2Exchange } from './exchange.ts';
import { GracefulEnd } from './graceful-end.ts';
import { bytesOf, withRepeats } from './head.ts';
import { CONNECTION_WINDOW_BYTES, SESSION_OPTIONS, StreamWindow, WINDOW_BYTES } from './sessions.ts';
import { letStreamsDieYoung } from './young-streams.ts';

/** High, because a client queues whatever exceeds it, where nobody can count it. */
const MAX_STREAMS = 10_000;
/** A session with its tables. */
const SESSION_BYTES = 40 * 1024;
/** With an error, so that the client cannot take part of a reply for the whole. */
const CUT_OFF = new Error('the memory budget is overdrawn');

export class Http2Connection extends ClientConnection {
  readonly window: StreamWindow;
  readonly #session: ServerHttp2Session;
  readonly #gracefulEnd: GracefulEnd;
  #exchanges = 0;
  #wasUsed = false;
  readonly #lingering = new Set<ServerHttp2Stream>();
  #lingeringBytes = 0;

  constructor(socket: ClientSocket, listener: ListenerState, first: Buffer) {
    super(socket, listener);
    socket.allowHalfOpen = false;
    socket.unshift(first);
    const { memory } = listener.gate;
    const initialWindowSize = memory.isTight ? WINDOW_BYTES.tight : WINDOW_BYTES.usual;
    const session = performServerHandshake(socket, {
      ...SESSION_OPTIONS,
      settings: { maxConcurrentStreams: MAX_STREAMS, maxHeaderListSize: MAX_HEADER_BYTES, initialWindowSize },
    });
    letStreamsDieYoung(session);
    this.#session = session;
    this.#gracefulEnd = new GracefulEnd(session, () => this.isIdle && this.#lingering.size === 0);
    this.window = new StreamWindow(session, initialWindowSize);
    this.weigh();
    session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
    // Each stream hears of a failure by itself.
    session.on('error', () => {});
    session.on('stream', (stream, headers, _, raw?: string[]) => {
      if (this.#gracefulEnd.refuses(stream)) return void stream.on('error', () => {});
      this.#exchanges++;
      this.#wasUsed = true;
      this.window.fit(memory.isTight);
      new Http2Exchange(this, stream, withRepeats(headers, raw), bytesOf(raw)).begin();
    });
  }

  get isIdle(): boolean {
    return this.#exchanges === 0;
  }

  finished(reply?: LocalReply): void {
    if (--this.#exchanges === 0) this.idleSinceMs = performance.now();
    // The connection is itself a large part of what the refused request costs.
    if (reply?.code === 'memory-full' && this.isIdle) this.end();
    this.#gracefulEnd.closeIfIdle();
  }

  /** Charges for a stream whose exchange is over, until its client has taken the reply and ended its own side. */
  linger(stream: ServerHttp2Stream, ownBytes: number): void {
    if (stream.destroyed) return;
    const bytes = ownBytes + stream.writableLength;
    this.#lingering.add(stream);
    this.#lingeringBytes += bytes;
    this.weigh();
    stream.on('close', () => {
      this.#lingering.delete(stream);
      this.#lingeringBytes -= bytes;
      this.weigh();
      this.#gracefulEnd.closeIfIdle();
    });
  }

  override checkDeadlines(nowMs: number): void {
    super.checkDeadlines(nowMs);
    const { memory } = this.listener.gate;
    this.window.fit(memory.isTight);
    if (memory.isOverdrawn) for (const stream of this.#lingering) stream.destroy(CUT_OFF);
    // A client that is sent away before its first request could come back for ever and never be served.
    if (this.#wasUsed && this.shouldClose(nowMs)) this.end();
  }

  end(): void {
    this.#gracefulEnd.begin();
  }

  protected get weightBytes(): number {
    return SESSION_BYTES + this.#lingeringBytes;
  }

  protected expire(): void {
    this.#session.destroy();
    // A session that has been closed waits for its peer to close too.
    this.socket.destroy();
  }
}
