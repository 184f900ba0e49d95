// The ways of moving through a revision's past. Each is a change of address, so the back button undoes it.
import { type RevisionName, revisionId } from '@tidegate/protocol';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type RevisionPlace, rangeParameters, revisionLink } from '../address/route.ts';
import { navigate } from '../address/use-route.ts';
import { type Reading, readingAt } from '../charts/reading.ts';
import type { System } from '../gateway/system.ts';
import { timeOf } from '../time/format.ts';
import {
  around,
  contains,
  lengthOf,
  middleOf,
  type Period,
  panned,
  type Range,
  rounded,
  within,
  zoomedIn,
  zoomedOut,
} from '../time/range.ts';
import type { Frame } from './frame.ts';
import { isObserved } from './steps.ts';
import { tellingMoment } from './telling-moment.ts';

interface Standpoint extends RevisionPlace {
  frame: Frame;
  /** From the oldest time that is kept until now. */
  bounds: Period;
}

/** The first of those with the most pods, where the burst began. With the same pods throughout, the highest load. */
function peakOf(readings: Reading[]): Reading | undefined {
  const observed = readings.filter(isObserved);
  const isLevel = observed.every(({ values }) => values.desired === observed[0]?.values.desired);
  const heightOf = ({ values }: Reading) => (isLevel ? (values.peak ?? values.current) : values.desired) ?? 0;
  const most = Math.max(...observed.map(heightOf));
  return observed.find((reading) => heightOf(reading) === most);
}

export function useTravel(system: System, revision: RevisionName, { frame, bounds, range, atMs }: Standpoint) {
  const { period, readings, stepMs, changes } = frame;
  const link = (place: RevisionPlace) => revisionLink(revisionId(revision), place);
  const show = (next: Range | undefined) => navigate(link({ range: next, atMs }));
  const isFollowing = range !== undefined && 'lastMs' in range;
  const fixed = isFollowing || range?.toMs === Infinity ? rounded(period) : range;
  /** Choosing a moment fixes the range, so the address can be passed on as it is. */
  const linkAt = (timeMs: number | undefined) => link({ range: fixed, atMs: timeMs });

  // A search that ends after the person has gone elsewhere must not bring them back.
  const search = useRef<AbortController>();
  useLayoutEffect(() => () => search.current?.abort(), [location.hash]);

  async function momentIn(step: Period, pointedMs: number, signal: AbortSignal): Promise<number> {
    try {
      return tellingMoment(
        await system.client.getHistory(revision, { ...rangeParameters(step), signal }),
        step,
        pointedMs,
      );
    } catch {
      // The moment's own question then fails too, and says why.
      return pointedMs;
    }
  }

  async function choose(pointedMs: number): Promise<void> {
    search.current?.abort();
    const reading = readingAt(readings, pointedMs);
    if (!reading || !stepMs) {
      const change = reading?.isSample ? changes.findLast((each) => contains(reading, timeOf(each))) : undefined;
      return navigate(linkAt(change ? timeOf(change) : pointedMs));
    }
    search.current = new AbortController();
    const { signal } = search.current;
    const timeMs = await momentIn(within(reading, period), pointedMs, signal);
    if (!signal.aborted) navigate(linkAt(timeMs));
  }

  const actions = {
    choose,
    choosePeak() {
      const peak = peakOf(readings);
      if (peak) void choose(middleOf(within(peak, period)));
    },
    clear() {
      if (atMs !== undefined) navigate(link({ range }));
    },
    zoomTo: (dragged: Period) => show(around(middleOf(dragged), lengthOf(dragged), period)),
    zoomIn(pointedMs?: number) {
      const centreMs = pointedMs ?? (atMs !== undefined && contains(period, atMs) ? atMs : undefined);
      const closer = zoomedIn(period, centreMs ?? middleOf(period));
      show(isFollowing && centreMs === undefined ? { lastMs: lengthOf(closer) } : closer);
    },
    zoomOut: () =>
      show(isFollowing ? { lastMs: Math.min(2 * range.lastMs, lengthOf(bounds)) } : zoomedOut(period, bounds)),
    pan: (direction: -1 | 1) => show(panned(period, direction, bounds)),
  };
  return { actions, linkAt, link };
}
