import { count, figure } from '@tidegate/base';
import type { ShardOverview } from '@tidegate/client';
import type { ConditionText } from '@tidegate/client/conditions';
import { storageProblemAmong } from '@tidegate/protocol';
import { revisionLink, revisionsLink } from '../address/route.ts';
import type { Row, System } from '../gateway/system.ts';
import { Badge, Notice } from '../parts/basics.tsx';
import { HistoryProblems } from '../parts/notices.tsx';
import { NO_SHARD, toneOf, troublesOf } from '../state.ts';

/** A group's other revisions are one link away, so the page stays small however many are in trouble. */
const MOST_NAMED = 3;

interface Group {
  trouble: ConditionText;
  rows: Row[];
}

const podsOf = ({ decision }: Row) => decision?.desiredReplicas ?? 0;

/** The severe first, and then the widespread. In each, the largest revisions come first. */
function groupsOf(rows: Row[]): Group[] {
  const groups = new Map<string, Group>();
  for (const row of rows) {
    for (const trouble of troublesOf(row)) {
      if (!groups.has(trouble.code)) groups.set(trouble.code, { trouble, rows: [] });
      groups.get(trouble.code)?.rows.push(row);
    }
  }
  for (const group of groups.values()) group.rows.sort((a, b) => podsOf(b) - podsOf(a) || (a.id < b.id ? -1 : 1));
  return [...groups.values()].sort(
    (a, b) => Number(b.trouble.isSevere) - Number(a.trouble.isSevere) || b.rows.length - a.rows.length,
  );
}

function TroubleGroup({ group: { trouble, rows }, advice }: { group: Group; advice: string }) {
  const tone = toneOf([trouble]);
  return (
    <section class={`card trouble ${tone}`} aria-label={trouble.label}>
      <div>
        <header>
          <h3>{trouble.label}</h3>
          <Badge label={count(rows.length, 'revision')} tone={tone} />
        </header>
        <p>{trouble.meaning}</p>
        <p>
          <b>What to do:</b> {advice}
        </p>
      </div>
      <ul>
        {rows.slice(0, MOST_NAMED).map(({ id, decision }) => (
          <li key={id}>
            <a href={revisionLink(id)}>{id}</a>{' '}
            {decision && decision.desiredReplicas > 0 && (
              <span class="aside">
                {figure(decision.readyReplicas)} of {count(decision.desiredReplicas, 'pod')} ready
              </span>
            )}
            {decision && trouble !== NO_SHARD && <p class="muted">{decision.explanation}</p>}
          </li>
        ))}
        {rows.length > MOST_NAMED && (
          <li>
            <a href={revisionsLink({ query: `condition:${trouble.code}` })}>See all {figure(rows.length)}</a>
          </li>
        )}
      </ul>
    </section>
  );
}

const hasProblem = ({ shards }: ShardOverview): boolean =>
  shards.length === 0 || shards.some(({ storageProblem, historyProblem }) => storageProblem || historyProblem);

function headlineOf({ overview, overviewProblem, isStale }: System, rows: Row[]) {
  const troubled = rows.filter((row) => troublesOf(row).length > 0).length;
  if (troubled > 0) return { text: `${count(troubled, 'revision')} ${troubled === 1 ? 'needs' : 'need'} attention` };
  if (overviewProblem || (overview && hasProblem(overview))) return { text: 'Tidegate itself needs attention' };
  // Whether all is well is unknown until the shards have answered too.
  if (!overview) return { text: 'Asking the shards…' };
  if (isStale) return { text: 'All was well when the connection was lost' };
  return { text: 'All is well', isWell: true };
}

export function Attention({ system, rows }: { system: System; rows: Row[] }) {
  const { overview, overviewProblem } = system;
  const shards = overview?.shards ?? [];
  const storageProblem = storageProblemAmong(shards);
  const { text, isWell } = headlineOf(system, rows);
  const adviceFor = ({ trouble }: Group) =>
    trouble === NO_SHARD && storageProblem ? 'Put the storage right, as said above.' : trouble.advice;

  return (
    <section class={isWell ? 'attention well good' : 'attention'} aria-label="Attention">
      <h2>{text}</h2>
      {isWell && <p>No revision has a condition, each has a shard, and no shard has trouble with its storage.</p>}
      {overviewProblem && <Notice tone="warning">The shards cannot be asked: {overviewProblem}.</Notice>}
      {overview && shards.length === 0 && (
        <Notice tone="danger">
          <b>No aggregator is running,</b> so nothing is decided. Start one with <code>tidegate aggregator</code>.
        </Notice>
      )}
      {storageProblem && <Notice tone="danger">{storageProblem}</Notice>}
      <HistoryProblems shards={shards} />
      {groupsOf(rows).map((group) => (
        <TroubleGroup key={group.trouble.code} group={group} advice={adviceFor(group)} />
      ))}
    </section>
  );
}
