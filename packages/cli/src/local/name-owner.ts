import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { InputError } from '@tidegate/base';
import type { Registry } from '@tidegate/bus';
import { type RevisionName, type RevisionRecord, revisionId } from '@tidegate/protocol';

/** A run's record names its process, so that a later run can tell a live owner from one that was killed. */
export const newRunUid = (): string => `${hostname()}/${process.pid}/${randomUUID()}`;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Who answers for the record, to follow "belongs to". `undefined` where it was left by a run that has died. */
export function ownerOf({ manager, uid }: RevisionRecord): string | undefined {
  if (manager === 'KUBERNETES') return 'a Kubernetes workload';
  if (manager === 'NONE') return "whoever registered it with 'tidegate set'";
  const [host, pid] = uid.split('/');
  // In a container a restarted run may well have its predecessor's pid.
  const isGone = host === hostname() && (Number(pid) === process.pid || !isRunning(Number(pid)));
  return isGone ? undefined : `a 'tidegate run' (process ${pid} on ${host})`;
}

/** Two actuators for one revision would overwrite each other's pods. @throws InputError */
export async function requireFreeName(registry: Registry, revision: RevisionName): Promise<void> {
  const record = await registry.get(revision);
  if (!record) return;
  const [owner, id] = [ownerOf(record), revisionId(revision)];
  if (owner) throw new InputError(`${id} belongs to ${owner}; choose another --name, or use 'tidegate delete ${id}'`);
  await registry.delete(revision);
}
