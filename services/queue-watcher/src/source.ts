import type { NatsSettings } from '@tidegate/bus';
import type { Log } from '@tidegate/runtime';

/** A queue's counters at one moment. What the queue does not tell is left out. */
export interface Reading {
  ready: number;
  inFlight: number;
  /** Counters that only rise; the watcher makes rates of them. */
  arrivedTotal?: number;
  completedTotal?: number;
  /** For a queue that tells a rate instead. */
  arrivalsPerSecond?: number;
}

/** One server, shared by all the queues on it. It only reads counters, and never receives a message. */
export interface QueueServer {
  /**
   * Gives the function that reads one queue. That rejects with the cause, within `timeoutMs`.
   * @throws where the path cannot name a queue.
   */
  reader(path: string): () => Promise<Reading>;
  close(): Promise<void>;
}

export interface SourceContext {
  log: Log;
  timeoutMs: number;
  /** For NATS servers that need more than a user and a password. */
  natsFiles: Pick<NatsSettings, 'natsCreds' | 'natsCa' | 'natsCert' | 'natsKey'>;
}

/** @param server The operator's entry in `--allow`, which may hold credentials. */
export type OpenServer = (server: URL, context: SourceContext) => QueueServer;

export interface Source {
  defaultPort: number;
  /** Loaded on first use: the AWS SDK alone is larger than the rest of the watcher. */
  load(): Promise<{ open: OpenServer }>;
}
