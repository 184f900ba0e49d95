import type { NatsSettings } from '@tidegate/bus';
import type { QueueState } from '@tidegate/core/stat';
import type { Log } from '@tidegate/runtime';
import type { Entry, Setting } from './entry.ts';

/** A queue's counters at one moment. What the queue does not tell is left out. */
export interface Reading {
  ready: number;
  inFlight: number;
  /** Counters that only rise; the watcher makes rates of them. */
  arrivedTotal?: number;
  completedTotal?: number;
  /** For a queue that tells a rate instead. */
  arrivalsPerSecond?: number;
  /** For a queue that tells only that something came or went: it differs from the last reading's if so. */
  changesTotal?: number;
  state?: Partial<Omit<QueueState, 'changed'>>;
}

/** One server, shared by all that is read from it. It only reads figures, and never receives a message. */
export interface Server<Result> {
  /**
   * Gives the function that reads one queue or query. That rejects with the cause, and never waits without end.
   * @param subject The path of a queue's URI, still encoded, or the text of a query.
   * @throws where that cannot name a queue.
   */
  reader(subject: string): () => Promise<Result>;
  close(): Promise<void>;
}

export interface SourceContext {
  log: Log;
  timeoutMs: number;
  /** For NATS servers that need more than a user and a password. */
  natsFiles: Pick<NatsSettings, 'natsCreds' | 'natsCa' | 'natsCert' | 'natsKey'>;
}

export type OpenServer<Result = Reading> = (entry: Entry, context: SourceContext) => Server<Result>;

/** Clients are loaded on first use: the AWS SDK alone is larger than the rest of the watcher. */
export type LoadSource<Result = Reading> = () => Promise<{ open: OpenServer<Result> }>;

export interface Scheme {
  defaultPort: number;
  /** What its entries in `--allow` may set after a `?`. */
  settings?: readonly Setting[];
  load: LoadSource;
}
