import { type IncomingMessage, STATUS_CODES } from 'node:http';
import { ClientConnection, type ListenerState } from '../client-connection.ts';
import type { ClientSocket } from '../client-socket.ts';
import type { Exchange } from '../exchange.ts';
import { MAX_HEADER_BYTES } from '../headers.ts';
import type { LocalReply } from '../refusal.ts';
import { headersOfLocal, rawHead } from './head.ts';

/** A parser, and the rest that Node's server adds to a socket. */
const CONNECTION_BYTES = 4 * 1024;
/** How long a client has to take its last reply, while what else it sends is dropped. */
const LINGER_MS = 2000;
/** Node's own limit does not cover blank lines between requests, nor those that it answers by itself. */
const MOST_BYTES_BETWEEN_REQUESTS = 2 * MAX_HEADER_BYTES;

/** An exchange's turn comes once every reply before its own has been sent. */
type Turn = Exchange & { readonly hasTurn: boolean; onTurn(listener: () => void): void };

/** Runs a client's requests one after another, as it would expect of the app itself. */
export class Http1Connection extends ClientConnection {
  /** A tunnel is finishing its last frame, which closing would cut short. */
  endsByItself = false;
  #current: Exchange | undefined;
  /** Only the few that came in one piece. The rest stay unread until these have had their turn. */
  readonly #pipelined: Turn[] = [];
  /** The request whose bytes are being parsed. Between two, they are those of a head that is not whole yet. */
  #arriving: IncomingMessage | undefined;
  #unfinishedHeadBytes = 0;
  #isBodyHeld = false;
  /** A request that was answered before all of it had arrived. */
  #unwanted: IncomingMessage | undefined;
  #unwantedHeadBytes = 0;
  /** A reply has said that it is the last. A request that follows could get none, so it must not run. */
  #closing = false;

