import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '@tidegate/base';
import {
  type DecisionRecord,
  type RevisionName,
  type RevisionRecord,
  revisionId,
  revisionOfSubject,
} from '@tidegate/protocol';
import { pause } from '@tidegate/runtime';
import { deferred } from 'nats';
import { StorageError } from '../connection/jetstream/errors.ts';
import { readBucket } from '../connection/jetstream/latest.ts';
import { REGISTRY, stateOf } from '../connection/jetstream/stores.ts';
import { lastMessage, type StoredMessage } from '../connection/jetstream/streams.ts';
import type { Link, Session } from '../connection/link.ts';
import { Retry } from '../connection/retry.ts';
import { isTombstone, type RegistryEntry, readableEntryOf } from './entry.ts';

const MISSING_BUCKET_POLL_MS = 200;

export interface Subscription {
  close(): void;
}

export interface RegistryListener {
  /** A record is new or different. */
  changed?(record: RevisionRecord): void;
  /** Somebody deleted it. A registry that came back empty removes nothing. */
  removed?(revision: RevisionName): void;
}

/** A live copy of the registry. It keeps what it last saw while NATS is away. */
export interface RegistryView extends Subscription {
  /** By `namespace/name`. */
  readonly records: ReadonlyMap<string, RevisionRecord>;
  /** Resolves once the first full copy has arrived. */
  readonly loaded: Promise<void>;
  /** Whether this is the last decision on an earlier revision of the same name. */
  isOfPredecessor?(decision: DecisionRecord): boolean;
}

interface MirroredEntry extends RegistryEntry {
  incarnation: string;
  sequence: number;
}

interface MirrorListener extends RegistryListener {
  /** Runs before each attempt to read the bucket. */
  prepare?(session: Session): Promise<void>;
  /** A full copy has arrived: at first, and after each interruption. If this fails, the bucket is read again. */
  synced?(): void | Promise<void>;
  /** An entry came, went, was stored again after being lost, or changed its age. */
  reordered?(): void;
}

/** Follows the registry's bucket. It tells a record that was deleted from one that NATS has lost. */
export class RegistryMirror implements RegistryView {
  readonly records = new Map<string, RevisionRecord>();
  readonly entries = new Map<string, MirroredEntry>();
  readonly loaded = deferred<void>();
  /** Whether the copy is complete and being kept up. */
  live = false;
  /** Why it is not, where JetStream is the cause. */
  failure: StorageError | undefined;
  incarnation = '';
  readonly #closing = new AbortController();
  readonly #link: Link;
  readonly #listener: MirrorListener;

  constructor(link: Link, listener: MirrorListener) {
    this.#link = link;
    this.#listener = listener;
    void this.#follow();
  }

  close(): void {
    this.#closing.abort();
  }

  isOfPredecessor(decision: DecisionRecord): boolean {
    return this.entries.get(revisionId(decision))?.predecessorSequence === decision.sequence;
  }

  /** Whether the bucket lacks this entry only because it is not the bucket that the entry came from. */
  isLost(entry: MirroredEntry): boolean {
    return entry.incarnation !== this.incarnation;
  }

  async #follow(): Promise<void> {
    const { signal } = this.#closing;
    const retry = new Retry(this.#link, 'watch the registry');
    for (let session = await this.#link.nextSession(signal); session; session = await this.#link.nextSession(signal)) {
      try {
        await this.#read(session, retry);
      } catch (error) {
        this.live = false;
        this.failure = error instanceof StorageError ? error : undefined;
        await retry.failed(error, signal);
      }
    }
  }

  async #read(session: Session, retry: Retry): Promise<void> {
    const { signal } = this.#closing;
    await this.#listener.prepare?.(session);
    const state = await stateOf(session, REGISTRY);
    if (!state) {
      this.loaded.resolve();
      return pause(MISSING_BUCKET_POLL_MS, signal);
    }
    this.incarnation = state.incarnation;
    const unseen = new Map([...this.entries].filter(([, entry]) => !this.isLost(entry)));
    const options = { stream: REGISTRY.stream, subject: REGISTRY.subject({}), signal };
    for await (const message of readBucket(session, options)) {
      if (message !== 'caught-up') {
        unseen.delete(this.#apply(message) ?? '');
      } else {
        for (const { record } of unseen.values()) await this.#confirmAbsence(session, record);
        this.live = true;
        this.failure = undefined;
        retry.succeeded();
        this.loaded.resolve();
        await this.#listener.synced?.();
      }
    }
  }

  /** Its tombstone may have been swept while we were away; or the server that we read from is behind its leader. */
  async #confirmAbsence(session: Session, revision: RevisionName): Promise<void> {
    if (await lastMessage(session, REGISTRY.stream, REGISTRY.subject(revision))) return;
    if ((await stateOf(session, REGISTRY))?.incarnation !== this.incarnation) throw new Error('the bucket was lost');
    this.#remove(revision);
  }

  /** Gives the id of the revision that the message is about. */
  #apply(message: StoredMessage): string | undefined {
    const revision = revisionOfSubject(message.subject);
    if (!revision) return undefined;
    const id = revisionId(revision);
    const known = this.entries.get(id);
    if (known && !this.isLost(known) && known.sequence >= message.sequence) return id;
    if (isTombstone(message)) {
      this.#remove(revision);
    } else {
      const entry = readableEntryOf(message, revision, this.#link.log);
      if (entry) this.#store(id, { ...entry, incarnation: this.incarnation, sequence: message.sequence });
    }
    return id;
  }

  #store(id: string, entry: MirroredEntry): void {
    const previous = this.entries.get(id);
    const isSame = previous !== undefined && isDeepStrictEqual(previous.record, entry.record);
    this.entries.set(id, isSame ? { ...entry, record: previous.record } : entry);
    if (!previous || this.isLost(previous) || previous.registeredAtMs !== entry.registeredAtMs) {
      this.#listener.reordered?.();
    }
    if (isSame) return;
    this.records.set(id, entry.record);
    this.#notify(() => this.#listener.changed?.(entry.record));
  }

  #remove({ namespace, name }: RevisionName): void {
    const id = revisionId({ namespace, name });
    this.records.delete(id);
    if (!this.entries.delete(id)) return;
    this.#listener.reordered?.();
    this.#notify(() => this.#listener.removed?.({ namespace, name }));
  }

  /** A listener's trouble with one record must not keep the others from it. */
  #notify(call: () => void): void {
    try {
      if (!this.#closing.signal.aborted) call();
    } catch (error) {
      this.#link.log.error({ error: messageOf(error) }, 'failed to act on a change in the registry');
    }
  }
}
