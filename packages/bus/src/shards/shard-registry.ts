import { messageOf } from '@tidegate/base';
import type { RevisionRecord } from '@tidegate/protocol';
import { RefusedWrite } from '../connection/jetstream/errors.ts';
import { lastMessages } from '../connection/jetstream/latest.ts';
import { CHECKPOINTS, DECISIONS, ensureStores, REGISTRY } from '../connection/jetstream/stores.ts';
import { purge } from '../connection/jetstream/streams.ts';
import type { Link } from '../connection/link.ts';
import { isTombstone, storeEntry } from '../registry/entry.ts';
import { type RegistryListener, RegistryMirror } from '../registry/mirror.ts';

/** A record that NATS lost counts for this long. After that the shards must agree with those that never saw it. */
const REFILL_PATIENCE_MS = 60_000;
const TOMBSTONE_AGE_MS = 3_600_000;

/** An aggregator's view of the registry, and the upkeep that falls to it. */
export class ShardRegistry {
  readonly #mirror: RegistryMirror;
  /** Set whenever `oldestFirst` may give something new; the reader clears it. */
  hasChanged = false;
  #incarnation = '';
  #countsLostRecords = true;
  #patience: NodeJS.Timeout | undefined;
  readonly #link: Link;

  constructor(link: Link, listener: RegistryListener) {
    this.#link = link;
    this.#mirror = new RegistryMirror(link, {
      changed: (record) => listener.changed?.(record),
      removed: (revision) => listener.removed?.(revision),
      prepare: (session) => ensureStores(session, [REGISTRY, DECISIONS, CHECKPOINTS], link.settings.natsReplicas),
      synced: () => this.#synced(),
      reordered: () => {
        this.hasChanged = true;
      },
    });
  }

  get records(): ReadonlyMap<string, RevisionRecord> {
    return this.#mirror.records;
  }

  /** Whether the copy is complete and being kept up. */
  get live(): boolean {
    return this.#mirror.live;
  }

  /** Why the stores cannot be made or the registry read, where JetStream is the cause. */
  get failure(): Error | undefined {
    return this.#mirror.failure;
  }

  /** Ids, in the same order on every shard. */
  oldestFirst(): string[] {
    return [...this.#mirror.entries]
      .filter(([, entry]) => this.#countsLostRecords || !this.#mirror.isLost(entry))
      .sort(([a, first], [b, second]) => first.registeredAtMs - second.registeredAtMs || (a < b ? -1 : 1))
      .map(([id]) => id);
  }

  /** Without this, the bucket would keep a marker for every name that was ever deleted. */
  async sweepTombstones(olderThanMs = TOMBSTONE_AGE_MS): Promise<void> {
    try {
      const session = await this.#link.requireSession();
      for (const message of await lastMessages(session, REGISTRY, {}, { headersOnly: true })) {
        const isStale = isTombstone(message) && Date.now() - message.storedAtMs >= olderThanMs;
        if (isStale) await purge(session, REGISTRY.stream, { filter: message.subject, seq: message.sequence + 1 });
      }
    } catch (error) {
      this.#link.log.debug({ error: messageOf(error) }, 'cannot sweep the registry');
    }
  }

  close(): void {
    clearTimeout(this.#patience);
    this.#mirror.close();
  }

  async #synced(): Promise<void> {
    if (this.#incarnation !== this.#mirror.incarnation) {
      this.#incarnation = this.#mirror.incarnation;
      this.#countLostRecords(true);
      clearTimeout(this.#patience);
      this.#patience = setTimeout(() => this.#countLostRecords(false), REFILL_PATIENCE_MS);
    }
    // An unmanaged revision has no actuator to write it again.
    for (const entry of [...this.#mirror.entries.values()]) {
      if (entry.record.manager !== 'NONE' || !this.#mirror.isLost(entry)) continue;
      await storeEntry(await this.#link.requireSession(), { ...entry, predecessorSequence: 0 }, 0).catch((error) => {
        if (!(error instanceof RefusedWrite)) throw error;
      });
    }
  }

  #countLostRecords(counted: boolean): void {
    this.#countsLostRecords = counted;
    this.hasChanged = true;
  }
}
