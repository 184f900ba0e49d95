import { messageOf } from '@tidegate/base';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import { type Checkpoint, decodeCheckpoint, encodeCheckpoint } from '@tidegate/protocol/shard';
import { append, lastMessage, purge, RefusedWrite, TooLarge } from '../connection/jetstream/calls.ts';
import { CHECKPOINTS, DECISIONS, ensureStores } from '../connection/jetstream/stores.ts';
import type { Link, Session } from '../connection/link.ts';

/**
 * An owner's reads and writes. None waits for a connection and none is retried.
 * A write names the sequence that it follows, and throws `RefusedWrite` if that is no longer the last.
 */
export class FencedStore {
  #prepared: { session: Session; done: Promise<void> } | undefined;
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /** The sequence of the revision's last decision; 0 for none. */
  decisionFence(revision: RevisionName): Promise<number> {
    return this.#attempt(async (session) => {
      await this.#prepare(session);
      return (await lastMessage(session, DECISIONS.stream, DECISIONS.subject(revision)))?.sequence ?? 0;
    });
  }

  /** A checkpoint that cannot be read counts as none, but still has its fence. */
  readCheckpoint(revision: RevisionName): Promise<{ fence: number; checkpoint?: Checkpoint }> {
    return this.#attempt(async (session) => {
      const stored = await lastMessage(session, CHECKPOINTS.stream, CHECKPOINTS.subject(revision));
      return { fence: stored?.sequence ?? 0, checkpoint: stored && this.#readable(revision, stored.data) };
    });
  }

  /** Gives the new fence. A snapshot that is too large for NATS is left out, so that the holder is still recorded. */
  saveCheckpoint(revision: RevisionName, checkpoint: Checkpoint, after: number): Promise<number> {
    return this.#attempt((session) => {
      const save = (what: Checkpoint) =>
        append(session, CHECKPOINTS.subject(revision), encodeCheckpoint(what), { after });
      return save(checkpoint).catch((error) => {
        if (!(error instanceof TooLarge)) throw error;
        this.#link.log.warn({ revision: revisionId(revision) }, "the snapshot exceeds NATS's max_payload; left out");
        return save({ ...checkpoint, snapshot: new Uint8Array(), fleet: undefined });
      });
    });
  }

  /** Gives the decision's sequence, which is the new fence. */
  publishDecision(revision: RevisionName, decision: Uint8Array, after: number): Promise<number> {
    return this.#attempt((session) => append(session, DECISIONS.subject(revision), decision, { after }));
  }

  dropCheckpoint(revision: RevisionName): Promise<void> {
    return this.#attempt((session) => purge(session, CHECKPOINTS.stream, CHECKPOINTS.subject(revision)));
  }

  async #attempt<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const { session } = this.#link;
    if (!session) throw new Error('not connected to NATS');
    const prepared = this.#prepared;
    try {
      return await work(session);
    } catch (error) {
      // The stream may be gone.
      if (!(error instanceof RefusedWrite) && this.#prepared === prepared) this.#prepared = undefined;
      throw error;
    }
  }

  #prepare(session: Session): Promise<void> {
    if (this.#prepared?.session !== session) {
      const done = ensureStores(session, [DECISIONS, CHECKPOINTS], this.#link.settings.natsReplicas);
      this.#prepared = { session, done };
      done.catch(() => {
        if (this.#prepared?.done === done) this.#prepared = undefined;
      });
    }
    return this.#prepared.done;
  }

  #readable(revision: RevisionName, bytes: Uint8Array): Checkpoint | undefined {
    try {
      return decodeCheckpoint(bytes);
    } catch (error) {
      this.#link.log.warn({ revision: revisionId(revision), error: messageOf(error) }, 'ignored a checkpoint');
      return undefined;
    }
  }
}
