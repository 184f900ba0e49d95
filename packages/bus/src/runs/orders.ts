// How a command reaches the `tidegate run` that has a revision. What an order holds is between those two.
import { messageOf } from '@tidegate/base';
import { type RevisionName, revisionTokens } from '@tidegate/protocol';
import { ErrorCode, NatsError } from 'nats';
import type { Link } from '../connection/link.ts';

const ANSWER_PATIENCE_MS = 10_000;

const subjectOf = (revision: RevisionName): string => `tidegate.run.${revisionTokens(revision)}`;

export interface Orders {
  /** In this and every later connection. Orders and answers are JSON. */
  serve(revision: RevisionName, answer: (order: unknown) => unknown): void;
  /** Gives `undefined` where no run listens. */
  give(revision: RevisionName, order: unknown): Promise<unknown>;
}

export function ordersOn(link: Link): Orders {
  return {
    serve(revision, answer) {
      link.onSession(({ nats }) =>
        nats.subscribe(subjectOf(revision), {
          callback(refusal, message) {
            // An exception would stop the client library from reading the connection.
            try {
              if (!refusal) message.respond(JSON.stringify(answer(message.json())));
            } catch (error) {
              link.log.warn({ subject: message.subject, error: messageOf(error) }, 'ignored a message');
            }
          },
        }),
      );
    },

    async give(revision, order) {
      const { nats } = await link.requireSession();
      try {
        return (await nats.request(subjectOf(revision), JSON.stringify(order), { timeout: ANSWER_PATIENCE_MS })).json();
      } catch (cause) {
        if (cause instanceof NatsError && cause.code === ErrorCode.NoResponders) return undefined;
        throw new Error(`the run did not answer: ${messageOf(cause)}`, { cause });
      }
    },
  };
}
