import { count, figure } from '@tidegate/base';
import type { HistoryChange } from '@tidegate/client';
import { conditionsOf } from '@tidegate/client/conditions';
import { describePolicyChange } from '@tidegate/client/past';
import { Badge, Card, Empty, Notice } from '../parts/basics.tsx';
import { useFirstFew } from '../parts/first-few.tsx';
import { toneOf } from '../state.ts';
import { formatMoment, timeOf } from '../time/format.ts';

const FIRST_SHOWN = 10;

function What({ change }: { change: HistoryChange }) {
  const { kinds, replicas, desiredReplicas } = change;
  const conditions = conditionsOf(change);
  return (
    <span class="what">
      <b>
        {replicas !== desiredReplicas && `${figure(replicas)} → `}
        {count(desiredReplicas, 'pod')}
      </b>
      {kinds.includes('start') && <span class="muted">the first that is kept</span>}
      {kinds.includes('policy') && <span class="policy-change">Policy: {describePolicyChange(change)}</span>}
      {conditions.map((condition) => (
        <Badge key={condition.code} label={condition.label} tone={toneOf([condition])} />
      ))}
      {kinds.includes('conditions') && conditions.length === 0 && <Badge label="Conditions cleared" tone="good" />}
    </span>
  );
}

interface ChangesProps {
  changes: HistoryChange[];
  chosenMs: number | undefined;
  /** Where the list is cut: from when it is complete, and the address of the time before. */
  cut: { sinceMs: number; link: string } | undefined;
  linkAt(atMs: number): string;
}

export function Changes({ changes, chosenMs, cut, linkAt }: ChangesProps) {
  const { shown, more } = useFirstFew(changes.toReversed(), FIRST_SHOWN);
  const omitted = changes.reduce((sum, { omittedAfter }) => sum + omittedAfter, 0);
  return (
    <Card title="Changes" aside={changes.length > 0 && `${figure(changes.length)}, the latest first`}>
      {cut && (
        <Notice tone="quiet">
          This range has too many changes to list. Before {formatMoment(cut.sinceMs)}, only those of policy are here.{' '}
          <a href={cut.link}>See the earlier part</a>
        </Notice>
      )}
      {omitted > 0 && (
        <Notice tone="quiet">
          The history left out {count(omitted, 'smaller change')}, because this revision made more than it may keep.
        </Notice>
      )}
      {changes.length === 0 && <Empty>No change of scale, policy or conditions is recorded in this range.</Empty>}
      <ol class="changes">
        {shown.map((change) => (
          <li key={`${change.time} ${change.sequence}`}>
            {change.omittedAfter > 0 && <p class="omitted">{count(change.omittedAfter, 'change')} left out</p>}
            <a href={linkAt(timeOf(change))} aria-current={timeOf(change) === chosenMs}>
              <time dateTime={change.time}>{formatMoment(timeOf(change))}</time>
              <What change={change} />
              <span class="why">{change.explanation}</span>
            </a>
          </li>
        ))}
      </ol>
      {more}
    </Card>
  );
}
