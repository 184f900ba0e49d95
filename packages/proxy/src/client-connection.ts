import type { ClientSocket } from './client-socket.ts';
import type { Gate } from './gate.ts';
import type { Charged } from './memory.ts';

/** When memory is short, a connection that has been idle for this long is not worth keeping. */
const SPARE_AFTER_MS = 2000;

/** What a listener and its connections share. */
export interface ListenerState {
  gate: Gate;
  /** Where its requests go: one port of a pod, or one route of a revision. */
  route: string;
  /** Clients are being asked to reconnect, so that they reach somebody else. */
  draining: boolean;
}

/** A client's connection, whatever it speaks. */
export abstract class ClientConnection implements Charged {
  chargedBytes = 0;
  readonly clientAddress: string;
  protected readonly openedMs = performance.now();
  protected idleSinceMs = this.openedMs;
  /** Spreads the ages, so that clients that came together do not all come back together. */
  readonly #ageFactor = 0.9 + Math.random() / 5;

  constructor(
    readonly socket: ClientSocket,
    readonly listener: ListenerState,
  ) {
    this.clientAddress = socket.remoteAddress?.replace(/^::ffff:(?=\d+\.)/, '') ?? 'unknown';
    socket.on('close', () => this.weigh());
  }

  shouldClose(nowMs: number): boolean {
    const { maxConnectionAgeMs } = this.listener.gate.settings;
    if (this.listener.draining) return true;
    return maxConnectionAgeMs > 0 && nowMs - this.openedMs >= maxConnectionAgeMs * this.#ageFactor;
  }

  /** Brings what it is charged up to date. */
  weigh(): void {
    this.listener.gate.memory.charge(this, this.socket.destroyed ? 0 : this.weightBytes);
  }

  checkDeadlines(nowMs: number): void {
    this.weigh();
    const { memory, settings } = this.listener.gate;
    const idleMs = this.isIdle ? nowMs - this.idleSinceMs : 0;
    if (idleMs >= settings.idleTimeoutMs || (idleMs >= SPARE_AFTER_MS && memory.isOverdrawn)) this.expire();
    else if (idleMs >= SPARE_AFTER_MS && memory.isCrowded) this.end();
  }

  abstract get isIdle(): boolean;

  /** Closes it once what has been written is sent. */
  abstract end(): void;

  /** What it holds besides its requests that are at the gate. */
  protected abstract get weightBytes(): number;

  protected abstract expire(): void;
}
