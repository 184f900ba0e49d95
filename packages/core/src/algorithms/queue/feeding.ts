// Which workers a queue is feeding, and how many it could.
import { count } from '@tidegate/base';
import type { QueueState } from '../../ledger/stat.ts';

export interface Feed {
  inFlight: number;
  /** Those that workers took so lately that they may still have them. */
  recentJobs: number;
  state: QueueState;
}

export interface Workers {
  workers: number;
  describe(): string;
}

/** Those of the present workers that may have a job in hand. */
export function busyWorkers({ inFlight, recentJobs, state }: Feed, replicas: number): Workers {
  if (state.inFlightHidden) {
    const workers = Math.min(replicas, recentJobs);
    return { workers, describe: () => `${count(recentJobs, 'job')} taken lately may keep ${workers} busy` };
  }
  // A worker that asks for a job is idle, unless it asks ahead while it works on one that it took lately.
  const notIdle = Math.max(recentJobs, replicas - state.idleWorkers);
  const workers = Math.min(replicas, inFlight, notIdle);
  return { workers, describe: () => `${count(inFlight, 'unacknowledged job')} may keep ${workers} busy` };
}

/** The most workers that are of use, where the queue has a limit. */
export function feedableWorkers({ inFlight, recentJobs, state }: Feed, busy: number): Workers | undefined {
  const { limit, mostWorkers } = state;
  if (!limit) return undefined;
  if (mostWorkers === 0) return { workers: busy, describe: () => `the queue ${limit}, so it gives out no job` };
  if (state.inFlightMayWait && inFlight >= mostWorkers && recentJobs === 0) {
    const workers = Math.min(mostWorkers, Math.max(1, busy));
    return { workers, describe: () => `the queue ${limit}, and gives out no job until one in flight ends` };
  }
  return { workers: mostWorkers, describe: () => `the queue ${limit}, so it can feed ${count(mostWorkers, 'worker')}` };
}
