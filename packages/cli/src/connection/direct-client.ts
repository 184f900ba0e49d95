import type { Bus, FollowStart } from '@tidegate/bus';
import type { Client, WatchOptions } from '@tidegate/client';
import { describeRevision, notRegistered, summarizeRevisions } from '@tidegate/client/revisions';
import { momentOf } from '@tidegate/client/start-values';
import { revisionId } from '@tidegate/protocol';

function startOf({ afterSequence, since }: WatchOptions): FollowStart {
  if (afterSequence !== undefined) return { from: 'sequence', afterSequence };
  return since ? { from: 'time', timeMs: momentOf(since) } : { from: 'current' };
}

/** The gateway's client, answered straight from NATS, so that a command is written once for both. */
export function createDirectClient(bus: Bus): Client {
  return {
    async listRevisions({ namespace } = {}) {
      const filter = { namespace };
      return summarizeRevisions(
        ...(await Promise.all([bus.registry.list(filter), bus.decisions.latest(filter), bus.shards()])),
      );
    },

    async getRevision(revision) {
      const record = await bus.registry.get(revision);
      if (!record) throw notRegistered(revisionId(revision), await bus.storageProblem());
      const fresh = await bus.explain(revision);
      if (fresh) return describeRevision(record, { fresh });
      const [[published], storageProblem] = await Promise.all([bus.decisions.latest(revision), bus.storageProblem()]);
      return describeRevision(record, { published, storageProblem });
    },

    listShards: () => bus.shards(),

    async *watch(options = {}) {
      const { namespace, name, onEvent, signal = new AbortController().signal } = options;
      for await (const event of bus.decisions.follow({ namespace, name }, startOf(options), signal)) {
        if (event.kind === 'decision') yield event.decision;
        else if (event.kind === 'reset') onEvent?.({ type: 'reset', message: event.message });
        else onEvent?.({ type: 'caught-up', sequence: event.sequence });
      }
    },
  };
}
