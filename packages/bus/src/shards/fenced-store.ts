import { type RevisionName, revisionId } from '@tidegate/protocol';
import { type Checkpoint, encodeCheckpoint } from '@tidegate/protocol/shard';
import { append } from '../connection/jetstream/append.ts';
import { RefusedWrite, TooLarge } from '../connection/jetstream/errors.ts';
import { CHECKPOINTS, DECISIONS, ensureStores } from '../connection/jetstream/stores.ts';
import { lastMessage } from '../connection/jetstream/streams.ts';
import type { Link, Session } from '../connection/link.ts';
import { dropCheckpoint, readCheckpoint, type StoredCheckpoint } from '../registry/checkpoint.ts';

/**
 * An owner's reads and writes. None waits for a connection and none is retried.
 * A write names the sequence that it follows, and throws `RefusedWrite` if that is no longer the last.
 */
export class FencedStore {
  /** The claims of one session share one check that the streams are there. */
  #storesEnsured: Promise<void> | undefined;
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
    link.onSession(() => {
      this.#storesEnsured = undefined;
    });
  }

  /** The sequence of the revision's last decision; 0 for none. */
  decisionFence(revision: RevisionName): Promise<number> {
    return this.#attempt(async (session) => {
      this.#storesEnsured ??= ensureStores(session, [DECISIONS, CHECKPOINTS], this.#link.settings.natsReplicas);
      await this.#storesEnsured;
      return (await lastMessage(session, DECISIONS.stream, DECISIONS.subject(revision)))?.sequence ?? 0;
    });
  }

  readCheckpoint(revision: RevisionName): Promise<StoredCheckpoint> {
    return this.#attempt((session) => readCheckpoint(session, revision));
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
    return this.#attempt((session) => dropCheckpoint(session, revision));
  }

  async #attempt<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const { session } = this.#link;
    if (!session) throw new Error('not connected to NATS');
    try {
      return await work(session);
    } catch (error) {
      // The stream may be gone.
      if (!(error instanceof RefusedWrite)) this.#storesEnsured = undefined;
      throw error;
    }
  }
}
