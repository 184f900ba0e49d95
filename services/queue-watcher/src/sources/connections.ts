import { SECOND_MS } from '@tidegate/base';
import { noAnswerIn } from './cause.ts';

/** A failure stands for this long, so that a thousand queues do not each dial a server that refuses them. */
const REDIAL_MS = SECOND_MS;

/** Settles as `work` does, unless that takes too long. */
export function within<T>(timeoutMs: number, work: Promise<T>, onTimeout?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new Error(noAnswerIn(timeoutMs)));
      onTimeout?.();
    }, timeoutMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** @param life Aborting it must end the connection, and the connection's end must abort it. */
export type Dial<Connection> = (name: string, life: AbortController) => Promise<Connection>;

/** One connection for each database or virtual host of a server. One that is lost is made again when next needed. */
export class Connections<Connection> {
  readonly #dial: Dial<Connection>;
  readonly #timeoutMs: number;
  readonly #byName = new Map<string, { connection: Promise<Connection>; life: AbortController }>();

  constructor(dial: Dial<Connection>, timeoutMs: number) {
    this.#dial = dial;
    this.#timeoutMs = timeoutMs;
  }

  to(name: string): Promise<Connection> {
    const kept = this.#byName.get(name);
    if (kept) return kept.connection;
    const life = new AbortController();
    const connection = within(this.#timeoutMs, this.#dial(name, life));
    this.#byName.set(name, { connection, life });
    const forget = () => this.#byName.delete(name);
    connection.then(
      () => (life.signal.aborted ? forget() : life.signal.addEventListener('abort', forget)),
      () => {
        life.abort();
        setTimeout(forget, REDIAL_MS).unref();
      },
    );
    return connection;
  }

  close(): void {
    for (const { life } of this.#byName.values()) life.abort();
  }
}
