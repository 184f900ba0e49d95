import { formatDuration, SECOND_MS } from '@tidegate/base';
import { useMemo } from 'preact/hooks';
import { Chart } from '../charts/chart.tsx';
import { type CursorActions, useCursor } from '../charts/cursor.ts';
import { type Reading, readingAt } from '../charts/reading.ts';
import { formatMoment, formatPeriod, timeOf } from '../time/format.ts';
import { contains } from '../time/range.ts';
import type { Frame } from './frame.ts';
import { Lanes } from './lanes.tsx';
import { describeMark, inOrder, PARTLY_UNKNOWN } from './marks.ts';
import { isObserved } from './steps.ts';

interface OverTimeProps {
  frame: Frame;
  chosenMs: number | undefined;
  isLoading: boolean;
  actions: CursorActions & { choosePeak(): void };
  linkAt(atMs: number): string;
}

function describeReading(reading: Reading, { stepMs }: Frame): string {
  const marks = inOrder(reading.marks).map((mark) =>
    mark === PARTLY_UNKNOWN
      ? `Known for ${formatDuration((reading.values.knownSeconds ?? 0) * SECOND_MS)}`
      : describeMark(mark).label,
  );
  const isInstant = !stepMs && reading.isSample;
  return [isInstant ? formatMoment(reading.fromMs) : formatPeriod(reading), ...marks].join(' · ');
}

/** The charts of a range, on one time axis and with one cursor. */
export function OverTime({ frame, chosenMs, isLoading, actions, linkAt }: OverTimeProps) {
  const { period, readings, charts, changes, stepMs } = frame;
  const restingMs = chosenMs !== undefined && contains(period, chosenMs) ? chosenMs : undefined;
  const cursor = useCursor(period, readings, restingMs, actions);
  // The history's last step may not have been saved yet.
  const last = readings.findLast((reading) => isObserved(reading) || reading.marks.length > 0);
  const timeMs = cursor.pointedMs ?? restingMs ?? Math.min(last?.toMs ?? Infinity, period.toMs) - 1;
  const reading = readingAt(readings, timeMs);
  const legend = { timeMs, when: reading ? describeReading(reading, frame) : formatMoment(timeMs) };

  const policyChanges = useMemo(() => changes.filter(({ kinds }) => kinds.includes('policy')), [changes]);
  // Moving the cursor draws this part again, and the lanes do not depend on it.
  const lanes = useMemo(() => <Lanes frame={frame} policyChanges={policyChanges} linkAt={linkAt} />, [frame, linkAt]);
  const shared = { readings, shown: period, cursor, chosenMs, legend, rulesMs: policyChanges.map(timeOf) };

  return (
    <section class="card over-time" aria-label="Over time" aria-busy={isLoading}>
      <header>
        <h2>{stepMs ? `In steps of ${formatDuration(stepMs)}` : 'By the second'}</h2>
        <button type="button" class="small" onClick={actions.choosePeak}>
          Explain the peak
        </button>
      </header>
      {lanes}
      <p class="readout">
        Figures for <b>{legend.when}</b>
      </p>
      {charts.map((content) => (
        <Chart key={content.title} content={content} {...shared} />
      ))}
      <p id="chart-keys" class="aside">
        Click to explain a moment, or drag to zoom.{' '}
        <span class="keys">
          Keys: <kbd>←</kbd> <kbd>→</kbd> read, <kbd>Enter</kbd> explains, <kbd>+</kbd> <kbd>-</kbd> zoom,{' '}
          <kbd>PgUp</kbd> <kbd>PgDn</kbd> pan.
        </span>
      </p>
    </section>
  );
}
