import type { ServerHttp2Session, ServerHttp2Stream } from 'node:http2';

/**
 * Ends a client's session without Node's `close`, until it is idle. A closed session that reads a request before it has
 * sent its GOAWAY uses freed memory, and the process crashes some time later (nodejs/node#64113).
 */
export class GracefulEnd {
  readonly #session: ServerHttp2Session;
  readonly #isIdle: () => boolean;
  readonly #close: () => void;
  /** The last stream that the GOAWAY lets go on. */
  #lastStreamId: number | undefined;

  constructor(session: ServerHttp2Session, isIdle: () => boolean) {
    this.#session = session;
    this.#isIdle = isIdle;
    this.#close = session.close.bind(session);
    // Node answers a client's own GOAWAY by calling `close`, straight after this event.
    session.on('goaway', () => {
      session.close = () => {
        session.close = this.#close;
        this.begin();
      };
    });
  }

  /** Sends GOAWAY. Streams that have begun go on. */
  begin(): void {
    if (this.#lastStreamId !== undefined || this.#session.destroyed) return;
    this.#lastStreamId = this.#session.state.lastProcStreamID ?? 0;
    this.#session.goaway();
    this.closeIfIdle();
  }

  /** The GOAWAY tells the client that this stream did not run, and ends it. */
  refuses({ id = 0 }: ServerHttp2Stream): boolean {
    return id > (this.#lastStreamId ?? Infinity);
  }

  closeIfIdle(): void {
    // Node sends its frames before it runs immediates.
    if (this.#lastStreamId !== undefined) setImmediate(() => this.#isIdle() && this.#close());
  }
}
