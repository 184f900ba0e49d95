import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '@tidegate/base';
import {
  decodeRevision,
  encodeRevision,
  type RevisionName,
  type RevisionRecord,
  revisionId,
  revisionTokens,
} from '@tidegate/protocol';
import { TooLarge } from '../connection/jetstream/errors.ts';
import { ensureStores, REGISTRY } from '../connection/jetstream/stores.ts';
import type { Link, Session } from '../connection/link.ts';
import { Retry } from '../connection/retry.ts';
import { deleteEntry, findPredecessor, type RegistryEntry, storeEntry } from './entry.ts';
import { RegistryMirror } from './mirror.ts';

const WRITES_AT_ONCE = 64;

/** What the owner last asked for under one name. */
interface Wanted {
  revision: RevisionName;
  /** Absent for a revision that is to be deleted. */
  record?: RevisionRecord;
}

/** Our own last write, which the mirror may not have seen yet. */
interface Written extends RegistryEntry {
  sequence: number;
}

/**
 * Brings the bucket in line with the records that one actuator answers for, from whatever state it is in.
 * Calls return at once; writing, retrying and refilling happen behind.
 */
export class RegistryWriter {
  readonly #wanted = new Map<string, Wanted>();
  readonly #written = new Map<string, Written>();
  /** Ids whose deletion the mirror may not have seen yet, with its sequence. */
  readonly #deleted = new Map<string, number>();
  readonly #dirty = new Set<string>();
  readonly #closing = new AbortController();
  readonly #mirror: RegistryMirror;
  #flushWaiters: (() => void)[] = [];
  #writing = false;
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
    this.#mirror = new RegistryMirror(link, {
      prepare: (session) => ensureStores(session, [REGISTRY], link.settings.natsReplicas),
      synced: () => {
        this.#written.clear();
        this.#deleted.clear();
        for (const id of this.#wanted.keys()) this.#mark(id);
      },
      removed: (revision) => {
        const id = revisionId(revision);
        this.#deleted.delete(id);
        this.#written.delete(id);
        if (this.#wanted.get(id)?.record) this.#mark(id);
      },
    });
  }

  /** Writes only what differs from the stored record, and writes it again if NATS loses it. */
  set(record: RevisionRecord): void {
    // As it will be read back, so that the two can be compared, and safe from later changes by the caller.
    this.#want({ revision: record, record: decodeRevision(encodeRevision(record)) });
  }

  delete(revision: RevisionName): void {
    this.#want({ revision });
  }

  /** Resolves when everything set or deleted so far is stored. */
  flushed(): Promise<void> {
    if (this.#closing.signal.aborted || (this.#dirty.size === 0 && !this.#writing)) return Promise.resolve();
    return new Promise((resolve) => this.#flushWaiters.push(resolve));
  }

  close(): void {
    this.#closing.abort();
    this.#mirror.close();
    this.#releaseWaiters();
  }

  #want(wanted: Wanted): void {
    // A bad name fails here, in front of the caller.
    revisionTokens(wanted.revision);
    const id = revisionId(wanted.revision);
    this.#wanted.set(id, wanted);
    this.#mark(id);
  }

  #mark(id: string): void {
    this.#dirty.add(id);
    if (!this.#writing) void this.#writeAll();
  }

  #releaseWaiters(): void {
    for (const resolve of this.#flushWaiters.splice(0)) resolve();
  }

  async #writeAll(): Promise<void> {
    const { signal } = this.#closing;
    const retry = new Retry(this.#link, 'write to the registry');
    this.#writing = true;
    while (this.#dirty.size > 0) {
      const session = await this.#link.nextSession(signal);
      // The mirror calls again once it knows what is stored.
      if (!session || !this.#mirror.live) break;
      const ids = [...this.#dirty].slice(0, WRITES_AT_ONCE);
      const outcomes = await Promise.allSettled(ids.map((id) => this.#write(session, id)));
      const failure = outcomes.find((outcome) => outcome.status === 'rejected');
      if (failure) await retry.failed(failure.reason, signal);
      else retry.succeeded();
    }
    this.#writing = false;
    if (this.#dirty.size === 0) this.#releaseWaiters();
  }

  /** What the bucket holds, as far as we know. */
  #stored(id: string): RegistryEntry | undefined {
    const seen = this.#mirror.entries.get(id);
    const written = this.#written.get(id);
    const ourSequence = written?.sequence ?? this.#deleted.get(id) ?? 0;
    return seen && !this.#mirror.isLost(seen) && seen.sequence > ourSequence ? seen : written;
  }

  async #write(session: Session, id: string): Promise<void> {
    this.#dirty.delete(id);
    const wanted = this.#wanted.get(id);
    try {
      if (wanted?.record) await this.#store(session, id, wanted.record);
      else if (wanted) await this.#erase(session, id, wanted);
    } catch (error) {
      if (error instanceof TooLarge)
        return this.#link.log.error({ revision: id, error: messageOf(error) }, 'cannot register');
      this.#dirty.add(id);
      throw error;
    }
  }

  async #store(session: Session, id: string, record: RevisionRecord): Promise<void> {
    const stored = this.#stored(id);
    if (isDeepStrictEqual(stored?.record, record)) return;
    const registeredAtMs = (stored ?? this.#mirror.entries.get(id))?.registeredAtMs ?? Date.now();
    const entry = { record, registeredAtMs, predecessorSequence: await findPredecessor(session, record, stored) };
    this.#written.set(id, { ...entry, sequence: await storeEntry(session, entry) });
    this.#deleted.delete(id);
  }

  async #erase(session: Session, id: string, wanted: Wanted): Promise<void> {
    const sequence = await deleteEntry(session, wanted.revision);
    this.#written.delete(id);
    if (this.#mirror.entries.has(id)) this.#deleted.set(id, sequence);
    if (this.#wanted.get(id) === wanted) this.#wanted.delete(id);
  }
}
