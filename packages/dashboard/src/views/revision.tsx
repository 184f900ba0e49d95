import { figure, formatDuration, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import type { Decision, RevisionDetail } from '@tidegate/client';
import { competingClaims, loadUnitOf, takesRequests } from '@tidegate/client/claims';
import { conditionsOf } from '@tidegate/client/conditions';
import { describeRouting, formatClock, loadOf, roughly } from '@tidegate/client/wording';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import { Badge, Empty, type Figure, Figures, Notice, PageTitle } from '../parts/basics.tsx';
import { Chart } from '../parts/chart.tsx';
import { Objective } from '../parts/objective.tsx';
import type { Frame, Line } from '../parts/plot.ts';
import { Claims, Pods, Policy, RecentDecisions, Working } from '../parts/reasoning.tsx';
import { useStored } from '../preferences.ts';
import { revisionsLink, SHARDS_LINK } from '../route.ts';
import { stateOf, toneOf } from '../state.ts';
import type { System } from '../system.ts';
import { useRevision } from '../use-revision.ts';

const DEFAULT_RANGE_MS = 2 * MINUTE_MS;
const RANGES_MS = [DEFAULT_RANGE_MS, 10 * MINUTE_MS, HOUR_MS];
const SHORTEST_SPAN_MS = MINUTE_MS / 2;
const RECENT_DECISIONS = 12;

const LOAD_LINES: Line[] = [
  { label: 'Load', field: 'current', colour: 'load', filled: true },
  { label: 'Average', field: 'average', colour: 'average' },
  { label: 'Capacity', field: 'capacity', colour: 'pods', stepped: true, dashed: true },
];

const POD_LINES: Line[] = [
  { label: 'Ready', field: 'ready', colour: 'pods', stepped: true, filled: true },
  { label: 'Desired', field: 'desired', colour: 'average', stepped: true, dashed: true },
];

function figuresOf(decision: Decision): Figure[] {
  const { desiredReplicas, recommendedReplicas, readyReplicas, replicas, queuedRequests } = decision;
  const load = loadOf(decision);
  const { capacity } = load ?? decision;
  const unit = loadUnitOf(decision);
  const winner = decision.claims?.find(({ won }) => won)?.signal;
  const isPlain = takesRequests(decision) && competingClaims(decision).length === 0;
  const traffic = {
    label: 'Traffic',
    value: load ? roughly(decision.metric === 'rps' ? decision.currentConcurrency : decision.currentRps) : 'unknown',
    unit: load && (decision.metric === 'rps' ? 'in flight' : 'req/s'),
    note: describeRouting(decision),
  };
  return [
    {
      label: 'Desired pods',
      value: figure(desiredReplicas),
      note: `${isPlain || !winner ? decision.algorithm : winner} recommends ${figure(recommendedReplicas)}`,
    },
    { label: 'Ready pods', value: figure(readyReplicas), note: `of ${figure(replicas)} asked for` },
    load
      ? { label: 'Load', value: roughly(load.current), unit, note: `${figure(queuedRequests)} waiting` }
      : { label: 'Load', value: 'unknown', note: 'nothing has reported' },
    {
      label: 'Capacity',
      value: roughly(capacity),
      unit,
      note:
        load && capacity > 0 ? `${figure(Math.round((100 * load.current) / capacity))}% in use` : 'of the ready pods',
    },
    ...(takesRequests(decision) ? [traffic] : []),
  ];
}

function Decided({
  detail,
  decision,
  frame,
  recent,
}: {
  detail: RevisionDetail;
  decision: Decision;
  frame: Frame;
  recent: Decision[];
}) {
  return (
    <>
      <section class="verdict" aria-label="Current decision">
        <p>
          <code>{decision.reason}</code> {decision.explanation}
        </p>
        <Figures figures={figuresOf(decision)} />
      </section>
      <Objective decision={decision} frame={frame} />
      <Claims decision={decision} />
      <div class="pair">
        <Chart title="Load and capacity" unit={loadUnitOf(decision)} lines={LOAD_LINES} frame={frame} />
        <Chart title="Desired and ready pods" unit="pods" lines={POD_LINES} frame={frame} wholeNumbers />
      </div>
      <div class="pair">
        <Working decision={decision} />
        <Pods decision={decision} />
      </div>
      <RecentDecisions decisions={recent} />
      <Policy detail={detail} />
    </>
  );
}

function Warnings({ detail: { fresh, decision, problems, storageProblem } }: { detail: RevisionDetail }) {
  return (
    <>
      {!fresh && (
        <Notice tone="danger">
          {storageProblem ?? 'No shard answers for this revision, so it keeps its scale.'}{' '}
          {decision
            ? `This is the last decision, from ${formatClock(decision.time)}.`
            : 'Nothing has been decided yet.'}{' '}
          <a href={SHARDS_LINK}>See the shards</a>
        </Notice>
      )}
      {conditionsOf(decision).map((condition) => (
        <Notice key={condition.code} tone={toneOf([condition])}>
          <b>{condition.label}.</b> {condition.meaning} {condition.advice}
        </Notice>
      ))}
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
    </>
  );
}

export function RevisionView({ system, revision }: { system: System; revision: RevisionName }) {
  const [range, setRange] = useStored('localStorage', 'range');
  const rangeMs = RANGES_MS.find((each) => String(each) === range) ?? DEFAULT_RANGE_MS;
  const { detail: answer, timeline, nowMs } = useRevision(system, revision, rangeMs);
  const detail = answer === 'not-found' ? undefined : answer;
  const samples = timeline.since(nowMs - rangeMs);
  // A revision younger than the range gets the whole width for the past that it has.
  const fromMs = Math.max(nowMs - rangeMs, Math.min(samples[0]?.timeMs ?? nowMs, nowMs - SHORTEST_SPAN_MS));
  const frame = { samples, fromMs, toMs: nowMs };

  return (
    <>
      <div class="title">
        <PageTitle title={revisionId(revision)}>
          <a href={revisionsLink(`${revision.namespace}/`)}>{revision.namespace}</a>
          <span class="slash">/</span>
          {revision.name}
        </PageTitle>
        {detail && <Badge {...stateOf({ shard: detail.shard, decision: detail.decision })} />}
        {detail?.decision?.shadow && <span class="muted">Decisions are not applied.</span>}
        {detail?.shard && (
          <span class="muted">
            decided by <a href={SHARDS_LINK}>{detail.shard}</a>
          </span>
        )}
        <fieldset class="segments" aria-label="Time shown">
          {RANGES_MS.map((each) => (
            <button key={each} type="button" aria-pressed={each === rangeMs} onClick={() => setRange(String(each))}>
              {formatDuration(each)}
            </button>
          ))}
        </fieldset>
      </div>
      {answer === undefined && <Empty>Loading…</Empty>}
      {answer === 'not-found' && (
        <Empty>
          No such revision is registered. <a href={revisionsLink()}>See all revisions</a>
        </Empty>
      )}
      {detail && <Warnings detail={detail} />}
      {detail?.decision && (
        <Decided detail={detail} decision={detail.decision} frame={frame} recent={timeline.changes(RECENT_DECISIONS)} />
      )}
      {detail && !detail.decision && <Policy detail={detail} />}
    </>
  );
}
