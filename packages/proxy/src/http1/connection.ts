import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { ClientConnection, type ListenerState } from '../client-connection.ts';
import type { Exchange } from '../exchange.ts';

const MAX_PIPELINED = 1024;

/** Runs a client's requests one after another, as it would expect of the app itself. */
export class Http1Connection extends ClientConnection {
  #current: Exchange | undefined;
  readonly #pipelined: Exchange[] = [];
  /** A request that was answered before all of it had arrived. */
  #unwanted: IncomingMessage | undefined;
  /** A reply has said that it is the last. A request that follows could get none, so it must not run. */
  #closing = false;

  constructor(socket: Socket, listener: ListenerState) {
    super(socket, listener);
    socket.on('close', () => {
      this.#pipelined.length = 0;
      this.#current?.cancel();
    });
  }

  get isIdle(): boolean {
    return this.#current === undefined;
  }

  accept(exchange: Exchange): void {
    if (this.#closing) return;
    if (!this.#current) {
      this.#current = exchange;
      exchange.begin();
    } else if (this.#pipelined.push(exchange) > MAX_PIPELINED) {
      this.socket.destroy();
    }
  }

  finished(exchange: Exchange, keepsAlive: boolean, nowMs: number): void {
    if (exchange !== this.#current) return;
    this.idleSinceMs = nowMs;
    this.#closing = !keepsAlive;
    const next = keepsAlive ? this.#pipelined.shift() : undefined;
    this.#current = next;
    if (next) setImmediate(() => this.#beginPipelined(next));
  }

  /** Reads the rest and drops it, for a while. Closing at once would send a reset, which could destroy the reply. */
  discard(request: IncomingMessage): void {
    this.#unwanted = request.unpipe().resume();
  }

  override checkDeadlines(nowMs: number): void {
    super.checkDeadlines(nowMs);
    if (this.#unwanted?.complete) this.#unwanted = undefined;
    if (this.#unwanted && nowMs - this.idleSinceMs >= this.listener.gate.settings.clientTimeoutMs) this.end();
  }

  end(): void {
    this.socket.destroySoon();
  }

  #beginPipelined(exchange: Exchange): void {
    if (!this.socket.writable) return;
    exchange.arrivedMs = exchange.activeMs = performance.now();
    exchange.begin();
  }

  protected expire(): void {
    this.socket.destroy();
  }
}
