import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough } from 'node:stream';
import type { Dispatcher } from 'undici';
import { Exchange } from '../exchange.ts';
import { ERROR_HEADER, isSafeMethod, PATIENCE_HEADER, PROXIED_HEADER, PROXIED_VALUE } from '../headers.ts';
import { isStreamType } from '../outcome.ts';
import { type LocalReply, refusal, upstreamFailure } from '../refusal.ts';
import type { Http1Connection } from './connection.ts';
import { interimReply, pairsOf, ReplyHead, RequestHead } from './head.ts';
import type { PooledConnection } from './pool.ts';

/** A body up to this size is read before the request takes a slot, and kept so that it can be sent again. */
const KEPT_BODY_BYTES = 16 * 1024;

/** Up to this size a whole reply is written as text, which Node joins to the headers. */
const TEXT_REPLY_BYTES = 1024;

type Controller = Dispatcher.DispatchController;

/** An HTTP/1.1 request. It is its own undici handler. */
export class Http1Exchange extends Exchange implements Dispatcher.DispatchHandler {
  readonly #head: RequestHead;
  readonly #method: string;
  #keptBody: Buffer | null = null;
  /** The body is too large to keep, or its size is unknown. */
  #streamsBody = false;
  #upload: PassThrough | null = null;
  /** Set while an attempt is under way. Whatever undici says at any other time is about an abandoned one. */
  protected pooled: PooledConnection | undefined = undefined;
  #attempt: 'unsent' | 'sent' | 'answered' | 'handed-back' = 'unsent';
  #offersReturn = false;
  #replyBytes = -1;
  #replyType = '';

  constructor(
    protected readonly connection: Http1Connection,
    protected readonly request: IncomingMessage,
    protected readonly response: ServerResponse,
  ) {
    super(connection.listener.gate, connection.listener.route, request.url as string);
    this.#method = request.method as string;
    this.#head = new RequestHead(request.rawHeaders, connection.clientAddress);
    this.proxied = this.#head.proxied;
    this.patienceMs = this.proxied ? this.#head.patienceMs : 0;
    response.sendDate = false;
  }

