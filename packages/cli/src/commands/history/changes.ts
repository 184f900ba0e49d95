// Chooses the changes that are worth a line, and words them.
import { count, figure } from '@tidegate/base';
import type { HistoryChange } from '@tidegate/client';
import { describePolicyChange } from '@tidegate/client/past';
import { printable, wrap } from '@tidegate/runtime';
import { formatExactly } from '../../terminal/time.ts';

/** With their explanations, about a screenful. */
const MOST_LISTED = 10;
const INDENT = '  ';

export interface ListedChange extends HistoryChange {
  /** The conditions that the change before it did not have. */
  begun: string[];
  cleared: string[];
}

const without = (some: string[], others: string[]) => some.filter((each) => !others.includes(each));

/** A sample that only tells of omitted changes is no change itself. */
export const realChanges = (changes: HistoryChange[]): ListedChange[] =>
  changes.flatMap((change, index) => {
    const { kinds, conditions } = change;
    const before =
      kinds.includes('conditions') || kinds.includes('start') ? changes[index - 1]?.conditions : conditions;
    const [begun, cleared] = [without(conditions, before ?? []), without(before ?? [], conditions)];
    return kinds.length > 0 ? [{ ...change, begun, cleared }] : [];
  });

/**
 * Takes in turn the latest change of policy, the next beginning of a condition and the next largest change of scale,
 * so that no kind crowds out another. The rise to the most pods, and each condition's first beginning, come first.
 */
export function chooseChanges(all: ListedChange[]): ListedChange[] {
  const sizeOf = ({ replicas, desiredReplicas }: ListedChange) => Math.abs(desiredReplicas - replicas);
  const scaling = all.filter(({ kinds }) => kinds.includes('scale'));
  const beginnings = all.filter(({ begun }) => begun.length > 0);
  const firstOfEach = [...new Set(beginnings.flatMap(({ begun }) => begun))].flatMap(
    (code) => beginnings.find(({ begun }) => begun.includes(code)) ?? [],
  );
  const highest = scaling.toSorted((a, b) => b.desiredReplicas - a.desiredReplicas).slice(0, 1);
  const rankings = [
    all.filter(({ kinds }) => kinds.includes('policy')).reverse(),
    [...firstOfEach, ...beginnings.reverse()],
    [...highest, ...scaling.toSorted((a, b) => sizeOf(b) - sizeOf(a))],
  ];
  const inTurn = Array.from({ length: MOST_LISTED }, (_, rank) => rankings.flatMap((ranking) => ranking[rank] ?? []));
  const chosen = new Set([...new Set([...inTurn.flat(), ...all])].slice(0, MOST_LISTED));
  return all.filter((change) => chosen.has(change));
}

function summaryOf(change: ListedChange): string {
  const { kinds, replicas, desiredReplicas, begun, cleared } = change;
  return [
    `${replicas === desiredReplicas ? '' : `${figure(replicas)} → `}${count(desiredReplicas, 'pod')}`,
    kinds.includes('start') && 'the history begins',
    kinds.includes('policy') && `policy: ${describePolicyChange(change)}`,
    begun.length > 0 && `${begun.join(', ')} began`,
    cleared.length > 0 && `${cleared.join(', ')} cleared`,
  ]
    .filter(Boolean)
    .join('; ');
}

export function formatChange(change: ListedChange, width: number): string {
  const [time, summary] = [INDENT + formatExactly(change.time), printable(summaryOf(change))];
  const beneath = (text: string) => wrap(text, INDENT.repeat(2), width);
  const heading = time.length + 2 + summary.length <= width ? `${time}  ${summary}` : `${time}\n${beneath(summary)}`;
  return `${heading}\n${beneath(printable(`${change.reason}: ${change.explanation}`))}`;
}
