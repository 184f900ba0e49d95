import type { Socket } from 'node:net';
import type { Gate } from './gate.ts';

/** What a listener and its connections share. */
export interface ListenerState {
  gate: Gate;
  /** Where its requests go: one port of a pod, or one route of a revision. */
  route: string;
  /** Clients are being asked to reconnect, so that they reach somebody else. */
  draining: boolean;
}

/** A client's connection, whatever it speaks. */
export abstract class ClientConnection {
  readonly clientAddress: string;
  protected readonly openedMs = performance.now();
  protected idleSinceMs = this.openedMs;
  /** Spreads the ages, so that clients that came together do not all come back together. */
  readonly #ageFactor = 0.9 + Math.random() / 5;

  constructor(
    readonly socket: Socket,
    readonly listener: ListenerState,
  ) {
    this.clientAddress = socket.remoteAddress?.replace(/^::ffff:(?=\d+\.)/, '') ?? 'unknown';
  }

  shouldClose(nowMs: number): boolean {
    const { maxConnectionAgeMs } = this.listener.gate.settings;
    if (this.listener.draining) return true;
    return maxConnectionAgeMs > 0 && nowMs - this.openedMs >= maxConnectionAgeMs * this.#ageFactor;
  }

  checkDeadlines(nowMs: number): void {
    if (this.isIdle && nowMs - this.idleSinceMs >= this.listener.gate.settings.idleTimeoutMs) this.expire();
  }

  abstract get isIdle(): boolean;

  /** Closes it once what has been written is sent. */
  abstract end(): void;

  protected abstract expire(): void;
}
