// Requests whose body streams go out through Node's client, because undici sends neither `Expect` nor trailers.
import { type ClientRequest, type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { MAX_HEADER_BYTES } from '../headers.ts';
import type { Http1Connection } from './connection.ts';
import { pairsOf } from './head.ts';
import type { Carrier } from './pool.ts';
import type { UploadAgent } from './upload-agent.ts';

/** The part of undici's controller that a handler needs. */
export interface ReplyFlow {
  rawHeaders?: unknown;
  readonly rawTrailers?: unknown;
  readonly paused: boolean;
  pause(): void;
  resume(): void;
}

/** A handler of undici's, which also hears of the body's progress. */
export interface UploadHandler {
  onRequestStart(): void;
  onBodyMoved(): void;
  onResponseStart(flow: ReplyFlow, status: number, parsed: IncomingHttpHeaders, statusText?: string): void;
  onResponseData(flow: ReplyFlow, chunk: Buffer): void;
  onResponseEnd(flow: ReplyFlow): void;
  onResponseError(flow: ReplyFlow, error: Error): void;
}

interface UploadHead {
  method: string;
  path: string;
  headers: string[];
  /** For a request that came without one. */
  host: string | undefined;
  expectsContinue: boolean;
}

/** One attempt. The body is left untouched until there is a connection, so a request that found none can go elsewhere. */
export class Upload implements Carrier, ReplyFlow {
  readonly wasUsed = false;
  rawHeaders: string[] = [];
  rawTrailers: string[] = [];
  #outgoing: ClientRequest | undefined;
  #reply: IncomingMessage | undefined;
  #isBodyDue = false;
  readonly #body: IncomingMessage;
  readonly #connection: Http1Connection;
  readonly #handler: UploadHandler;

  constructor(body: IncomingMessage, connection: Http1Connection, handler: UploadHandler) {
    this.#body = body;
    this.#connection = connection;
    this.#handler = handler;
  }

  get awaitsClient(): boolean {
    return this.#isBodyDue && !this.#body.complete && this.#outgoing?.writableNeedDrain === false;
  }

  get bufferedBytes(): number {
    return (
      (this.#outgoing?.writableLength ?? 0) +
      (this.#reply?.readableLength ?? 0) +
      (this.#outgoing?.socket?.readableLength ?? 0)
    );
  }

  get paused(): boolean {
    return this.#reply?.isPaused() ?? false;
  }

  send(agent: UploadAgent, { method, path, headers: given, host, expectsContinue }: UploadHead): void {
    const headers = [...(host ? ['Host', host] : []), ...given];
    if (this.#body.headers['content-length'] === undefined) headers.push('Transfer-Encoding', 'chunked');
    if (expectsContinue) headers.push('Expect', '100-continue');
    this.#tell(() => {
      const outgoing = request({ agent, method, path, headers, maxHeaderSize: MAX_HEADER_BYTES });
      this.#outgoing = outgoing;
      outgoing.maxHeadersCount = 0;
      outgoing.on('error', (error) => this.#fail(error));
      outgoing.on('close', () => this.#reply ?? this.#fail(new Error('the connection was closed')));
      outgoing.on('information', (interim) => this.#startReply(interim));
      outgoing.on('response', (reply) => this.#readReply(reply));
      outgoing.on('socket', () => {
        this.#isBodyDue = !expectsContinue;
        if (this.#outgoing) this.#handler.onRequestStart();
      });
    });
  }

  begin(): void {
    const [body, outgoing] = [this.#body, this.#outgoing as ClientRequest];
    const end = () => {
      this.#connection.readBody(body);
      outgoing.addTrailers(pairsOf(body.rawTrailers));
      outgoing.end();
    };
    body.on('data', (chunk: Buffer) => {
      this.#isBodyDue = true;
      if (!outgoing.write(chunk)) this.#connection.holdBody(body);
      this.#handler.onBodyMoved();
    });
    if (body.readableEnded) this.#tell(end);
    else body.on('end', () => this.#tell(end));
    outgoing.on('drain', () => {
      this.#connection.readBody(body);
      this.#handler.onBodyMoved();
    });
    body.resume();
    this.#connection.readBody(body);
  }

  lend(): undefined {
    return undefined;
  }

  pause(): void {
    this.#reply?.pause();
  }

  resume(): void {
    this.#reply?.resume();
  }

  release(): void {
    // A connection on which a request broke off is of no use to the next.
    if (this.#outgoing?.writableFinished) this.#outgoing = undefined;
    else this.destroy();
  }

  destroy(): void {
    this.#outgoing?.destroy();
    this.#outgoing = undefined;
  }

  #startReply({
    statusCode = 0,
    statusMessage,
    rawHeaders,
  }: Pick<IncomingMessage, 'statusCode' | 'statusMessage' | 'rawHeaders'>): void {
    this.#isBodyDue ||= statusCode === 100;
    this.rawHeaders = rawHeaders;
    this.#tellIfLive(() => this.#handler.onResponseStart(this, statusCode, {}, statusMessage));
  }

  #readReply(reply: IncomingMessage): void {
    this.#reply = reply;
    reply.on('error', (error) => this.#fail(error));
    reply.on('data', (chunk: Buffer) => this.#tellIfLive(() => this.#handler.onResponseData(this, chunk)));
    reply.on('end', () => {
      this.rawTrailers = reply.rawTrailers;
      this.#tellIfLive(() => this.#handler.onResponseEnd(this));
    });
    this.#startReply(reply);
  }

  /** A reply that has come whole is passed on, whatever becomes of its connection. */
  #fail(error: Error): void {
    if (this.#outgoing && !this.#reply?.complete) this.#handler.onResponseError(this, error);
  }

  #tellIfLive(tell: () => void): void {
    if (this.#outgoing) this.#tell(tell);
  }

  /** Node throws on what it will not send. */
  #tell(tell: () => void): void {
    try {
      tell();
    } catch (error) {
      this.#handler.onResponseError(this, error as Error);
    }
  }
}
