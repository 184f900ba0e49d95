import { count, figure, listSome, SECOND_MS } from '@tidegate/base';
import type { Decision, RevisionSummary, ShardOverview } from '@tidegate/client';
import { type ConditionText, conditionsOf, describeCondition } from '@tidegate/client/conditions';
import { describeLatency } from '@tidegate/client/objective';
import { describeLoad, formatAge, formatClock, marksOf } from '@tidegate/client/wording';
import { revisionId, storageProblemAmong } from '@tidegate/protocol';
import { printable, wrap } from '@tidegate/runtime';
import { formatTable } from './table.ts';

const MOST_NAMED = 20;

export function formatReason(decision: Decision): string {
  const marks = marksOf(decision);
  return marks.length > 0 ? `${decision.reason} (${marks.join(', ')})` : decision.reason;
}

/** `14:02:11  shop/web  2 → 5 pods, 2 ready  SERVE  surge: …` */
export function formatDecisionLine(decision: Decision, formatTime: (time: string) => string = formatClock): string {
  const { time, replicas, desiredReplicas, readyReplicas, routing, explanation, objective } = decision;
  const change = replicas === desiredReplicas ? '' : `${figure(replicas)} → `;
  const pods = `${change}${count(desiredReplicas, 'pod')}, ${figure(readyReplicas)} ready`;
  const latency = objective ? [describeLatency(objective)] : [];
  const columns = [
    formatTime(time),
    revisionId(decision),
    pods.padEnd(21),
    routing,
    ...latency,
    formatReason(decision),
  ];
  return printable(`${columns.join('  ')}: ${explanation}`);
}

export const formatCondition = ({ code, meaning, advice }: ConditionText): string => `${code}: ${meaning} ${advice}`;

/** A paragraph for each condition, however many revisions have it. */
function conditionNotes(revisions: RevisionSummary[]): string[] {
  const codes = new Set(revisions.flatMap(({ decision }) => conditionsOf(decision).map(({ code }) => code)));
  return [...codes].flatMap((code) => {
    const names = revisions.filter(({ decision }) => decision?.conditions?.includes(code)).map(revisionId);
    const { meaning, advice } = describeCondition(code);
    return ['', wrap(printable(`${code}: ${listSome(names, MOST_NAMED)}`)), wrap(`${meaning} ${advice}`, '  ')];
  });
}

/** Names the revisions that nobody decides for, and the way out. `undefined` where all is well. */
export function describeUnowned(unowned: string[], storageProblem: string | undefined): string | undefined {
  if (unowned.length === 0) return storageProblem;
  const [amount, names] = [count(unowned.length, 'revision'), listSome(unowned, MOST_NAMED)];
  if (storageProblem) return `${storageProblem} Meanwhile no shard owns ${amount}: ${names}.`;
  // nats-server 2.9 with a full disk stops serving the connections that write, so their shards cannot even answer.
  const otherwise = 'If one with room is running already, its log says what is wrong.';
  return `No shard owns ${amount}, so scale is kept as it is: ${names}. Start another aggregator, or raise --max-revisions. ${otherwise}`;
}

export const describeUnownedAmong = (revisions: RevisionSummary[]): string | undefined =>
  describeUnowned(revisions.filter(({ shard }) => !shard).map(revisionId), storageProblemAmong(revisions));

/** The shards share one JetStream, so they seldom differ. */
export const historyProblemAmong = (shards: ShardOverview['shards']): string | undefined =>
  shards.find(({ historyProblem }) => historyProblem)?.historyProblem;

const note = (text: string | undefined) => (text ? ['', wrap(printable(text))] : []);

export function formatStatus(revisions: RevisionSummary[], nowMs: number, historyProblem?: string): string {
  const hasObjectives = revisions.some(({ decision }) => decision?.objective);
  const latencyCell = (text = '-') => (hasObjectives ? [text] : []);
  const rows = revisions.map((revision) => {
    const { decision } = revision;
    const shard = revision.shard || '(none)';
    if (!decision) return [revisionId(revision), '-', '-', '-', ...latencyCell(), '-', '(no decision yet)', shard, '-'];
    return [
      revisionId(revision),
      `${decision.readyReplicas}/${decision.replicas}`,
      decision.desiredReplicas,
      describeLoad(decision),
      ...latencyCell(decision.objective && describeLatency(decision.objective)),
      decision.routing,
      formatReason(decision),
      shard,
      formatAge(nowMs - Date.parse(decision.time)),
    ];
  });
  const heading = [
    'REVISION',
    'READY',
    'DESIRED',
    'LOAD',
    ...latencyCell('LATENCY'),
    'ROUTING',
    'REASON',
    'SHARD',
    'AGE',
  ];
  return [
    ...formatTable([heading, ...rows]),
    ...note(describeUnownedAmong(revisions)),
    ...note(historyProblem),
    ...conditionNotes(revisions),
  ].join('\n');
}

function describeOutdatedSenders(shards: ShardOverview['shards']): string | undefined {
  const counts = shards.flatMap(({ outdatedSenders = {} }) => Object.entries(outdatedSenders));
  if (counts.length === 0) return undefined;
  const total = counts.reduce((sum, [, senders]) => sum + senders, 0);
  const names = counts.sort(([, a], [, b]) => b - a).map(([id, senders]) => `${id} (${senders})`);
  return `Reports from ${count(total, 'sender')} are not signed with the present key: ${listSome(names, MOST_NAMED)}. Replace their pods, as \`kubectl rollout restart\` does, before you require signatures or remove a former secret.`;
}

export function formatShards({ shards, unowned }: ShardOverview): string {
  const rows = shards.map(({ id, revisions, maxRevisions, reportsPerSecond, uptimeSeconds }) => [
    id,
    revisions.length,
    maxRevisions || 'none',
    figure(Math.round(reportsPerSecond)),
    formatAge(uptimeSeconds * SECOND_MS),
    listSome(revisions),
  ]);
  const table = formatTable([['SHARD', 'REVISIONS', 'LIMIT', 'REPORTS/S', 'UP', 'OWNS'], ...rows]);
  const trouble = describeUnowned(unowned, storageProblemAmong(shards));
  const notes = [trouble, historyProblemAmong(shards), describeOutdatedSenders(shards)].flatMap(note);
  return [...(rows.length > 0 ? table : ['No aggregator is running.']), ...notes].join('\n');
}
