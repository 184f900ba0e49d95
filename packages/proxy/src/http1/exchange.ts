import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Dispatcher } from 'undici';
import { Exchange } from '../exchange.ts';
import { GRPC_TIMEOUT, readGrpcTimeoutMs, whatIsLeft } from '../grpc-timeout.ts';
import { isSafeMethod, PATIENCE_HEADER, PROOF_HEADER, PROXIED_HEADER, PROXIED_VALUE } from '../headers.ts';
import { UNASKED_CONTINUE } from '../internals.ts';
import { isStreamType } from '../outcome.ts';
import { type LocalReply, refusal, upstreamFailure } from '../refusal.ts';
import type { Http1Connection } from './connection.ts';
import { headersOfLocal, pairsOf, ReplyHead, RequestHead, rawHead } from './head.ts';
import type { Carrier } from './pool.ts';
import { type ReplyFlow, Upload, type UploadHandler } from './upload.ts';

/** A body up to this size is read before the request takes a slot, and kept so that it can be sent again. */
const KEPT_BODY_BYTES = 16 * 1024;

/** Up to this size a whole reply is written as text, which Node joins to the headers. */
const TEXT_REPLY_BYTES = 1024;

/** The objects of one request, and of its connection to the upstream. */
const EXCHANGE_BYTES = 4 * 1024;
const CARRIER_BYTES = 10 * 1024;
/** Headers are held as they came, and written out again in one piece. */
const HEAD_COPIES = 2;
/** Node keeps a connection's last request until that has been read to its end, which is worth doing for a large one. */
const LARGE_HEAD_BYTES = 2048;

/** An HTTP/1.1 request. It is its own undici handler. */
export class Http1Exchange extends Exchange implements Dispatcher.DispatchHandler, UploadHandler {
  readonly method: string;
  readonly #head: RequestHead;
  /** Its client sends no body until the app has asked for it. */
  readonly #expectsContinue: boolean;
  #keptBody: Buffer | null = null;
  /** The body is too large to keep, or its size is unknown. */
  #streamsBody: boolean;
  /** Set while an attempt is under way. Whatever is said at any other time is about an abandoned one. */
  protected carrier: Carrier | undefined = undefined;
  #attempt: 'unsent' | 'sent' | 'answered' | 'handed-back' = 'unsent';
  #offersReturn = false;
  #replyBytes = -1;
  #unwrittenBytes = -1;
  #replyType = '';
  #pausedFlow: ReplyFlow | undefined = undefined;

