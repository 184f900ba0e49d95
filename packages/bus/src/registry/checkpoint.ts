// A revision's checkpoint is written by its shard, read by anyone who needs its latest decision, and deleted with it.
import { messageOf } from '@tidegate/base';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import { type Checkpoint, decodeCheckpoint } from '@tidegate/protocol/shard';
import { CHECKPOINTS } from '../connection/jetstream/stores.ts';
import { lastMessage, purge } from '../connection/jetstream/streams.ts';
import type { Session } from '../connection/link.ts';

export interface StoredCheckpoint {
  fence: number;
  checkpoint?: Checkpoint;
}

/** A checkpoint that cannot be read counts as none, but still has its fence. */
export async function readCheckpoint(session: Session, revision: RevisionName): Promise<StoredCheckpoint> {
  const stored = await lastMessage(session, CHECKPOINTS.stream, CHECKPOINTS.subject(revision));
  const fence = stored?.sequence ?? 0;
  try {
    return { fence, checkpoint: stored && decodeCheckpoint(stored.data) };
  } catch (error) {
    session.log.warn({ revision: revisionId(revision), error: messageOf(error) }, 'ignored a checkpoint');
    return { fence };
  }
}

export const dropCheckpoint = (session: Session, revision: RevisionName): Promise<void> =>
  purge(session, CHECKPOINTS.stream, { filter: CHECKPOINTS.subject(revision) });
