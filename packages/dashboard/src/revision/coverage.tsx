import { Notice } from '../parts/basics.tsx';
import { formatMoment, formatPeriod } from '../time/format.ts';
import { lengthOf, type Period, within } from '../time/range.ts';
import type { Frame } from './frame.ts';
import { isObserved } from './steps.ts';

/** Where less of a range than this was observed, the charts are mostly gap. */
const LEAST_TELLING_SHARE = 0.2;

interface CoverageProps {
  frame: Frame;
  keptSinceMs: number;
  linkTo(range: Period): string;
}

/** Says why the charts are empty, or nearly so. */
export function Coverage({ frame: { period, readings, stepMs }, keptSinceMs, linkTo }: CoverageProps) {
  if (!stepMs) return null;
  const [first, last] = [readings.find(isObserved), readings.findLast(isObserved)];
  const observed = first && last && within({ fromMs: first.fromMs, toMs: last.toMs }, period);
  const isPastRetention = period.fromMs < keptSinceMs - stepMs;
  const isSparse = !observed || lengthOf(observed) < LEAST_TELLING_SHARE * lengthOf(period);
  if (!isSparse && !isPastRetention) return null;
  return (
    <Notice tone="quiet">
      {isPastRetention && `Nothing from before ${formatMoment(keptSinceMs)} is kept. `}
      {!observed && 'The history has nothing for this range.'}
      {observed && isSparse && (
        <>
          All that was observed lies within {formatPeriod(observed)}. <a href={linkTo(observed)}>Zoom to it</a>
        </>
      )}
    </Notice>
  );
}
