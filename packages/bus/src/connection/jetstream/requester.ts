import { createInbox, type Msg, type MsgHdrs, type NatsConnection } from 'nats';

const SWEEP_INTERVAL_MS = 500;
/** Counted in sweeps and not by the clock, so that a stall of ours does not time out a reply that has arrived. */
const PATIENCE_SWEEPS = 9;

interface Pending {
  settle(reply: Msg | undefined): void;
  sweeps: number;
}

/**
 * Requests on one connection. The client library's own makes a timer and two errors with their stacks
 * for each, which costs more than the checkpoint that it carries.
 */
export class Requester {
  readonly #prefix = `${createInbox()}.`;
  readonly #pending = new Map<string, Pending>();
  #sent = 0;
  readonly #nats: NatsConnection;

  constructor(nats: NatsConnection) {
    this.#nats = nats;
    nats.subscribe(`${this.#prefix}*`, { callback: (refusal, reply) => refusal || this.#settle(reply.subject, reply) });
    const sweeps = setInterval(() => this.#sweep(), SWEEP_INTERVAL_MS);
    void nats.closed().then(() => {
      clearInterval(sweeps);
      for (const inbox of this.#pending.keys()) this.#settle(inbox);
    });
  }

  /** Gives `undefined` where no reply came, in which case the request may or may not have been acted on. */
  send(subject: string, payload: Uint8Array | string, headers?: MsgHdrs): Promise<Msg | undefined> {
    return new Promise((settle) => {
      const reply = this.#prefix + this.#sent++;
      this.#nats.publish(subject, payload, { reply, headers });
      this.#pending.set(reply, { settle, sweeps: 0 });
    });
  }

  #settle(inbox: string, reply?: Msg): void {
    this.#pending.get(inbox)?.settle(reply);
    this.#pending.delete(inbox);
  }

  #sweep(): void {
    for (const [inbox, pending] of this.#pending) if (++pending.sweeps >= PATIENCE_SWEEPS) this.#settle(inbox);
  }
}
