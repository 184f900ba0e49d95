import { messageOf } from '@tidegate/base';
import { type RevisionFilter, type RevisionName, revisionId, revisionOfSubject } from '@tidegate/protocol';
import { lastMessage, type StoredMessage } from '../connection/jetstream/calls.ts';
import { ensureStores, REGISTRY, type Store, stateOf } from '../connection/jetstream/stores.ts';
import { type ReadOptions, readLatest } from '../connection/jetstream/stream-reader.ts';
import type { Link, Session } from '../connection/link.ts';
import type { Registry } from '../types.ts';
import { deleteEntry, entryOf, isTombstone, registeredAtMsOf, storeEntry } from './entry.ts';
import { RegistryMirror } from './mirror.ts';
import { ReconcilingWriter } from './writer.ts';

export interface Keyed {
  revision: RevisionName;
  message: StoredMessage;
}

/** The last message of each revision that matches, in the order of the stream. A missing store has none. */
export async function lastMessages(
  session: Session,
  store: Store,
  filter: RevisionFilter,
  options: Pick<ReadOptions, 'start' | 'headersOnly'>,
): Promise<Keyed[]> {
  const [stream, subject] = [store.stream, store.subject(filter)];
  const messages =
    filter.namespace && filter.name
      ? [await lastMessage(session, stream, subject)]
      : (await stateOf(session, store)) && (await readLatest(session, { stream, subject, ...options }));
  return (messages ?? []).flatMap((message) => {
    const revision = message && revisionOfSubject(message.subject);
    return revision ? [{ revision, message }] : [];
  });
}

async function registered(session: Session, filter: RevisionFilter, headersOnly = false): Promise<Keyed[]> {
  const all = await lastMessages(session, REGISTRY, filter, { start: 'all', headersOnly });
  return all.filter(({ message }) => !isTombstone(message));
}

export async function registeredNames(session: Session, filter: RevisionFilter): Promise<RevisionName[]> {
  return (await registered(session, filter, true)).map(({ revision }) => revision);
}

export const byRevisionId = (a: RevisionName, b: RevisionName): number => (revisionId(a) < revisionId(b) ? -1 : 1);

export function registryOn(link: Link): Registry {
  return {
    async get(revision) {
      const [found] = await registered(await link.requireSession(), revision);
      return found && entryOf(found.message, revision).record;
    },

    async list(filter = {}) {
      const readable = ({ message, revision }: Keyed) => {
        try {
          return [entryOf(message, revision).record];
        } catch (error) {
          link.log.warn(
            { revision: revisionId(revision), error: messageOf(error) },
            'ignored a record of the registry',
          );
          return [];
        }
      };
      return (await registered(await link.requireSession(), filter)).flatMap(readable).sort(byRevisionId);
    },

    async put(record) {
      const session = await link.requireSession();
      await ensureStores(session, [REGISTRY], link.settings.natsReplicas);
      const [found] = await registered(session, record);
      await storeEntry(session, { record, registeredAtMs: found ? registeredAtMsOf(found.message) : Date.now() });
    },

    async delete(revision) {
      const session = await link.requireSession();
      const [found] = await registered(session, revision);
      if (found) await deleteEntry(session, revision);
      return found !== undefined;
    },

    watch: (listener) => new RegistryMirror(link, listener),
    writer: () => new ReconcilingWriter(link),
  };
}
