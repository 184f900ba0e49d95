import { SECOND_MS } from '@tidegate/base';
import { decodeAs, toNumber } from './decoding.ts';
import { tidegate } from './generated/history.js';

/** One series over one row. The mean and the peak are of the seconds in which it was known. */
export interface Level {
  seconds: number;
  mean: number;
  peak: number;
}

/** A stretch of a revision's past, in whole seconds. A series that is absent was unknown throughout. */
export interface Row {
  startMs: number;
  endMs: number;
  levels: Map<string, Level>;
}

export function addToLevel(levels: Map<string, Level>, name: string, seconds: number, mean: number, peak = mean): void {
  const level = levels.get(name);
  if (!level) {
    levels.set(name, { seconds, mean, peak });
    return;
  }
  level.seconds += seconds;
  level.mean += ((mean - level.mean) * seconds) / level.seconds;
  level.peak = Math.max(level.peak, peak);
}

/** The least figure that is not stored as zero is 10 to this power. */
const LEAST_EXPONENT = -6;
/** Looked up, because `**` would take most of the time of reading a table. */
const POWERS = Array.from({ length: 40 }, (_, exponent) => Number(`1e${exponent}`));
const MOST_FIGURE = 1e30;

/** Dividing by a whole power gives the double that is nearest to the decimal, which multiplying by 0.1 does not. */
const shifted = (value: number, places: number): number =>
  places < 0 ? value / (POWERS[-places] as number) : value * (POWERS[places] as number);

/** Figures that are close have ranks that are close, at any size, so their difference fits in a byte. */
function rankOf(value: number, digits: number): number {
  if (value < 0) return -rankOf(-value, digits);
  if (!(value >= shifted(1, LEAST_EXPONENT))) return 0;
  const size = Math.min(value, MOST_FIGURE);
  const [exponent, least] = [Math.floor(Math.log10(size)), shifted(1, digits - 1)];
  return (exponent - LEAST_EXPONENT) * 9 * least + Math.round(shifted(size, digits - 1 - exponent)) - least + 1;
}

function figureAt(rank: number, digits: number): number {
  if (rank <= 0) return rank && -figureAt(-rank, digits);
  const least = shifted(1, digits - 1);
  const decade = Math.floor((rank - 1) / (9 * least));
  return shifted(least + rank - 1 - decade * 9 * least, decade + LEAST_EXPONENT - digits + 1);
}

/** Gives a column's figures in turn. */
function figuresIn(differences: readonly number[], digits: number): () => number {
  let index = 0;
  let rank = 0;
  let figure = 0;
  return () => {
    const difference = differences[index++];
    if (!difference) return figure;
    rank += difference;
    figure = figureAt(rank, digits);
    return figure;
  };
}

function seriesOf(rows: readonly Row[], name: string, digits: number): tidegate.v1.RowTable.ISeries {
  const [seconds, means, peaks]: [number[], number[], number[]] = [[], [], []];
  let [lastMean, lastPeak] = [0, 0];
  for (const { levels } of rows) {
    const level = levels.get(name);
    seconds.push(level ? Math.max(1, Math.round(level.seconds)) : 0);
    if (!level) continue;
    const [mean, peak] = [rankOf(level.mean, digits), rankOf(level.peak, digits)];
    means.push(mean - lastMean);
    peaks.push(peak - lastPeak);
    [lastMean, lastPeak] = [mean, peak];
  }
  return { name, digits, seconds, means, peaks };
}

/** @param rows In order of their starts. */
export function encodeRows(rows: readonly Row[], digitsOf: (series: string) => number): Uint8Array {
  const names = new Set<string>();
  for (const { levels } of rows) for (const name of levels.keys()) names.add(name);
  return tidegate.v1.RowTable.encode({
    firstStart: (rows[0]?.startMs ?? 0) / SECOND_MS,
    startSteps: rows.map(({ startMs }, index) => (startMs - (rows[index - 1]?.startMs ?? startMs)) / SECOND_MS),
    lengths: rows.map(({ startMs, endMs }) => (endMs - startMs) / SECOND_MS),
    series: [...names].map((name) => seriesOf(rows, name, digitsOf(name))),
  }).finish();
}

/** A long range has tens of thousands of figures. Choosing and joining them as they are read spares an object for each. */
export interface RowChoice {
  /** The series that are wanted. Default: all. */
  only?: ReadonlySet<string>;
  /** Neighbors in one group become one row, and a row in none is left out. Default: each is a group. */
  groupOf?(startMs: number, endMs: number): number | undefined;
}

/** For each stored row, the one that it goes into. */
function destinationsOf(table: tidegate.v1.RowTable, { groupOf }: RowChoice): (Row | undefined)[] {
  let startMs = table.firstStart * SECOND_MS;
  let last: { group: number; row: Row } | undefined;
  return table.lengths.map((length, index) => {
    startMs += toNumber(table.startSteps[index] ?? 0) * SECOND_MS;
    const endMs = startMs + length * SECOND_MS;
    const group = groupOf ? groupOf(startMs, endMs) : index;
    if (group === undefined) return undefined;
    if (last?.group !== group) last = { group, row: { startMs, endMs, levels: new Map() } };
    last.row.endMs = endMs;
    return last.row;
  });
}

/** @throws DecodeError */
export function decodeRows(bytes: Uint8Array, choice: RowChoice = {}): Row[] {
  const table = decodeAs('RowTable', tidegate.v1.RowTable, bytes);
  const rows = destinationsOf(table, choice);
  for (const { name, digits, seconds, means, peaks } of table.series as tidegate.v1.RowTable.Series[]) {
    if (choice.only && !choice.only.has(name)) continue;
    const [nextMean, nextPeak] = [figuresIn(means, digits), figuresIn(peaks, digits)];
    for (let index = 0; index < rows.length; index++) {
      const known = seconds[index];
      if (!known) continue;
      const mean = nextMean();
      const peak = nextPeak();
      const row = rows[index];
      if (row) addToLevel(row.levels, name, known, mean, peak);
    }
  }
  return [...new Set(rows)].filter((row) => row !== undefined);
}
