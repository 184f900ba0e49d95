import { MINUTE_MS, quote, SECOND_MS } from '@tidegate/base';
import type { Constraint } from '@tidegate/core';
import { FIELD_MANAGER } from '@tidegate/kubernetes';
import { type Metadata, replicasManagersOf } from '@tidegate/workload-rules';

/** After this long without another, the writer is taken to have stopped. */
export const FORGET_AFTER_MS = 10 * MINUTE_MS;
/** Short, because the workload may be too small for its load all the while. */
const MOST_BACKOFF_MS = 8 * SECOND_MS;

/** Somebody else has been changing `replicas`. */
export interface ForeignWrites {
  count: number;
  lastAtMs: number;
  replicas: number;
  writer: string | undefined;
}

/** Who last set `replicas`, where Kubernetes has kept track. */
export const replicasWriter = (metadata: Metadata): string | undefined =>
  replicasManagersOf(metadata).find(({ manager }) => manager !== FIELD_MANAGER)?.manager;

/** A single write is put right at once, and further ones after 1, 2, 4 and then 8 seconds. */
export function restoreAtMs({ count, lastAtMs }: ForeignWrites): number {
  return lastAtMs + (count < 2 ? 0 : Math.min(MOST_BACKOFF_MS, SECOND_MS * 2 ** (count - 2)));
}

export function foreignWriterNotice({ writer, replicas }: ForeignWrites): Constraint {
  const who = writer === undefined ? 'Another writer' : `The field manager ${quote(writer)}`;
  return {
    kind: 'NOTICE',
    code: 'foreign-writer',
    message:
      `${who} set replicas to ${replicas}, and Tidegate sets it back. If that is a GitOps tool, remove spec.replicas ` +
      'from the manifest (Argo CD: or list /spec/replicas in ignoreDifferences, with RespectIgnoreDifferences=true). ' +
      'To choose the number yourself, set tidegate.dev/paused-replicas.',
  };
}
