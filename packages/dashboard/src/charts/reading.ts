// What charts are drawn from, whether it came from the history or from decisions.
import { contains, type Period } from '../time/range.ts';

/** What held over a period. A list of them is in order of time, and each begins where the one before ends. */
export interface Reading extends Period {
  /** A figure that is unknown is absent, and leaves a gap. */
  values: Record<string, number | undefined>;
  /** The gaps, states and conditions that are marked over it. */
  marks: string[];
  /** It is of its first instant, and the next follows so soon that a line may slope to it. */
  isSample?: boolean;
}

export interface Line {
  label: string;
  /** Its name among a reading's values. */
  field: string;
  /** The name of a colour in theme.css. */
  colour: string;
  /** A `band` is a pale area with no line, for the peaks behind a mean. */
  look?: 'line' | 'dashed' | 'filled' | 'band';
  /** It jumps from one sample to the next, as a number of pods does. */
  isStepped?: boolean;
}

export interface ChartContent {
  title: string;
  unit: string;
  lines: Line[];
  /** The marks that explain where it has no figures. */
  gaps: string[];
  isTall?: boolean;
  hasWholeNumbers?: boolean;
  /** A figure is absent because there was nothing to measure, and not because it is unknown. */
  isNone?(reading: Reading, line: Line): boolean;
}

export const readingAt = (readings: Reading[], timeMs: number): Reading | undefined =>
  readings.find((reading) => contains(reading, timeMs));

/** The unbroken periods that have this mark. */
export function periodsOf(readings: Reading[], mark: string): Period[] {
  const periods: Period[] = [];
  for (const { fromMs, toMs, marks } of readings) {
    if (!marks.includes(mark)) continue;
    const last = periods.at(-1);
    if (last?.toMs === fromMs) last.toMs = toMs;
    else periods.push({ fromMs, toMs });
  }
  return periods;
}
