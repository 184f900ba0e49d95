// The strips above the charts: one for the changes of policy, and one for each kind of mark.
import type { HistoryChange } from '@tidegate/client';
import { describePolicyChange } from '@tidegate/client/past';
import { placeOver } from '../charts/placing.ts';
import { periodsOf } from '../charts/reading.ts';
import { formatMoment, formatPeriod, timeOf } from '../time/format.ts';
import { contains, lengthOf, middleOf, type Period, within } from '../time/range.ts';
import type { Frame } from './frame.ts';
import { conditionMark, describeMark, GAPS, inOrder } from './marks.ts';

/** Of a lane's width: about what a label takes on a phone. */
const LEAST_LABEL_SHARE = 0.25;

interface LanesProps {
  frame: Frame;
  policyChanges: HistoryChange[];
  linkAt(atMs: number): string;
}

/** The change that brought a condition, or else the middle, which is surely within it. */
function momentOf(mark: string, period: Period, changes: HistoryChange[]): number {
  const onset = changes.find(
    (change) => contains(period, timeOf(change)) && change.conditions.some((code) => conditionMark(code) === mark),
  );
  return onset ? timeOf(onset) : middleOf(period);
}

/** Beside a period or inside one, wherever there is most room. With little anywhere, it lies over the lane's start. */
function placeOfLabel(periods: Period[], shown: Period) {
  const edges = [shown.fromMs, ...periods.flatMap(({ fromMs, toMs }) => [fromMs, toMs]), shown.toMs];
  const stretches = edges.slice(1).map((toMs, index) => ({ fromMs: edges[index] ?? toMs, toMs }));
  const widest = stretches.reduce((best, each) => (lengthOf(each) > lengthOf(best) ? each : best));
  if (lengthOf(widest) < LEAST_LABEL_SHARE * lengthOf(shown)) return undefined;
  return { ...placeOver(widest, shown), textAlign: widest === stretches[0] ? 'right' : 'left' };
}

/** Each change has its words in the room up to the next. The first has them on its left if there is more room there. */
function PolicyLane({ frame: { period: shown }, policyChanges, linkAt }: LanesProps) {
  return (
    <li class="policy" aria-label="Policy">
      {policyChanges.map((change, index) => {
        const [atMs, next, text] = [timeOf(change), policyChanges[index + 1], describePolicyChange(change)];
        const [left, right] = [
          { ...shown, toMs: atMs },
          { fromMs: atMs, toMs: next ? timeOf(next) : shown.toMs },
        ];
        const isOnLeft = index === 0 && lengthOf(left) > lengthOf(right);
        return (
          <a
            key={change.time}
            href={linkAt(atMs)}
            tabIndex={-1}
            title={`${formatMoment(atMs)}: ${text}`}
            class={isOnLeft ? 'on-left' : undefined}
            style={placeOver(isOnLeft ? left : right, shown)}
          >
            Policy: {text}
          </a>
        );
      })}
    </li>
  );
}

/** Its links are no tab stops, since there can be hundreds, and the keyboard reaches the same through the charts. */
export function Lanes(props: LanesProps) {
  const { frame, policyChanges, linkAt } = props;
  const { period: shown, readings, changes } = frame;
  const marks = inOrder(readings.flatMap((reading) => reading.marks));
  return (
    <ul class="lanes" aria-label="Marks">
      {policyChanges.length > 0 && <PolicyLane {...props} />}
      {marks.map((mark) => {
        const { label, tone } = describeMark(mark);
        const periods = periodsOf(readings, mark).map((period) => within(period, shown));
        return (
          <li key={mark} class={tone} aria-label={label}>
            <span style={placeOfLabel(periods, shown)}>{label}</span>
            {periods.map((period) => (
              <a
                key={period.fromMs}
                href={linkAt(momentOf(mark, period, changes))}
                tabIndex={-1}
                title={`${label}: ${formatPeriod(period)}`}
                class={GAPS.includes(mark) ? `gap ${mark}` : undefined}
                style={placeOver(period, shown)}
              >
                <span class="unseen">{formatPeriod(period)}</span>
              </a>
            ))}
          </li>
        );
      })}
    </ul>
  );
}