  constructor(
    protected readonly connection: Http1Connection,
    protected readonly request: IncomingMessage,
    protected readonly response: ServerResponse,
  ) {
    super(connection.listener.gate, connection.listener.route, request.url as string);
    this.method = request.method as string;
    this.#head = new RequestHead(request.rawHeaders, connection.clientAddress, this.gate);
    this.#expectsContinue = this.#head.expectsContinue && this.#head.bodyBytes !== 0 && request.httpVersionMinor > 0;
    this.#streamsBody = this.#expectsContinue;
    this.timeLimitMs = readGrpcTimeoutMs(this.#head.grpcTimeout);
    this.proxied = this.#head.proxied;
    this.isLatencyDue = !this.#head.isBehindActivator;
    this.patienceMs = this.proxied ? this.#head.patienceMs : 0;
    response.sendDate = false;
  }

  get protocol(): string {
    return `HTTP/${this.request.httpVersion}`;
  }

  get clientAddress(): string {
    return this.connection.clientAddress;
  }

  get weightBytes(): number {
    const { bytes, bodyBytes } = this.#head;
    const keptBytes = bodyBytes > 0 && bodyBytes <= KEPT_BODY_BYTES ? bodyBytes : 0;
    const carrierBytes = this.stage === 'running' ? CARRIER_BYTES : 0;
    return EXCHANGE_BYTES + HEAD_COPIES * (bytes + this.target.length) + keptBytes + carrierBytes + this.backlogBytes;
  }

  get backlogBytes(): number {
    return this.request.readableLength + (this.carrier?.bufferedBytes ?? 0);
  }

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  get hasTurn(): boolean {
    return this.response.socket !== null;
  }

  onTurn(listener: () => void): void {
    this.response.once('socket', listener);
  }

  begin(): void {
    const { bodyBytes, transferEncoding, hosts } = this.#head;
    if (this.method === 'CONNECT') this.answer(refusal('not-implemented', 'CONNECT is not supported'));
    else if (this.target === '*' && this.method === 'OPTIONS') this.answer({ status: 200, body: '' });
    else if (hosts > 1) this.answer(refusal('bad-request', 'duplicate host header'));
    else if (bodyBytes < 0 && transferEncoding !== 'chunked') {
      this.answer(refusal('not-implemented', 'the only Transfer-Encoding that is supported is chunked'));
    } else if (bodyBytes === 0 || this.#expectsContinue) this.gate.admit(this, this.arrivedMs);
    else this.#receiveBody();
  }

  get awaitsClient(): boolean {
    if (this.stage === 'receiving') return true;
    return this.carrier instanceof Upload && this.status === 0 && this.carrier.awaitsClient;
  }

  get hasHiddenFailure(): boolean {
    return false;
  }

  get isStream(): boolean {
    return this.isTunnel || (this.#replyBytes < 0 && isStreamType(this.#replyType));
  }

  send(): void {
    const { upstream, method, target: path } = this;
    if (!upstream) return;
    const headers = this.#headersToSend();
    this.#attempt = 'unsent';
    if (this.#streamsBody) {
      const host = this.#head.hosts === 0 ? upstream.http1.host : undefined;
      const upload = new Upload(this.request, this.connection, this);
      this.carrier = upload;
      upload.send(upstream.uploads, { method, path, headers, host, expectsContinue: this.#expectsContinue });
      return;
    }
    const pooled = upstream.http1.take(this.#mayRunTwice && this.closedAttempts === 0);
    this.carrier = pooled;
    const options = {
      method,
      path,
      headers,
      body: this.#keptBody,
      upgrade: this.upgrade,
      blocking: false,
      // Only TLS uses it, but without one undici works it out from Host for each request.
      servername: 'unused',
    };
    pooled.client.dispatch(options, this);
  }

  onRequestStart(): void {
    if (!this.carrier) return;
    this.#attempt = 'sent';
    this.carrier.begin();
  }

  onBodyMoved(): void {
    this.activeMs = performance.now();
    this.gate.weigh(this);
  }

  onResponseStart(flow: ReplyFlow, status: number, parsed: IncomingHttpHeaders, statusText = ''): void {
    if (!this.carrier || status === UNASKED_CONTINUE) return;
    const { response } = this;
    const speaksHttp11 = this.request.httpVersionMinor > 0;
    const hasBody = status >= 200 && status !== 204 && status !== 304 && this.method !== 'HEAD';
    const head = new ReplyHead(flow.rawHeaders as Buffer[], parsed, speaksHttp11 && hasBody);
    // They are views of the whole read, which a long reply would otherwise keep until its end.
    flow.rawHeaders = null;
    this.activeMs = performance.now();
    if (this.#offersReturn && head.errorCode === 'handed-back') {
      this.#attempt = 'handed-back';
      return;
    }
    this.#attempt = 'answered';
    // A carrier hands what a handler throws to onResponseError.
    if (status < 100) throw new RangeError('not a status');
    if (this.isOrphan) {
      if (head.bodyBytes < 0 && isStreamType(head.contentType)) this.giveUp();
      return;
    }
    if (status === 100) {
      if (this.#expectsContinue) response.writeContinue();
      return;
    }
    if (status < 200) {
      if (speaksHttp11) response.socket?.write(rawHead(status, statusText, head.headers));
      return;
    }
    this.#writeHead(status, statusText, head.headers);
    this.status = status;
    if (head.errorCode) this.isLatencyDue = false;
    this.#replyBytes = this.#unwrittenBytes = hasBody ? head.bodyBytes : 0;
    this.#replyType = head.contentType;
    // A stream's first event may be far off. An empty write sends the headers, along with whatever else this turn brings.
    if (this.#replyBytes < 0 || this.#replyBytes > TEXT_REPLY_BYTES) response.write('', 'latin1');
  }

  onResponseData(flow: ReplyFlow, chunk: Buffer): void {
    const { carrier, response } = this;
    if (!carrier || this.#attempt === 'handed-back') return;
    if (chunk.length === this.#replyBytes && chunk.length <= TEXT_REPLY_BYTES && !this.isOrphan) {
      // One plain write. Giving the text to `end` would add an empty chunk, and take the slower way for several.
      response.cork();
      response.write(chunk.toString('latin1'), 'latin1');
      response.uncork();
      // The reply's end follows at once, and ends the wait with its own reading of the clock.
      return;
    }
    // For an orphan the timeout runs on, or an endless reply would keep the slot for ever.
    if (this.isOrphan) return;
    this.activeMs = performance.now();
    if (chunk.length > 0) this.endWait(this.activeMs);
    this.#unwrittenBytes -= chunk.length;
    const hasRoom = response.write(chunk, carrier.lend(chunk, this.gate.memory.isTight));
    if (hasRoom || flow.paused || this.#unwrittenBytes === 0) return;
    this.#pausedFlow = flow;
    flow.pause();
    this.connection.weigh();
    response.once('drain', () => {
      this.activeMs = performance.now();
      this.connection.weigh();
      if (this.carrier) flow.resume();
    });
  }

  onResponseEnd({ rawTrailers }: ReplyFlow): void {
    const { carrier, response } = this;
    if (!carrier) return;
    this.carrier = undefined;
    carrier.release(this.activeMs);
    if (this.#attempt === 'handed-back') {
      this.gate.deliveryFailed(this, 'handed-back');
      return;
    }
    if (Array.isArray(rawTrailers) && rawTrailers.length > 0) response.addTrailers(pairsOf(rawTrailers));
    if (!this.isOrphan) response.end();
    this.finish();
  }

  onResponseError(_: unknown, error: NodeJS.ErrnoException): void {
    const { carrier } = this;
    const attempt = this.#attempt;
    if (!carrier) return;
    this.abandonUpstream();
    if (this.isOrphan) {
      this.finish();
    } else if (this.status !== 0 && this.#replyBytes === 0) {
      // undici takes the Content-Length of a 304 for a missing body.
      this.response.end();
      this.finish();
    } else if (error.code === 'UND_ERR_INVALID_ARG' || (attempt === 'unsent' && error instanceof TypeError)) {
      this.answer(refusal('bad-request', error.message));
    } else if (attempt === 'unsent') {
      this.gate.deliveryFailed(this, 'unreachable');
    } else if (attempt === 'handed-back') {
      this.gate.deliveryFailed(this, 'handed-back');
    } else if (attempt === 'sent' && this.#mayRunTwice && isClosedConnection(error)) {
      this.gate.deliveryFailed(this, carrier.wasUsed ? 'stale' : 'dropped');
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

  protected get canBeSeenThrough(): boolean {
    return this.carrier !== undefined && this.#attempt !== 'unsent' && this.#isRequestSent && !this.isStream;
  }

  protected dropReply(): void {
    if (this.#pausedFlow?.paused) this.#pausedFlow.resume();
  }

  protected override finish(reply?: LocalReply): void {
    super.finish(reply);
    if (this.#head.bodyBytes !== 0 && !this.request.readableEnded)
      this.connection.discard(this.request, this.#head.bytes);
    else if (this.#head.bytes > LARGE_HEAD_BYTES) this.request.resume();
    this.connection.finished(this, this.response.shouldKeepAlive, reply ? performance.now() : this.activeMs);
  }

  protected abandonUpstream(): void {
    const { carrier } = this;
    this.carrier = undefined;
    carrier?.destroy();
  }

  protected writeLocalReply(reply: LocalReply): void {
    const { status, body, code } = reply;
    if (code === 'client-timeout' || code === 'shutting-down' || code === 'memory-full')
      this.response.shouldKeepAlive = false;
    // Node keeps the text of a status line that it refused.
    this.response.statusMessage = '';
    this.#writeHead(status, undefined, headersOfLocal(reply));
    this.response.end(body);
  }

  protected cutOff(_: LocalReply): void {
    this.connection.socket.destroy();
  }

  get #mayRunTwice(): boolean {
    return !this.#streamsBody && isSafeMethod(this.method);
  }

  get #isRequestSent(): boolean {
    return !this.#streamsBody || this.request.readableEnded;
  }

  #headersToSend(): string[] {
    const { gate } = this;
    const { headers, grpcTimeout } = this.#head;
    const timeoutAt = this.timeLimitMs < Infinity ? this.#head.indexOfValue(GRPC_TIMEOUT) : 0;
    if (timeoutAt > 0) headers[timeoutAt] = whatIsLeft(grpcTimeout, performance.now() - this.arrivedMs);
    if (!gate.marksRequests) return headers;
    const patienceMs = this.#streamsBody ? 0 : gate.patienceFor(this);
    this.#offersReturn = patienceMs > 0;
    const marked = [...headers, PROXIED_HEADER, PROXIED_VALUE];
    if (gate.proof) marked.push(PROOF_HEADER, gate.proof);
    if (this.#offersReturn) marked.push(PATIENCE_HEADER, String(patienceMs));
    return marked;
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
      this.connection.holdBody(request);
      admit();
    };
    request.on('data', started).on('end', started);
  }
}

const isClosedConnection = ({ code }: NodeJS.ErrnoException) =>
  code === 'UND_ERR_SOCKET' || code === 'ECONNRESET' || code === 'EPIPE';
