import { count, figure } from '@tidegate/base';
import type { Decision, RevisionDetail, Setting } from '@tidegate/client';
import { competingClaims, leadingGauge, type ShownClaim, takesRequests } from '@tidegate/client/claims';
import { conditionsOf } from '@tidegate/client/conditions';
import { describeObjective, objectiveFigures } from '@tidegate/client/objective';
import { describeClaim, describeRouting, formatAge, formatClock, roughly } from '@tidegate/client/wording';
import { revisionId } from '@tidegate/protocol';
import { printable, wrap } from '@tidegate/runtime';
import { formatCondition, formatReason } from './format.ts';
import { formatTable } from './table.ts';

export const INDENT = '  ';
const STAGE_WIDTH = 'algorithm  '.length;

/** Wrapped text with `label` in its left margin. */
function labelled(label: string, text: string): string {
  const margin = INDENT + label;
  return margin + wrap(printable(text), ' '.repeat(margin.length)).slice(margin.length);
}

export const bullets = (texts: string[]) => texts.map((text) => labelled('- ', text));

export const section = (title: string, lines: string[]) => (lines.length > 0 ? [[title, ...lines].join('\n')] : []);

function headline(decision: Decision): string {
  const { desiredReplicas, replicas, readyReplicas, shadow } = decision;
  const wanted = `${shadow ? 'would have' : 'should have'} ${count(desiredReplicas, 'pod')}`;
  const path = takesRequests(decision) ? ` Requests go ${describeRouting(decision)}.` : '';
  return `${revisionId(decision)} ${wanted}; it has ${figure(replicas)}, with ${figure(readyReplicas)} ready.${path}`;
}

function provenance(decision: Decision, { fresh, storageProblem }: RevisionDetail, nowMs: number): string {
  const { time, shard, algorithm } = decision;
  const means = leadingGauge(decision) ? '' : `, with the ${algorithm} algorithm`;
  if (fresh) return `Decided at ${formatClock(time)} by shard ${shard}${means}.`;
  const last = `the last decision published, ${formatAge(nowMs - Date.parse(time))} ago by shard ${shard}`;
  return storageProblem ? `This is ${last}.` : `No shard answered, so this is ${last}. See 'tidegate shards'.`;
}

function undecided(revision: RevisionDetail): string {
  const opening = `${revisionId(revision)} has no decision yet`;
  return revision.storageProblem ? `${opening}.` : `${opening}, and no shard answered for it. See 'tidegate shards'.`;
}

function result({ recommendedReplicas, desiredReplicas, replicas, shadow }: Decision): string {
  const change =
    desiredReplicas === replicas || shadow ? 'no action' : `an action, from ${replicas} to ${desiredReplicas}`;
  const recommendation = `the recommendation, which is the largest claim, is ${count(recommendedReplicas, 'pod')}`;
  return `${recommendation}; the decision, after the guard, is ${figure(desiredReplicas)}; it calls for ${change}`;
}

function objective(decision: Decision): string[] {
  if (!decision.objective) return [];
  const rows = objectiveFigures(decision).map(({ label, value, unit, note }) => [
    label,
    unit ? `${value} ${unit}` : value,
    note,
  ]);
  return [labelled('', describeObjective(decision.objective)), ...formatTable(rows, INDENT)];
}

export function reasoning(decision: Decision, claims: ShownClaim[], hintsTitle: string): string[] {
  const { steps, hints, pods } = decision;
  const podRows = pods.map((pod) => [
    pod.name,
    pod.state,
    roughly(pod.concurrency),
    roughly(pod.rps),
    pod.queuedRequests,
  ]);
  const podTable = formatTable([['NAME', 'STATE', 'IN FLIGHT', 'REQ/S', 'QUEUED'], ...podRows], INDENT);
  const claimRows = claims.map((claim) => [claim.signal, ...describeClaim(claim)]);
  const claimTable = formatTable([['SIGNAL', 'LOAD', 'FOR EACH POD', 'PODS'], ...claimRows], INDENT);
  return [
    ...section('Latency objective', objective(decision)),
    ...section('Claims', claimRows.length > 0 ? claimTable : []),
    ...section(
      'How it was decided',
      [...steps, { stage: 'result', text: result(decision) }].map(({ stage, text }) =>
        labelled(printable(stage).padEnd(STAGE_WIDTH), text),
      ),
    ),
    ...section(hintsTitle, bullets(hints)),
    ...section('Pods', pods.length > 0 ? podTable : []),
  ];
}

export function formatSettings(settings: Setting[]): string[] {
  if (settings.length === 0) return [`${INDENT}Every key has its built-in default.`];
  const rows = settings.map(({ key, value, origin }) => [key, value, origin]);
  return [...formatTable([['KEY', 'VALUE', 'FROM'], ...rows], INDENT), `${INDENT}The rest are built-in defaults.`];
}

const policy = ({ settings, policyValid }: RevisionDetail): string[] =>
  policyValid ? formatSettings(settings) : [`${INDENT}It cannot be used; see the problems above.`];

export function formatExplanation(revision: RevisionDetail, nowMs: number): string {
  const { decision, problems, storageProblem } = revision;
  const opening = decision
    ? [headline(decision), `${formatReason(decision)}: ${decision.explanation}`, provenance(decision, revision, nowMs)]
    : [undecided(revision)];
  if (storageProblem) opening.push(storageProblem);
  return [
    opening.map((sentence) => wrap(printable(sentence))).join('\n'),
    ...section('Conditions', bullets(conditionsOf(decision).map(formatCondition))),
    ...section('Problems', bullets(problems)),
    ...(decision ? reasoning(decision, competingClaims(decision), 'What would change it') : []),
    ...section('Policy', policy(revision)),
  ].join('\n\n');
}
