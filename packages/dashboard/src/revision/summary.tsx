import { figure, percent, SECOND_MS } from '@tidegate/base';
import { roughly } from '@tidegate/client/wording';
import type { Reading } from '../charts/reading.ts';
import { type Figure, Figures } from '../parts/basics.tsx';
import { formatDay, formatMinute } from '../time/format.ts';
import { lengthOf, within } from '../time/range.ts';
import type { Frame } from './frame.ts';

function highest(label: string, readings: Reading[], field: string, unit?: string): Figure {
  const most = Math.max(...readings.map(({ values }) => values[field] ?? -1));
  const first = readings.find(({ values }) => values[field] === most);
  if (!first) return { label, value: 'unknown', note: '' };
  return { label, value: roughly(most), unit, note: `${formatDay(first.fromMs)} ${formatMinute(first.fromMs)}` };
}

function knownShareOf({ readings, period, stepMs }: Frame): number {
  const knownMsOf = (reading: Reading) => {
    const shownMs = lengthOf(within(reading, period));
    if (!stepMs) return reading.values.current === undefined ? 0 : shownMs;
    return Math.min(shownMs, (reading.values.knownSeconds ?? 0) * SECOND_MS);
  };
  return readings.reduce((sum, reading) => sum + knownMsOf(reading), 0) / lengthOf(period);
}

/** In the decision's place, for a past range in which no moment is chosen yet. */
export function Summary({ frame, isCut }: { frame: Frame; isCut: boolean }) {
  const { readings, stepMs, loadUnit, changes } = frame;
  const figures = [
    highest('Most pods', readings, 'desired'),
    highest('Highest load', readings, stepMs ? 'peak' : 'current', loadUnit),
    { label: 'Changes', value: `${figure(changes.length)}${isCut ? '+' : ''}`, note: 'in the list below' },
    { label: 'Load is known for', value: percent(knownShareOf(frame)), note: 'of the range' },
  ];
  return (
    <section class="card verdict" aria-label="This range">
      <header>
        <h2>This range</h2>
      </header>
      <Figures figures={figures} />
      <p class="muted">Choose a moment in a chart, or a change in the list, to see the decision that was in force.</p>
    </section>
  );
}
