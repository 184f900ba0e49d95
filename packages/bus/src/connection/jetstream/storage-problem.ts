import { messageOf } from '@tidegate/base';
import { StorageError, type StorageFault } from './errors.ts';

export const STORAGE_FIXES: Record<StorageFault, string> = {
  full: "Give JetStream more room (a larger volume, max_file_store, or the account's max_file), or delete other streams.",
  // A server whose disk has filled says nothing of it to clients, and does not write again until it is restarted.
  unavailable:
    "Read the NATS servers' logs. If a disk has filled, make room and then restart that server; otherwise check that most servers are up, and this user's permissions.",
  refused: "Correct the limit or setting that this names, on the NATS server, its account or Tidegate's streams.",
};

export interface StorageProblem {
  fault: StorageFault;
  /** Sentences that give the effect, the cause and the fix. */
  message: string;
}

export function storageProblemOf(error: unknown): StorageProblem {
  const fault = error instanceof StorageError ? error.fault : 'refused';
  const effect = 'Decisions cannot be stored, so scale is kept as it is';
  return { fault, message: `${effect}: ${messageOf(error)}. ${STORAGE_FIXES[fault]}` };
}

const HISTORY_FIXES: Record<StorageFault, string> = {
  ...STORAGE_FIXES,
  full: 'If history has filled its room, raise --history-size or shorten --history-retention. If JetStream has less room than that, give it more or lower --history-size.',
};

export function historyProblemOf(error: unknown): StorageProblem {
  const fault = error instanceof StorageError ? error.fault : 'refused';
  const fix = error instanceof StorageError ? ` ${HISTORY_FIXES[fault]}` : '';
  return { fault, message: `History is not being stored, but scaling goes on: ${messageOf(error)}.${fix}` };
}
