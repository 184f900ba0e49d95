import { SECOND_MS } from '@tidegate/base';
import type { Decision, RevisionDetail } from '@tidegate/client';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { poll } from '../gateway/polling.ts';
import type { System } from '../gateway/system.ts';
import { isNotFound } from '../gateway/use-answer.ts';
import { Timeline } from './timeline.ts';

export interface Live {
  /** The last answer. It stays when the revision goes. */
  detail: RevisionDetail | undefined;
  isUnregistered: boolean;
  timeline: Timeline;
}

/** How a revision stands now. For one revision only: the caller keys its component by the revision. */
export function useLive(system: System, revision: RevisionName): Live {
  const timeline = useMemo(() => new Timeline(), []);
  const [standing, setStanding] = useState<Omit<Live, 'timeline'>>({ detail: undefined, isUnregistered: false });

  // Decisions are published only on change, so the curve between them comes from asking the owner each second.
  useEffect(() => {
    const stop = new AbortController();
    void poll(SECOND_MS, stop.signal, async () => {
      try {
        const detail = await system.client.getRevision(revision, { signal: stop.signal });
        if (detail.decision && detail.fresh) timeline.addFresh(detail.decision);
        else if (detail.decision) timeline.addPublished(detail.decision);
        if (!detail.fresh) timeline.addOutage(system.clock.now());
        setStanding({ detail, isUnregistered: false });
      } catch (error) {
        if (!isNotFound(error)) throw error;
        timeline.addOutage(system.clock.now());
        setStanding(({ detail }) => ({ detail, isUnregistered: true }));
      }
    });
    const listener = (decision: Decision) => {
      if (revisionId(decision) === revisionId(revision)) timeline.addPublished(decision);
    };
    system.decisionListeners.add(listener);
    return () => {
      stop.abort();
      system.decisionListeners.delete(listener);
    };
  }, [system, timeline]);

  return { ...standing, timeline };
}
