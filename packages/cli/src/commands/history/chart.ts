// Draws panels of bars, and rows of marks, over one axis of time.
import { printable, wrap } from '@tidegate/runtime';
import type { Panel } from './panels.ts';
import { timeAxis } from './time-axis.ts';

/** Room for a label, and for the line beside it. */
const LABEL_WIDTH = 9;
const MARGIN = LABEL_WIDTH + 1;
const EIGHTHS = ' ▁▂▃▄▅▆▇█';
export const UNKNOWN = '·';

export interface Marks {
  label: string;
  symbol: string;
  /** For each step. */
  isMarked: boolean[];
}

export interface Chart {
  sinceMs: number;
  stepMs: number;
  stepCount: number;
  panels: Panel[];
  marks: Marks[];
}

/** Where there is room, every step gets the same number of columns. */
export function columnCountOf(stepCount: number, width: number): number {
  const room = width - MARGIN;
  return stepCount > room ? room : stepCount * Math.floor(room / stepCount);
}

/** The items that each column stands for. Every item is in at least one. */
function byColumn<Item>(items: Item[], columnCount: number): Item[][] {
  const firstOf = (column: number) => Math.floor((column * items.length) / columnCount);
  return Array.from({ length: columnCount }, (_, column) =>
    items.slice(firstOf(column), Math.max(firstOf(column) + 1, firstOf(column + 1))),
  );
}

const row = (label: string, line: string, cells: string[]): string =>
  `${label} `.padStart(LABEL_WIDTH) + line + cells.join('');

function bars({ peaks, top, topLabel, rows }: Panel, columnCount: number): string[] {
  // A column has the highest of its steps, and anything above zero shows.
  const heights = byColumn(peaks, columnCount).map((shared) => {
    const known = shared.filter((peak) => peak !== undefined);
    const peak = Math.max(...known);
    if (known.length === 0) return undefined;
    return peak > 0 ? Math.max(1, Math.round((peak / top) * rows * 8)) : 0;
  });
  return Array.from({ length: rows }, (_, fromTop) => {
    const below = (rows - 1 - fromTop) * 8;
    const cells = heights.map((height) =>
      height === undefined ? UNKNOWN : EIGHTHS.charAt(Math.min(8, Math.max(0, height - below))),
    );
    return fromTop === 0 ? row(topLabel, '┤', cells) : row('', '│', cells);
  });
}

export function drawChart({ sinceMs, stepMs, stepCount, panels, marks }: Chart, width: number): string[] {
  const columnCount = columnCountOf(stepCount, width);
  const axis = timeAxis({ sinceMs, untilMs: sinceMs + stepCount * stepMs, columnCount, room: width - MARGIN });
  return [
    ...panels.flatMap((panel) => [wrap(printable(panel.title), '', width), ...bars(panel, columnCount)]),
    ...marks.map(({ label, symbol, isMarked }) =>
      row(
        label,
        '│',
        byColumn(isMarked, columnCount).map((shared) => (shared.includes(true) ? symbol : ' ')),
      ),
    ),
    row('', '└', [axis.line]),
    axis.zone.padStart(LABEL_WIDTH - 1).padEnd(MARGIN) + axis.times,
    ''.padEnd(MARGIN) + axis.dates,
  ].map((line) => line.trimEnd());
}
