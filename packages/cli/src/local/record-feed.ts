import type { Registry, RegistryListener } from '@tidegate/bus';
import { type RevisionRecord, revisionId } from '@tidegate/protocol';

export interface RecordFeed extends Pick<Registry, 'watch'> {
  set(record: RevisionRecord): void;
}

/**
 * Gives the actuator's record straight to the activator or queue watcher in the same process. Requests then reach
 * a replica that starts while NATS is down, and on a shared NATS neither sees any revision but this run's.
 */
export function createRecordFeed(): RecordFeed {
  const records = new Map<string, RevisionRecord>();
  const listeners = new Set<RegistryListener>();
  return {
    set(record) {
      records.set(revisionId(record), record);
      for (const listener of listeners) listener.changed?.(record);
    },
    watch(listener) {
      listeners.add(listener);
      return { records, loaded: Promise.resolve(), close: () => void listeners.delete(listener) };
    },
  };
}
