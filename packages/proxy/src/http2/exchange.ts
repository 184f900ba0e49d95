import {
  type ClientHttp2Stream,
  constants,
  type Http2Stream,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import type { ClientConnection } from '../client-connection.ts';
import { Exchange } from '../exchange.ts';
import { GRPC_TIMEOUT, readGrpcTimeoutMs, whatIsLeft } from '../grpc-timeout.ts';
import {
  ERROR_HEADER,
  FORWARDED_FOR,
  isSafeMethod,
  PATIENCE_HEADER,
  PROOF_HEADER,
  PROXIED_HEADER,
  PROXIED_VALUE,
} from '../headers.ts';
import { isGrpcServerError, isStreamType } from '../outcome.ts';
import { SMALL_READ_BYTES } from '../read-buffer.ts';
import { type LocalReply, refusal, upstreamFailure } from '../refusal.ts';
import { isGrpc, respondLocally, setHeader, withRepeats } from './head.ts';
import type { PooledSession, SessionFailure, StreamWindow } from './sessions.ts';

const { NGHTTP2_CANCEL, NGHTTP2_FLAG_END_STREAM, NGHTTP2_INTERNAL_ERROR, NGHTTP2_REFUSED_STREAM } = constants;

/** More than flow control lets through to a peer that has not taken up the stream, so a refused one can be sent again. */
const KEPT_BYTES = 128 * 1024;
/** The objects of a stream on each side. */
const STREAM_BYTES = 7 * 1024;
/** Headers are held as they came, and by the session that sends them on. */
const HEAD_COPIES = 3;

/** The client's connection, which counts its open streams. */
type StreamOwner = ClientConnection & {
  window: StreamWindow;
  linger(stream: ServerHttp2Stream, bytes: number): void;
  finished(reply?: LocalReply): void;
};

const ignore = () => {};
const isGone = (stream: Http2Stream) => stream.closed || stream.destroyed;

/**
 * An HTTP/2 stream, forwarded as one. Both directions always wait for trailers, because Node otherwise ends a stream
 * cleanly before it resets it, and half a message would pass for a whole one.
 */
export class Http2Exchange extends Exchange {
  #outgoing: ClientHttp2Stream | undefined = undefined;
  /** What has been read of the body, for as long as the request could be sent again. */
  #kept: Buffer[] | undefined = [];
  #bodyBytes = 0;
  #readsBody = false;
  #bodyEnded: boolean;
  #requestTrailers: IncomingHttpHeaders | undefined = undefined;
  #reply: IncomingHttpHeaders | undefined = undefined;
  #replyTrailers: IncomingHttpHeaders | undefined = undefined;
  #replyEnded = false;
  #resetCode: number = NGHTTP2_INTERNAL_ERROR;
  readonly #connection: StreamOwner;
  readonly #stream: ServerHttp2Stream;
  readonly #headers: IncomingHttpHeaders;
  readonly #headBytes: number;
  readonly #grpcTimeout: string;
  /** What its client may send of the body before any is passed on. */
  readonly #dueBytes: number;

  constructor(connection: StreamOwner, stream: ServerHttp2Stream, headers: IncomingHttpHeaders, headBytes: number) {
    super(connection.listener.gate, connection.listener.route, headers[':path'] ?? '');
    this.#connection = connection;
    this.#stream = stream;
    this.#headers = headers;
    this.#headBytes = headBytes;
    this.#grpcTimeout = String(headers[GRPC_TIMEOUT] ?? '');
    this.timeLimitMs = readGrpcTimeoutMs(this.#grpcTimeout);
    this.#bodyEnded = stream.endAfterHeaders;
    // Most gRPC messages are small, and none says so in advance.
    const bodyBytes = this.#bodyEnded || isGrpc(headers) ? 0 : Number(headers['content-length'] ?? Infinity);
    this.#dueBytes = Math.min(bodyBytes, connection.window.bytes);
    this.proxied = headers[PROXIED_HEADER] === PROXIED_VALUE;
    this.patienceMs = this.proxied ? Number(headers[PATIENCE_HEADER]) || 0 : 0;
    const isBehindActivator = this.gate.isBehindActivator(this.proxied, headers[PROOF_HEADER]);
    this.isLatencyDue = !isBehindActivator;
    setHeader(headers, PROXIED_HEADER, this.gate.marksRequests ? PROXIED_VALUE : undefined);
    setHeader(headers, PATIENCE_HEADER, undefined);
    setHeader(headers, PROOF_HEADER, this.gate.marksRequests ? this.gate.proof : undefined);
    if (!this.gate.appendsForwardedFor(isBehindActivator)) return;
    const earlier = headers[FORWARDED_FOR];
    headers[FORWARDED_FOR] = earlier ? [earlier, connection.clientAddress].flat().join(', ') : connection.clientAddress;
  }

  get method(): string {
    return this.#headers[':method'] ?? '';
  }

  get protocol(): string {
    return 'HTTP/2';
  }

  get clientAddress(): string {
    return this.#connection.clientAddress;
  }

  get weightBytes(): number {
    const streams = this.stage === 'running' ? 2 : 1;
    return streams * STREAM_BYTES + HEAD_COPIES * this.#headBytes + Math.max(this.#dueBytes, this.backlogBytes);
  }

  get backlogBytes(): number {
    const [stream, outgoing] = [this.#stream, this.#outgoing];
    const atApp = outgoing ? outgoing.readableLength + outgoing.writableLength : 0;
    return stream.readableLength + stream.writableLength + atApp + (this.#kept ? this.#bodyBytes : 0);
  }

  header(name: string): string | undefined {
    return this.#headers[name]?.toString();
  }

  begin(): void {
    const stream = this.#stream;
    const headers = this.#headers;
    const cancel = () => this.cancel();
    stream.on('error', ignore).on('aborted', cancel).on('close', cancel);
    stream.on('trailers', (trailers, _, raw?: string[]) => {
      this.#requestTrailers = withRepeats(trailers, raw);
    });
    stream.on('end', () => {
      // Node also ends a stream that was reset.
      if (stream.rstCode || stream.destroyed || this.#bodyEnded) return;
      this.#bodyEnded = true;
      this.#outgoing?.end();
    });
    // A body of known length is on its way. On any other stream the app may be the first to speak.
    const bodyIsDue = Number(headers['content-length']) > 0 && !headers.expect;
    const admit = () => this.stage === 'receiving' && this.gate.admit(this, performance.now());
    if (isGone(stream)) this.cancel();
    else if (headers[':method'] === 'CONNECT') this.answer(refusal('not-implemented', 'CONNECT is not supported'));
    else if (bodyIsDue && this.gate.receive(this)) stream.once('readable', () => setImmediate(admit));
    else this.gate.admit(this, this.arrivedMs);
  }

  get awaitsClient(): boolean {
    if (this.stage === 'receiving') return true;
    return (
      !this.#bodyEnded && this.status === 0 && this.#outgoing?.writableNeedDrain === false && !isGrpc(this.#headers)
    );
  }

  get hasHiddenFailure(): boolean {
    const reply = this.#reply;
    if (!reply) return false;
    // A call that ends before its first message has its status among the headers.
    const grpcStatus = (this.#replyTrailers ?? reply)['grpc-status'];
    return grpcStatus === undefined ? this.#replyEnded && isGrpc(reply) : isGrpcServerError(String(grpcStatus));
  }

  get isStream(): boolean {
    const reply = this.#reply;
    return reply !== undefined && reply['content-length'] === undefined && isStreamType(reply['content-type'] ?? '');
  }

  send(): void {
    // A small body comes right behind its headers, and takes far less work to send whole than as a stream.
    if (this.#bodyEnded || this.#readsBody) this.#acquireSession();
    else setImmediate(() => this.#acquireSession());
  }

  protected override get isReplyWhole(): boolean {
    return this.#replyEnded;
  }

  protected get isReplyUnread(): boolean {
    return this.#stream.writableNeedDrain;
  }

  protected get canBeSeenThrough(): boolean {
    return this.#outgoing !== undefined && this.#bodyEnded && !this.isStream;
  }

  protected dropReply(): void {
    this.#outgoing?.resume();
  }

  protected override finish(reply?: LocalReply): void {
    super.finish(reply);
    this.#kept = undefined;
    this.#stream.resume();
    const isOpen = !this.#bodyEnded || this.#stream.writableLength > 0;
    if (isOpen) this.#connection.linger(this.#stream, STREAM_BYTES + HEAD_COPIES * this.#headBytes);
    this.#connection.finished(reply);
  }

  protected abandonUpstream(): void {
    const outgoing = this.#outgoing;
    this.#outgoing = undefined;
    this.upstream?.http2.withdraw(this.#onSession);
    outgoing?.resume().close(NGHTTP2_CANCEL);
  }

  protected writeLocalReply(reply: LocalReply): void {
    if (!isGone(this.#stream)) respondLocally(this.#stream, this.#headers, reply);
  }

  protected cutOff(): void {
    this.#stream.close(this.#resetCode);
  }

  #acquireSession(): void {
    if (this.stage !== 'done') this.upstream?.http2.acquire(this.#onSession);
  }

  readonly #onSession = (pooled: PooledSession | SessionFailure): void => {
    if (this.stage === 'done') return;
    if (pooled === 'refused') this.gate.deliveryFailed(this, 'unreachable');
    // The first time, it may only have been a peer on its way out.
    else if (pooled === 'mismatched' && this.closedAttempts === 0) this.gate.deliveryFailed(this, 'stale');
    else if (pooled === 'mismatched') this.answer(refusal('upstream-failed', 'the app does not speak HTTP/2 (h2c)'));
    else this.#open(pooled);
  };

  #open(pooled: PooledSession): void {
    const stream = this.#stream;
    const headers = this.#headers;
    const endStream = stream.endAfterHeaders;
    if (!this.#bodyEnded && !this.#readsBody) this.#takeBodyIfWhole();
    const waitForTrailers = !this.#bodyEnded || this.#requestTrailers !== undefined;
    const patienceMs = this.gate.marksRequests && this.#isWhollyKept ? this.gate.patienceFor(this) : 0;
    setHeader(headers, PATIENCE_HEADER, patienceMs > 0 ? String(patienceMs) : undefined);
    if (this.timeLimitMs < Infinity)
      headers[GRPC_TIMEOUT] = whatIsLeft(this.#grpcTimeout, performance.now() - this.arrivedMs);
    pooled.window.fit(this.gate.memory.isTight);
    let outgoing: ClientHttp2Stream;
    try {
      outgoing = pooled.session.request(headers, { endStream, waitForTrailers });
    } catch (error) {
      this.answer(refusal('bad-request', `the request cannot be forwarded (${(error as NodeJS.ErrnoException).code})`));
      return;
    }
    pooled.streams++;
    this.#outgoing = outgoing;
    outgoing.on('error', ignore);
    outgoing.on('headers', (interim) => this.#relay(outgoing, () => stream.additionalHeaders(interim)));
    outgoing.on('response', (reply, flags, raw?: string[]) =>
      this.#relay(outgoing, () => this.#onResponse(outgoing, withRepeats(reply, raw), flags)),
    );
    outgoing.on('close', () => {
      pooled.streamClosed(outgoing.id ?? 0, outgoing !== this.#outgoing);
      if (outgoing === this.#outgoing) this.#onUpstreamClosed(outgoing);
    });
    if (endStream) return;

    if (waitForTrailers) {
      const sendTrailers = () => outgoing.sendTrailers(this.#requestTrailers ?? {});
      outgoing.on('wantTrailers', () => this.#relay(outgoing, sendTrailers));
    }
    for (const chunk of this.#kept ?? []) outgoing.write(chunk);
    if (this.#bodyEnded) return void outgoing.end();
    this.#readBody();
  }

  #takeBodyIfWhole(): void {
    const stream = this.#stream;
    if (isGone(stream) || stream.state.remoteClose !== 1 || stream.readableLength > KEPT_BYTES) return;
    // With no size, later releases of Node give only the first chunk.
    const body: Buffer | null = stream.read(stream.readableLength);
    if (body) this.#kept = [body];
    this.#bodyBytes = body?.length ?? 0;
    this.#bodyEnded = true;
  }

  /** All of the body has arrived, and it is small enough to be kept. */
  get #isWhollyKept(): boolean {
    if (!this.#kept || this.#bodyEnded) return this.#kept !== undefined;
    return this.#stream.state.remoteClose === 1 && this.#bodyBytes + this.#stream.readableLength <= KEPT_BYTES;
  }

  #readBody(): void {
    const stream = this.#stream;
    stream.resume();
    if (this.#readsBody) return;
    this.#readsBody = true;
    stream.on('data', (chunk: Buffer) => {
      this.activeMs = performance.now();
      this.#bodyBytes += chunk.length;
      // One that the next hop may hand back has to stay whole.
      const isSparing = this.gate.memory.isTight && !this.#headers[PATIENCE_HEADER];
      if (this.#bodyBytes > (isSparing ? SMALL_READ_BYTES : KEPT_BYTES)) this.#kept = undefined;
      this.#kept?.push(chunk);
      const outgoing = this.#outgoing;
      if (outgoing && !isGone(outgoing) && !outgoing.write(chunk)) this.#holdBack(stream, outgoing);
    });
  }

  #holdBack(source: Http2Stream, target: Http2Stream): void {
    source.pause();
    target.once('drain', () => source.resume());
    this.gate.weigh(this);
  }

  /** Node throws on headers that it will not send, and on a stream that has just closed. */
  #relay(outgoing: ClientHttp2Stream, write: () => void): void {
    if (outgoing !== this.#outgoing) return;
    try {
      write();
    } catch (error) {
      if (isGone(this.#stream)) this.cancel();
      else if (!isGone(outgoing) || this.status === 0) this.answer(upstreamFailure(error as Error));
    }
  }

  #onResponse(outgoing: ClientHttp2Stream, reply: IncomingHttpHeaders, flags: number): void {
    const stream = this.#stream;
    if (this.#headers[PATIENCE_HEADER] && reply[ERROR_HEADER] === 'handed-back') {
      this.abandonUpstream();
      this.gate.deliveryFailed(this, 'handed-back');
      return;
    }
    if (this.isOrphan) {
      this.#reply = reply;
      if (this.isStream) this.giveUp();
      return;
    }
    const endStream = (flags & NGHTTP2_FLAG_END_STREAM) !== 0;
    setHeader(reply, 'proxy-authenticate', undefined);
    const options = { endStream, waitForTrailers: !endStream, sendDate: false };
    stream.respond(reply, options);
    this.status = Number(reply[':status']);
    this.activeMs = performance.now();
    this.#kept = undefined;
    this.#reply = reply;
    this.#replyEnded = stream.writableEnded;
    if (reply[ERROR_HEADER]) this.isLatencyDue = false;
    if (this.#replyEnded) {
      this.endWait(this.activeMs);
      outgoing.resume();
    } else {
      this.#forwardReplyBody(outgoing);
    }
  }

  #forwardReplyBody(outgoing: ClientHttp2Stream): void {
    const stream = this.#stream;
    outgoing.on('trailers', (parsed, _, raw?: string[]) => {
      this.#replyTrailers = withRepeats(parsed, raw);
    });
    outgoing.on('data', (chunk: Buffer) => {
      if (this.isOrphan) return;
      this.activeMs = performance.now();
      this.endWait(this.activeMs);
      if (outgoing === this.#outgoing && !isGone(stream) && !stream.write(chunk)) this.#holdBack(outgoing, stream);
    });
    outgoing.on('end', () => {
      if (outgoing !== this.#outgoing || outgoing.rstCode || outgoing.destroyed) return;
      this.#replyEnded = true;
      // The exchange lasts until the client has ended its side too, which may be much later.
      if (this.isLatencyDue) this.endWait(performance.now());
      stream.end();
    });
    stream.on('wantTrailers', () => {
      try {
        stream.sendTrailers(this.#replyTrailers ?? {});
      } catch {
        stream.close(NGHTTP2_INTERNAL_ERROR);
      }
    });
  }

  #onUpstreamClosed({ rstCode }: ClientHttp2Stream): void {
    this.#outgoing = undefined;
    if (this.isOrphan || (this.status !== 0 && this.#stream.writableEnded)) {
      this.finish();
    } else if (this.#kept && (rstCode === NGHTTP2_REFUSED_STREAM || isSafeMethod(this.method))) {
      // A refused stream, such as one that crossed a GOAWAY, is known not to have run.
      this.#stream.pause();
      this.gate.deliveryFailed(this, 'stale');
    } else {
      // A lost connection reads as CANCEL, which would tell the client that it had given up itself.
      if (rstCode && rstCode !== NGHTTP2_CANCEL && rstCode !== NGHTTP2_REFUSED_STREAM) this.#resetCode = rstCode;
      this.answer(refusal('upstream-failed', `the app reset the stream (HTTP/2 code ${rstCode})`));
    }
  }
}
