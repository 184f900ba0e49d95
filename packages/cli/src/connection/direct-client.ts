import { readValue } from '@tidegate/base';
import type { Bus, FollowStart } from '@tidegate/bus';
import type { Client, HistoryClient, RangeOptions } from '@tidegate/client';
import { describeRevision, notRegistered, summarizeRevisions } from '@tidegate/client/revisions';
import { readMoment, readRange, readWatchRange, stepLength, textOf } from '@tidegate/client/start-values';
import { Archive } from '@tidegate/history/reading';
import { revisionId } from '@tidegate/protocol';

export type FullClient = Client & HistoryClient;

function startOf(afterSequence: number | undefined, sinceMs: number | undefined): FollowStart {
  if (afterSequence !== undefined) return { from: 'sequence', afterSequence };
  return sinceMs === undefined ? { from: 'current' } : { from: 'time', timeMs: sinceMs };
}

const textsOf = ({ since, until }: RangeOptions) => ({ since: textOf(since), until: textOf(until) });

/** As in the gateway, each question has one "now". */
function historyClientOn(bus: Bus): HistoryClient {
  const archiveAt = (nowMs: number) => new Archive(bus, () => nowMs);
  return {
    async getHistory(revision, { step, ...range } = {}) {
      const [nowMs, stepMs] = [Date.now(), step ? readValue(stepLength, step, 'step') : undefined];
      return archiveAt(nowMs).history(revision, { ...readRange(textsOf(range), nowMs), stepMs });
    },
    async getDecisionAt(revision, at) {
      const nowMs = Date.now();
      return archiveAt(nowMs).decisionAt(revision, readMoment(textOf(at) ?? '', 'at', nowMs));
    },
    async getSavings({ namespace, name, ...range } = {}) {
      const nowMs = Date.now();
      return archiveAt(nowMs).savings({ namespace, name }, readRange(textsOf(range), nowMs));
    },
  };
}

/** The gateway's client, answered straight from NATS, so that a command is written once for both. */
export function createDirectClient(bus: Bus): FullClient {
  return {
    ...historyClientOn(bus),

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
      const { namespace, name, afterSequence, onEvent, onGap, signal = new AbortController().signal } = options;
      const asked = { ...textsOf(options), isResumed: afterSequence !== undefined };
      const { sinceMs, untilMs } = readWatchRange(asked, Date.now());
      const [filter, start] = [{ namespace, name }, startOf(afterSequence, sinceMs)];
      const events =
        untilMs === undefined
          ? bus.decisions.follow(filter, start, signal)
          : bus.decisions.followUntil(filter, start, untilMs, signal);
      for await (const event of events) {
        if (event.kind === 'decision') yield event.decision;
        else if (event.kind === 'gap') onGap?.(event.gap);
        else if (event.kind === 'reset') onEvent?.({ type: 'reset', message: event.message });
        else onEvent?.({ type: 'caught-up', sequence: event.sequence });
      }
    },
  };
}
