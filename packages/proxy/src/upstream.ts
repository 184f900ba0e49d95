import { Socket } from 'node:net';
import type { Address } from '@tidegate/runtime';
import { ConnectionPool } from './http1/pool.ts';
import { SessionPool } from './http2/sessions.ts';

const PROBE_TIMEOUT_MS = 1000;
const TCP_KEEP_ALIVE_MS = 30_000;

/** Connects a new socket to the upstream. */
export type Dial = (socket: Socket, done: (error: Error | null) => void) => void;

/** One port of an app or of a sidecar, and the connections to it. */
export class Upstream {
  readonly http1: ConnectionPool;
  readonly http2: SessionPool;
  #probe: Promise<boolean> | undefined;

  /** @param connectTimeoutMs 0 leaves it to the request's own timeout. */
  constructor(
    readonly address: Address,
    connectTimeoutMs = 0,
  ) {
    const dial: Dial = (socket, done) => this.#dial(socket, connectTimeoutMs, done);
    this.http1 = new ConnectionPool(address, dial);
    this.http2 = new SessionPool(dial);
  }

  /** Whether a connection can be made now. Callers at the same time share one attempt. */
  accepts(): Promise<boolean> {
    this.#probe ??= new Promise((resolve) => {
      const socket = new Socket();
      this.#dial(socket, PROBE_TIMEOUT_MS, (error) => {
        socket.destroy();
        this.#probe = undefined;
        resolve(error === null);
      });
    });
    return this.#probe;
  }

  /** Closes each connection as soon as it is idle. */
  close(): void {
    this.http1.close();
    this.http2.close();
  }

  #dial(socket: Socket, timeoutMs: number, done: Parameters<Dial>[1]): void {
    const timer = timeoutMs > 0 ? setTimeout(() => socket.destroy(new Error('no answer')), timeoutMs) : undefined;
    const settle = (error: Error | null = null) => {
      clearTimeout(timer);
      socket.off('connect', settle).off('error', settle);
      done(error);
    };
    socket.setNoDelay().setKeepAlive(true, TCP_KEEP_ALIVE_MS).on('connect', settle).on('error', settle);
    socket.connect(this.address.port, this.address.host);
  }
}
