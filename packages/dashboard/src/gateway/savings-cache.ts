import { SECOND_MS } from '@tidegate/base';
import type { HistoryClient, Savings } from '@tidegate/client';

/** Adding up 3,000 revisions takes the gateway about a second, so such an answer is used for five minutes. */
const FRESH_MS = { least: 10 * SECOND_MS, perRevision: 100 };

export const freshForMs = ({ revisions }: Savings): number =>
  Math.max(FRESH_MS.least, revisions.length * FRESH_MS.perRevision);

interface Question {
  namespace?: string;
  name?: string;
  since?: string;
  until?: string;
}

/** Lets a person move between views without the gateway doing the same sum again. */
export class SavingsCache {
  readonly #answers = new Map<string, Promise<Savings>>();
  readonly #client: HistoryClient;

  constructor(client: HistoryClient) {
    this.#client = client;
  }

  get({ namespace, name, since, until }: Question): Promise<Savings> {
    const key = [namespace, name, since, until].join(' ');
    const kept = this.#answers.get(key);
    if (kept) return kept;
    const answer = this.#client.getSavings({ namespace, name, since, until });
    const forget = () => this.#answers.delete(key);
    this.#answers.set(key, answer);
    answer.then((savings) => setTimeout(forget, freshForMs(savings)), forget);
    return answer;
  }
}
