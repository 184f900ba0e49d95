import { type RevisionFilter, type RevisionName, type RevisionRecord, revisionId } from '@tidegate/protocol';
import { ensureStores, REGISTRY } from '../connection/jetstream/stores.ts';
import type { Link } from '../connection/link.ts';
import {
  deleteEntry,
  entryOf,
  findPredecessor,
  readableEntryOf,
  registered,
  registeredAtMsOf,
  storeEntry,
} from './entry.ts';
import { type RegistryListener, RegistryMirror, type RegistryView } from './mirror.ts';
import { RegistryWriter } from './writer.ts';

export interface Registry {
  get(revision: RevisionName): Promise<RevisionRecord | undefined>;
  list(filter?: RevisionFilter): Promise<RevisionRecord[]>;
  put(record: RevisionRecord): Promise<void>;
  /** Also forgets its latest decision and its snapshot, but not the history. Gives false where there was no record. */
  delete(revision: RevisionName): Promise<boolean>;
  watch(listener: RegistryListener): RegistryView;
  writer(): RegistryWriter;
}

export const byRevisionId = (a: RevisionName, b: RevisionName): number => (revisionId(a) < revisionId(b) ? -1 : 1);

export function registryOn(link: Link): Registry {
  return {
    async get(revision) {
      const [found] = await registered(await link.requireSession(), revision);
      return found && entryOf(found, revision).record;
    },

    async list(filter = {}) {
      const found = await registered(await link.requireSession(), filter);
      return found.flatMap((each) => readableEntryOf(each, each.revision, link.log)?.record ?? []).sort(byRevisionId);
    },

    async put(record) {
      const session = await link.requireSession();
      await ensureStores(session, [REGISTRY], link.settings.natsReplicas);
      const [found] = await registered(session, record);
      const stored = found && readableEntryOf(found, record, link.log);
      const registeredAtMs = found ? registeredAtMsOf(found) : Date.now();
      const predecessorSequence = await findPredecessor(session, record, stored);
      await storeEntry(session, { record, registeredAtMs, predecessorSequence });
    },

    async delete(revision) {
      const session = await link.requireSession();
      const [found] = await registered(session, revision);
      if (found) await deleteEntry(session, revision);
      return found !== undefined;
    },

    watch: (listener) => new RegistryMirror(link, listener),
    writer: () => new RegistryWriter(link),
  };
}
