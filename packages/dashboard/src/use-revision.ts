import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { type Client, type Decision, GatewayError, type RevisionDetail } from '@tidegate/client';
import type { RevisionName } from '@tidegate/protocol';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { poll } from './polling.ts';
import type { System } from './system.ts';
import { Timeline } from './timeline.ts';

const SHORTEST_BACKFILL_MS = 10 * SECOND_MS;
/** An idle revision publishes only every five minutes, and the chart's left edge needs the decision before it. */
const LEAD_IN_MS = 6 * MINUTE_MS;

export interface LiveRevision {
  /** Undefined until the first answer. */
  detail: RevisionDetail | 'not-found' | undefined;
  timeline: Timeline;
  /** On the shard's clock, which the charts' times are on. */
  nowMs: number;
}

/** Gives false if part of that history has aged out. The stream is closed as soon as it has caught up. */
async function backfill(client: Client, revision: RevisionName, since: Date, timeline: Timeline, signal: AbortSignal) {
  const caughtUp = new AbortController();
  let isComplete = true;
  const decisions = client.watch({
    ...revision,
    since,
    signal: AbortSignal.any([signal, caughtUp.signal]),
    onEvent({ type }) {
      if (type === 'reset') isComplete = false;
      if (type === 'caught-up') caughtUp.abort();
    },
  });
  for await (const decision of decisions) timeline.addPublished(decision);
  return isComplete;
}

/** For one revision only: the caller keys its component by the revision. */
export function useRevision(system: System, { namespace, name }: RevisionName, rangeMs: number): LiveRevision {
  const timeline = useMemo(() => new Timeline(), []);
  const [detail, setDetail] = useState<LiveRevision['detail']>();
  const [clockOffsetMs, setClockOffsetMs] = useState(0);
  const [, setBackfills] = useState(0);

  // Decisions are published only on change, so the curve between them comes from asking the owner each second.
  useEffect(() => {
    const stop = new AbortController();
    void poll(SECOND_MS, stop.signal, async () => {
      try {
        const next = await system.client.getRevision({ namespace, name }, { signal: stop.signal });
        if (next.decision && next.fresh) {
          timeline.addFresh(next.decision);
          setClockOffsetMs(Date.parse(next.decision.time) - Date.now());
        } else if (next.decision) {
          timeline.addPublished(next.decision);
        }
        setDetail(next);
      } catch (error) {
        if (error instanceof GatewayError && error.code === 'not-found') setDetail('not-found');
      }
    });
    const listener = (decision: Decision) => {
      if (decision.namespace === namespace && decision.name === name) timeline.addPublished(decision);
    };
    system.decisionListeners.add(listener);
    return () => {
      stop.abort();
      system.decisionListeners.delete(listener);
    };
  }, [system, namespace, name, timeline]);

  const { epoch } = system;
  // A new epoch means that decisions were missed, so the history is read again.
  useEffect(() => {
    const stop = new AbortController();
    const load = async () => {
      // Where the range reaches past what NATS keeps, a shorter one may still be whole.
      for (let backMs = rangeMs + LEAD_IN_MS; backMs >= SHORTEST_BACKFILL_MS && !stop.signal.aborted; backMs /= 2) {
        const since = new Date(Date.now() - backMs);
        if (await backfill(system.client, { namespace, name }, since, timeline, stop.signal)) break;
      }
      setBackfills((backfills) => backfills + 1);
    };
    // A refusal here is also a refusal of the system's own stream, which shows it.
    load().catch(() => {});
    return () => stop.abort();
  }, [system, epoch, namespace, name, rangeMs, timeline]);

  return { detail, timeline, nowMs: Date.now() + clockOffsetMs };
}
