import { connect, type Socket } from 'node:net';
import { quote } from '@tidegate/base';
import type { OpenServer, Reading } from '../source.ts';
import { causeOf, noAnswerIn } from './cause.ts';

const TUBE = /^(?!-)[\w\-+/;.$()]{1,200}$/;
const MOST_REPLY_BYTES = 16_384;
const EMPTY: Reading = { ready: 0, inFlight: 0, arrivedTotal: 0, completedTotal: 0 };

interface Question {
  resolve(stats: string | undefined): void;
  reject(error: Error): void;
}

/** One pipelined connection for `stats-tube`. Any trouble ends it, since replies are matched only by their order. */
class StatsConnection {
  readonly #socket: Socket;
  readonly #questions: Question[] = [];
  readonly #timeoutMs: number;
  #received = '';

  constructor({ hostname, port, host }: URL, timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
    this.#socket = connect({ host: hostname.replace(/^\[|\]$/g, ''), port: Number(port), noDelay: true });
    this.#socket.setEncoding('latin1').on('data', (text: string) => this.#receive(text));
    let cause = 'the connection was closed';
    this.#socket.on('error', (error) => {
      cause = causeOf(error);
    });
    this.#socket.on('close', () => {
      for (const { reject } of this.#questions.splice(0)) reject(new Error(`beanstalkd at ${host}: ${cause}`));
    });
  }

  get isOpen(): boolean {
    return !this.#socket.destroyed;
  }

  /** `undefined` where there is no such tube. */
  statsOf(tube: string): Promise<string | undefined> {
    const giveUp = () => this.#socket.destroy(new Error(noAnswerIn(this.#timeoutMs)));
    const timer = setTimeout(giveUp, this.#timeoutMs);
    this.#socket.write(`stats-tube ${tube}\r\n`);
    const answer = new Promise<string | undefined>((resolve, reject) => this.#questions.push({ resolve, reject }));
    return answer.finally(() => clearTimeout(timer));
  }

  #receive(text: string): void {
    this.#received += text;
    while (this.#received.includes('\r\n') || this.#received.length > MOST_REPLY_BYTES) {
      const [line, bytes] = /^(?:NOT_FOUND|OK (\d{1,4}))\r\n/.exec(this.#received) ?? [];
      // The reply is not repeated: it could be another service's, and it would end up in decisions.
      if (!line || this.#questions.length === 0) return void this.#socket.destroy(new Error('an unexpected answer'));
      const end = line.length + (bytes ? Number(bytes) + 2 : 0);
      if (this.#received.length < end) return;
      this.#questions.shift()?.resolve(bytes && this.#received.slice(line.length, end));
      this.#received = this.#received.slice(end);
    }
  }

  close(): void {
    this.#socket.destroy();
  }
}

function readingOf(stats: string): Reading {
  const counter = (name: string) => {
    const [, digits] = new RegExp(`^${name}: (\\d+)`, 'm').exec(stats) ?? [];
    if (digits === undefined) throw new Error(`beanstalkd's answer has no ${name}`);
    return Number(digits);
  };
  return {
    ready: counter('current-jobs-ready'),
    inFlight: counter('current-jobs-reserved'),
    arrivedTotal: counter('total-jobs'),
    completedTotal: counter('cmd-delete'),
    state: /^pause: [1-9]/m.test(stats) ? { limit: 'is paused', mostWorkers: 0 } : undefined,
  };
}

/** `beanstalk://HOST:PORT/TUBE`. */
export const open: OpenServer = ({ url: server }, { timeoutMs }) => {
  let connection: StatsConnection | undefined;
  return {
    reader(tube) {
      if (!TUBE.test(tube)) throw new Error(`${quote(tube)} is not a name that a tube can have`);
      let seenOn: StatsConnection | undefined;
      return async () => {
        if (!connection?.isOpen) connection = new StatsConnection(server, timeoutMs);
        const asked = connection;
        const stats = await asked.statsOf(tube);
        if (stats !== undefined) seenOn = asked;
        // beanstalkd drops a tube with no jobs and no clients. One never seen may be a mistyped name instead.
        if (seenOn !== asked)
          throw new Error(`there is no tube ${tube}; beanstalkd makes it with the first job or client`);
        return stats === undefined ? EMPTY : readingOf(stats);
      };
    },
    close: async () => connection?.close(),
  };
};
