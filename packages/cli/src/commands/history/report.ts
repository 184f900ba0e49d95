import { count, figure, formatDuration, MINUTE_MS } from '@tidegate/base';
import type { History } from '@tidegate/client';
import { revisionId } from '@tidegate/protocol';
import { printable, wrap } from '@tidegate/runtime';
import { NO_HISTORY } from '../../connection/history-problem.ts';
import { formatExactly, formatMinute, formatRange, zoneOf } from '../../terminal/time.ts';
import { chooseChanges, formatChange, realChanges } from './changes.ts';
import { columnCountOf, drawChart, UNKNOWN } from './chart.ts';
import { marksOf } from './marks.ts';
import { isObserved, panelsOf } from './panels.ts';

/** Half of the shortest retention, which leaves the other half for a difference between two clocks. */
const LEAST_KEPT_MS = 30 * MINUTE_MS;
const CONTINUED = ' \\';

export interface View {
  width: number;
  nowMs: number;
  /** The flags with which another command reaches the same place. */
  source: string[];
  peakMs?: number;
  /** Earlier than the history's start where the chart leaves out a time of which nothing is known. */
  askedSince?: string;
}

/** Why some or all of the range cannot be had, if that is so. */
export function describeRetention({ since, stepMs, keptSince }: History, nowMs: number): string | undefined {
  const keptSinceMs = Date.parse(keptSince);
  if (nowMs - keptSinceMs < LEAST_KEPT_MS) return NO_HISTORY;
  // The start was moved back to a whole step, which is nothing that the user asked for.
  if (Date.parse(since) + stepMs > keptSinceMs) return undefined;
  return `The range reaches past the retention: nothing before ${formatMinute(keptSinceMs)} (${zoneOf(keptSinceMs)}) is kept. The aggregators' --history-retention sets that.`;
}

function chartOf(history: History, { width, nowMs }: View): string[] {
  const { steps, since, stepMs } = history;
  const [panels, marks] = [panelsOf(history), marksOf(history, nowMs)];
  const stepCount = steps.length;
  const columnMs = (stepCount * stepMs) / columnCountOf(stepCount, width);
  const each =
    columnMs > stepMs
      ? `A column is about ${formatDuration(Math.round(columnMs / MINUTE_MS) * MINUTE_MS)}`
      : `A bar is ${formatDuration(stepMs)}`;
  const legend = [
    wrap(`${each}, and shows its peak. Blank is zero, and ${UNKNOWN} is unknown.`, '', width),
    ...marks.map(({ symbol, meaning }) => symbol + wrap(printable(meaning), '  ', width).slice(1)),
  ];
  const chart = drawChart({ sinceMs: Date.parse(since), stepMs, stepCount, panels, marks }, width);
  return [chart.join('\n'), legend.join('\n')];
}

function changesOf({ changes, changesSince }: History, { width }: View): string[] {
  const all = realChanges(changes);
  const chosen = chooseChanges(all);
  const omitted = changes.reduce((sum, { omittedAfter }) => sum + omittedAfter, 0);
  const notes = [
    changesSince &&
      `There are too many changes for one answer, so before ${formatExactly(changesSince)} only those of policy were considered. A shorter range has the rest.`,
    omitted > 0 && `The history lacks ${count(omitted, 'further change')}, because the revision was past its cap.`,
  ].flatMap((note) => (note ? [wrap(note, '', width)] : []));
  const some = `The ${chosen.length} changes that matter most, of ${figure(all.length)}${changesSince ? ' or more' : ''}`;
  const title = all.length === 0 ? 'Nothing changed in this time.' : chosen.length < all.length ? some : 'Changes';
  return [[wrap(title, '', width), ...chosen.map((change) => formatChange(change, width))].join('\n'), ...notes];
}

const forShell = (word: string): string => (/^[\w./:+,=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Broken with backslashes, and only before a flag, so that it can be pasted whole. */
function formatCommand(words: string[], width: number): string {
  const [first, ...flags] = printable(words.map(forShell).join(' ')).split(/ (?=--)/);
  const lines = [`  ${first}`];
  for (const flag of flags) {
    const longer = `${lines.at(-1)} ${flag}`;
    if (longer.length + CONTINUED.length <= width) lines[lines.length - 1] = longer;
    else lines.push(`  ${flag}`.length + CONTINUED.length <= width ? `  ${flag}` : flag);
  }
  return lines.join(`${CONTINUED}\n`);
}

function commandsOf(history: History, { peakMs, source, width }: View): string[] {
  const [id, all] = [revisionId(history), realChanges(history.changes)];
  const command = (title: string, ...words: string[]) =>
    `${title}\n${formatCommand(['tidegate', ...words, ...source], width)}`;
  const range = ['--since', formatExactly(history.since), '--until', formatExactly(history.until)];
  return [
    ...(peakMs === undefined ? [] : [command('To explain the peak', 'explain', id, '--at', formatExactly(peakMs))]),
    ...(chooseChanges(all).length < all.length
      ? [command('To see every decision that is kept', 'watch', id, ...range)]
      : []),
  ];
}

export function formatHistory(history: History, view: View): string {
  const { since, until, steps, changes } = history;
  const { width, nowMs, askedSince = since } = view;
  const hasChart = steps.some(isObserved);
  const notes = [
    describeRetention(history, nowMs),
    askedSince < since && `Nothing was observed before that, back to ${formatMinute(askedSince)}.`,
    !hasChart && 'Nothing was observed in this time.',
  ];
  const opening = [`${revisionId(history)}, ${formatRange(since, until)}`, ...notes];
  return [
    opening.flatMap((text) => (text ? [wrap(text, '', width)] : [])).join('\n'),
    ...(hasChart ? chartOf(history, view) : []),
    ...(hasChart || changes.length > 0 ? changesOf(history, view) : []),
    ...commandsOf(history, view),
  ].join('\n\n');
}
