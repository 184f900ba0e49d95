import type { Socket } from 'node:net';
import type { Address } from '@tidegate/runtime';

/** Finds a peer that vanished without closing, and keeps an idle connection in the tables of a NAT on the way. */
export const TCP_KEEP_ALIVE_MS = 30_000;

/** Connects a new socket to the upstream. */
export type Dial = (socket: Socket, done: (error: Error | null) => void) => void;

/** @param timeoutMs 0 leaves it to the request's own timeout. */
export function dialerFor({ host, port }: Address, timeoutMs: number): Dial {
  return (socket, done) => {
    const timer = timeoutMs > 0 ? setTimeout(() => socket.destroy(new Error('no answer')), timeoutMs) : undefined;
    const settle = (error: Error | null = null) => {
      clearTimeout(timer);
      socket.off('connect', settle).off('error', settle);
      done(error);
    };
    socket.setNoDelay().setKeepAlive(true, TCP_KEEP_ALIVE_MS).on('connect', settle).on('error', settle);
    socket.connect(port, host);
  };
}
