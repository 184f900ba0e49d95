import type { Policy } from '@tidegate/core';
import type { PodRecord } from '@tidegate/protocol';
import type { Log } from '@tidegate/runtime';

/** The name of a local revision's one route. */
export const ROUTE = 'http';

export type Endpoint = Pick<PodRecord, 'host' | 'ports'>;

/** One life of a replica, from its start until it dies or is stopped. */
export interface Instance {
  /** That of the user's command. */
  pid: number | undefined;
  /** Resolves, with the cause, once it cannot go on. */
  failed: Promise<string>;
  /** Lets work under way finish, then ends all its processes. Also needed after a failure. */
  stop(): Promise<void>;
}

export interface LaunchContext {
  name: string;
  /** As it is at the launch. An instance keeps it. */
  policy: Policy;
  log: Log;
  /** Each line that the user's command prints. */
  onLine(line: string): void;
  ready(endpoint: Endpoint): void;
  /** It has not failed, but something looks wrong. */
  troubled(problem: string): void;
}

export type Launch = (context: LaunchContext) => Promise<Instance>;