  constructor(socket: ClientSocket, listener: ListenerState) {
    super(socket, listener);
    this.weigh();
    socket.on('close', () => this.#cancelAll());
  }

  get isIdle(): boolean {
    return this.#current === undefined;
  }

  /** Call it once Node's server has the socket. */
  read(first: Buffer): void {
    this.socket.feedInPieces(first, (bytes) => this.#parsed(bytes));
  }

  accept(exchange: Turn, request: IncomingMessage): void {
    this.#arriving = request;
    if (this.#closing) {
      this.socket.dropTheRest();
    } else if (this.#current) {
      this.#pipelined.push(exchange);
      this.#holdOrRead();
    } else {
      this.#current = exchange;
      if (exchange.hasTurn) exchange.begin();
      else this.#beginPipelined(exchange);
    }
  }

  /** Leaves the rest of a body in the socket. Once it is whole there is no need, and reading shows if its client leaves. */
  holdBody(request: IncomingMessage): void {
    this.#isBodyHeld = !request.complete;
    this.#holdOrRead();
  }

  readBody(request: IncomingMessage): void {
    this.#isBodyHeld = false;
    this.socket.reads.isSmall = request.complete || this.listener.gate.memory.isTight;
    this.#holdOrRead();
  }

  finished(exchange: Exchange, keepsAlive: boolean, nowMs: number): void {
    if (exchange !== this.#current) return;
    this.idleSinceMs = nowMs;
    this.#closing = !keepsAlive;
    const next = keepsAlive ? this.#pipelined.shift() : undefined;
    this.#current = next;
    if (next) setImmediate(() => this.#beginPipelined(next));
    if (!keepsAlive && this.#pipelined.length > 0) this.#dropPipelined();
    if (this.socket.writableLength > 0) this.weigh();
  }

  /** Reads the rest and drops it, for a while. Closing at once would send a reset, which could destroy the reply. */
  discard(request: IncomingMessage, headBytes: number): void {
    this.#unwantedHeadBytes = headBytes;
    this.#unwanted = request.removeAllListeners('data').resume();
    this.socket.lingers = !request.complete;
    this.readBody(request);
  }

  /** For what never became a request, or broke off as one. */
  refuse(reply: LocalReply): void {
    const { socket } = this;
    if (!socket.writable || (this.#current && this.#current.status !== 0)) return void socket.destroy();
    socket.dropTheRest();
    this.#cancelAll();
    const head = rawHead(reply.status, STATUS_CODES[reply.status] ?? '', [
      ...headersOfLocal(reply),
      'Connection',
      'close',
    ]);
    socket.end(Buffer.concat([head, Buffer.from(reply.body)]));
    setTimeout(() => socket.destroy(), LINGER_MS).unref();
  }

  override checkDeadlines(nowMs: number): void {
    super.checkDeadlines(nowMs);
    // A pipelined request waits for a client that does not take the reply before it.
    const isStuck = this.#current?.stage === 'new' && nowMs - this.idleSinceMs >= this.listener.gate.settings.timeoutMs;
    if (isStuck) this.expire();
    const unwanted = this.#unwanted;
    if (!unwanted || (!unwanted.complete && nowMs - this.idleSinceMs < this.listener.gate.settings.clientTimeoutMs))
      return;
    this.#unwanted = undefined;
    this.socket.lingers = false;
    if (!unwanted.complete || this.socket.writableEnded) this.end();
  }

  end(): void {
    if (this.endsByItself) return;
    this.socket.lingers = false;
    this.socket.destroySoon();
  }

  protected get weightBytes(): number {
    const { unfedBytes, writableLength } = this.socket;
    let bytes = CONNECTION_BYTES + this.#unfinishedHeadBytes + unfedBytes + writableLength;
    if (this.#unwanted) bytes += this.#unwantedHeadBytes;
    if (this.#current?.stage === 'new') bytes += this.#current.weightBytes;
    for (const { weightBytes } of this.#pipelined) bytes += weightBytes;
    return bytes;
  }

  protected expire(): void {
    this.socket.destroy();
  }

  #parsed(bytes: number): void {
    const arriving = this.#arriving;
    if (arriving?.complete) {
      this.#arriving = undefined;
      this.socket.reads.isSmall = true;
      if (this.#isBodyHeld) this.readBody(arriving);
    } else if (arriving?.readableLength && !arriving.readableFlowing) {
      this.holdBody(arriving);
    }
    if (arriving && this.#unfinishedHeadBytes === 0) return;
    this.#unfinishedHeadBytes = arriving ? 0 : this.#unfinishedHeadBytes + bytes;
    this.weigh();
    const { gate } = this.listener;
    if (this.#unfinishedHeadBytes > MOST_BYTES_BETWEEN_REQUESTS) {
      this.socket.destroy();
    } else if (!arriving && this.isIdle && this.socket.writable && !gate.memory.hasRoomFor(0)) {
      gate.countUnread();
      this.refuse(gate.memory.refusal);
    }
  }

  /** They will get no reply. Left unread, they would turn the closing into a reset, which could destroy the last one. */
  #dropPipelined(): void {
    this.#pipelined.length = 0;
    this.socket.dropTheRest();
    this.socket.lingers = true;
    setTimeout(() => this.end(), LINGER_MS).unref();
  }

  #holdOrRead(): void {
    this.socket.hold(this.#isBodyHeld || this.#pipelined.length > 0);
    this.weigh();
  }

  #beginPipelined(exchange: Turn): void {
    if (!this.socket.writable) return;
    // Replies that the client does not take would otherwise pile up, in Node's queue of them.
    if (!exchange.hasTurn) return void exchange.onTurn(() => setImmediate(() => this.#beginPipelined(exchange)));
    exchange.arrivedMs = exchange.activeMs = performance.now();
    exchange.begin();
    this.#holdOrRead();
  }

  #cancelAll(): void {
    this.#pipelined.length = 0;
    this.#current?.cancel();
  }
}