  begin(): void {
    const { bodyBytes, transferEncoding, expectsContinue } = this.#head;
    if (this.#method === 'CONNECT') this.answer(refusal('not-implemented', 'CONNECT is not supported'));
    else if (this.target === '*' && this.#method === 'OPTIONS') this.answer({ status: 200, body: '' });
    else if (bodyBytes === 0) this.gate.admit(this, this.arrivedMs);
    else if (bodyBytes < 0 && transferEncoding !== 'chunked') {
      this.answer(refusal('not-implemented', 'the only Transfer-Encoding that is supported is chunked'));
    } else {
      if (expectsContinue && this.request.httpVersionMinor > 0) this.response.writeContinue();
      this.#receiveBody();
    }
  }

  get awaitsClient(): boolean {
    if (this.stage === 'receiving') return true;
    return this.#upload !== null && this.status === 0 && !this.request.complete && !this.#upload.writableNeedDrain;
  }

  get hasHiddenFailure(): boolean {
    return false;
  }

  get isStream(): boolean {
    return this.isTunnel || (this.#replyBytes < 0 && isStreamType(this.#replyType));
  }

  send(): void {
    if (!this.upstream) return;
    const { gate } = this;
    let { headers } = this.#head;
    if (gate.marksRequests) {
      const patienceMs = this.#streamsBody ? 0 : gate.patienceFor(this);
      this.#offersReturn = patienceMs > 0;
      headers = [...headers, PROXIED_HEADER, PROXIED_VALUE];
      if (this.#offersReturn) headers.push(PATIENCE_HEADER, String(patienceMs));
    }
    // undici destroys the stream that it is given, and the client's must outlive a failed attempt.
    if (this.#streamsBody) this.#upload = new PassThrough().on('error', () => {});
    this.#attempt = 'unsent';
    this.pooled = this.upstream.http1.take(this.#mayRunTwice && this.closedAttempts === 0);
    const options = {
      method: this.#method,
      path: this.target,
      headers,
      body: this.#upload ?? this.#keptBody,
      upgrade: this.upgrade,
      blocking: false,
      // Only TLS uses it, but without one undici works it out from Host for each request.
      servername: 'unused',
    };
    this.pooled.client.dispatch(options, this);
  }

  onRequestStart(): void {
    if (!this.pooled) return;
    this.#attempt = 'sent';
    this.pooled.requests++;
    if (!this.#upload) return;
    this.request.pipe(this.#upload);
    this.request.on('data', () => {
      this.activeMs = performance.now();
    });
  }

  onResponseStart({ rawHeaders }: Controller, status: number, parsed: IncomingHttpHeaders, statusText = ''): void {
    if (!this.pooled) return;
    const { response } = this;
    const speaksHttp11 = this.request.httpVersionMinor > 0;
    const hasBody = status >= 200 && status !== 204 && status !== 304 && this.#method !== 'HEAD';
    const head = new ReplyHead(rawHeaders as Buffer[], parsed, speaksHttp11 && hasBody);
    this.activeMs = performance.now();
    if (this.#offersReturn && head.errorCode === 'handed-back') {
      this.#attempt = 'handed-back';
      return;
    }
    this.#attempt = 'answered';
    // undici hands what a handler throws to onResponseError.
    if (status < 100) throw new RangeError('not a status');
    if (status < 200) {
      if (speaksHttp11) response.socket?.write(interimReply(status, statusText, head.headers));
      return;
    }
    this.#writeHead(status, statusText, head.headers);
    this.status = status;
    this.#replyBytes = hasBody ? head.bodyBytes : 0;
    this.#replyType = head.contentType;
    // A stream's first event may be far off. An empty write sends the headers, along with whatever else this turn brings.
    if (this.#replyBytes < 0 || this.#replyBytes > TEXT_REPLY_BYTES) response.write('', 'latin1');
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    if (!this.pooled || this.#attempt === 'handed-back') return;
    const { response } = this;
    if (chunk.length === this.#replyBytes && chunk.length <= TEXT_REPLY_BYTES) {
      // One plain write. Giving the text to `end` would add an empty chunk, and take the slower way for several.
      response.cork();
      response.write(chunk.toString('latin1'), 'latin1');
      response.uncork();
      return;
    }
    this.activeMs = performance.now();
    if (response.write(chunk) || controller.paused) return;
    controller.pause();
    response.once('drain', () => {
      this.activeMs = performance.now();
      if (this.pooled) controller.resume();
    });
  }

  onResponseEnd({ rawTrailers }: Controller): void {
    const { pooled, response } = this;
    if (!pooled) return;
    this.pooled = undefined;
    this.upstream?.http1.putBack(pooled, this.activeMs);
    if (this.#attempt === 'handed-back') {
      this.gate.deliveryFailed(this, 'handed-back');
      return;
    }
    if (Array.isArray(rawTrailers) && rawTrailers.length > 0) response.addTrailers(pairsOf(rawTrailers));
    response.end();
    this.finish();
  }

  onResponseError(_: unknown, error: NodeJS.ErrnoException): void {
    const { pooled } = this;
    const attempt = this.#attempt;
    if (!pooled) return;
    this.abandonUpstream();
    if (this.status !== 0 && this.#replyBytes === 0) {
      // undici takes the Content-Length of a 304 for a missing body.
      this.response.end();
      this.finish();
    } else if (error.code === 'UND_ERR_INVALID_ARG') {
      this.answer(refusal('bad-request', error.message));
    } else if (attempt === 'unsent') {
      this.gate.deliveryFailed(this, 'unreachable');
    } else if (attempt === 'handed-back') {
      this.gate.deliveryFailed(this, 'handed-back');
    } else if (attempt === 'sent' && this.#mayRunTwice && isClosedConnection(error)) {
      this.gate.deliveryFailed(this, pooled.requests > 1 ? 'stale' : 'dropped');
    } else {
      this.answer(upstreamFailure(error));
    }
  }

  /** The protocol that the client asks to switch to. */
  protected get upgrade(): string | null {
    return null;
  }

  protected get isReplyUnread(): boolean {
    return this.response.writableNeedDrain;
  }

  protected override finish(reply?: LocalReply): void {
    super.finish(reply);
    if (this.#head.bodyBytes !== 0 && !this.request.readableEnded) this.connection.discard(this.request);
    this.connection.finished(this, this.response.shouldKeepAlive, reply ? performance.now() : this.activeMs);
  }

  protected abandonUpstream(): void {
    const { pooled } = this;
    this.pooled = undefined;
    pooled?.destroy();
  }

  protected writeLocalReply({ status, body, code }: LocalReply): void {
    const headers = ['Content-Type', 'text/plain; charset=utf-8', 'Content-Length', String(Buffer.byteLength(body))];
    if (code) headers.push(ERROR_HEADER, code);
    if (code === 'queue-full') headers.push('Retry-After', '1');
    if (code === 'client-timeout' || code === 'shutting-down') this.response.shouldKeepAlive = false;
    // Node keeps the text of a status line that it refused.
    this.response.statusMessage = '';
    this.#writeHead(status, undefined, headers);
    this.response.end(body);
  }

  protected cutOff(): void {
    this.connection.socket.destroy();
  }

  get #mayRunTwice(): boolean {
    return !this.#streamsBody && isSafeMethod(this.#method);
  }

  #writeHead(status: number, statusText: string | undefined, headers: string[]): void {
    if (this.connection.shouldClose(this.activeMs)) this.response.shouldKeepAlive = false;
    this.response.writeHead(status, statusText, headers);
  }

  /** Waits for all of a small body, or the start of any other, so that a client that stalls holds no slot. */
  #receiveBody(): void {
    const { request, gate } = this;
    const { bodyBytes } = this.#head;
    const admit = () => {
      if (this.stage === 'done') return;
      this.activeMs = performance.now();
      gate.admit(this, this.activeMs);
    };
    const mayWait = gate.receive(this);
    if (mayWait && bodyBytes > 0 && bodyBytes <= KEPT_BODY_BYTES) {
      const chunks: Buffer[] = [];
      request.on('data', (chunk) => chunks.push(chunk));
      request.on('end', () => {
        this.#keptBody = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
        admit();
      });
      return;
    }
    this.#streamsBody = true;
    if (!mayWait) {
      admit();
      return;
    }
    const started = (chunk?: Buffer) => {
      request.off('data', started).off('end', started);
      if (this.stage === 'done') return;
      if (chunk) request.pause().unshift(chunk);
      else this.#streamsBody = false;
      admit();
    };
    request.on('data', started).on('end', started);
  }
}

const isClosedConnection = ({ code }: NodeJS.ErrnoException) =>
  code === 'UND_ERR_SOCKET' || code === 'ECONNRESET' || code === 'EPIPE';
