import { HOUR_MS } from '@tidegate/base';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import { useEffect } from 'preact/hooks';
import { type RevisionPlace, revisionsLink, SHARDS_LINK, savingsLink } from '../address/route.ts';
import { navigate } from '../address/use-route.ts';
import type { System } from '../gateway/system.ts';
import { Badge, Empty, Notice, PageTitle } from '../parts/basics.tsx';
import { stateOf } from '../state.ts';
import { timeOf } from '../time/format.ts';
import { type Range, rounded } from '../time/range.ts';
import { Changes } from './changes.tsx';
import { Coverage } from './coverage.tsx';
import { Moment } from './moment.tsx';
import { OverTime } from './over-time.tsx';
import { Present } from './present.tsx';
import { Summary } from './summary.tsx';
import { LIVE_RANGE, Toolbar } from './toolbar.tsx';
import { useFrame } from './use-frame.ts';
import { type Live, useLive } from './use-live.ts';
import { useTravel } from './use-travel.ts';
import { Warnings } from './warnings.tsx';

/** An address with only a moment, as from an alert, gets the hour around it. */
function rangeOf({ range, atMs }: RevisionPlace): Range {
  return range ?? (atMs === undefined ? LIVE_RANGE : rounded({ fromMs: atMs - HOUR_MS / 2, toMs: atMs + HOUR_MS / 2 }));
}

function Title({ revision, live, isPast }: { revision: RevisionName; live: Live; isPast: boolean }) {
  const { detail, isUnregistered } = live;
  const state = detail && stateOf({ shard: detail.shard, decision: detail.decision });
  return (
    <>
      <PageTitle title={revisionId(revision)}>
        <a href={revisionsLink({ query: `${revision.namespace}/` })}>{revision.namespace}</a>
        <span class="slash">/</span>
        {revision.name}
      </PageTitle>
      {isUnregistered && <Badge label="Not registered" tone="quiet" />}
      {!isUnregistered && state && <Badge label={`${isPast ? 'Now: ' : ''}${state.label}`} tone={state.tone} />}
      {!isUnregistered && detail?.shard && (
        <span class="muted">
          decided by <a href={SHARDS_LINK}>{detail.shard}</a>
        </span>
      )}
    </>
  );
}

interface RevisionViewProps {
  system: System;
  revision: RevisionName;
  place: RevisionPlace;
}

export function RevisionView({ system, revision, place }: RevisionViewProps) {
  const [range, { atMs }] = [rangeOf(place), place];
  const live = useLive(system, revision);
  const { frame, answer, isLoading, nowMs, retentionMs } = useFrame(system, revision, range, live);
  const { period, changes } = frame;
  const bounds = { fromMs: nowMs - retentionMs, toMs: nowMs };
  const { actions, link, linkAt } = useTravel(system, revision, { frame, bounds, range, atMs });
  const { detail, isUnregistered } = live;
  const { history } = answer.value ?? {};

  // A revision that was deleted has no present to show.
  const hasOnlyPast = isUnregistered && !detail && history !== undefined && !place.range && atMs === undefined;
  useEffect(() => {
    if (hasOnlyPast) navigate(link({ range: { lastMs: retentionMs } }), { replace: true });
  }, [hasOnlyPast]);

  if (isUnregistered && !detail && answer.isNotFound) {
    return (
      <>
        <div class="title">
          <Title revision={revision} live={live} isPast={false} />
        </div>
        <Empty>
          No such revision is registered, and no history of it is kept. <a href={revisionsLink()}>See all revisions</a>
        </Empty>
      </>
    );
  }

  const present = atMs === undefined && 'lastMs' in range ? detail : undefined;
  const presentMs = present?.decision && Math.max(system.nowMs, timeOf(present.decision));
  const cutMs = history?.changesSince && !answer.isPending ? Date.parse(history.changesSince) : undefined;
  const cut =
    cutMs && cutMs > period.fromMs ? { sinceMs: cutMs, link: link({ range: { ...period, toMs: cutMs } }) } : undefined;

  return (
    <>
      <div class="title">
        <Title revision={revision} live={live} isPast={!present} />
        <a class="last" href={savingsLink({ ...revision, range: frame.stepMs ? range : undefined })}>
          What it saves
        </a>
      </div>
      {(history || detail) && <Warnings system={system} live={live} />}
      {answer.problem && !system.isStale && !answer.isNotFound && (
        <Notice tone="danger">The history cannot be read: {answer.problem}.</Notice>
      )}
      <div class="columns revision">
        <Toolbar
          {...{ range, period, nowMs, retentionMs, actions }}
          onPick={(picked) => navigate(link({ range: picked }))}
          fixedLink={() => link({ range: rounded(period), atMs: atMs ?? presentMs })}
        />
        <div class="side">
          {atMs !== undefined && <Moment {...{ system, revision, atMs, changes, linkAt }} />}
          {present && <Present detail={present} isStale={system.isStale || isUnregistered || !present.fresh} />}
          {atMs === undefined && !present && history && <Summary frame={frame} isCut={cut !== undefined} />}
        </div>
        <div class="wide">
          {history && !isLoading && (
            <Coverage
              frame={frame}
              keptSinceMs={Date.parse(history.keptSince)}
              linkTo={(part) => link({ range: part, atMs })}
            />
          )}
          <OverTime {...{ frame, isLoading, actions, linkAt }} chosenMs={atMs} />
          <Changes {...{ changes, cut, linkAt }} chosenMs={atMs} />
        </div>
      </div>
    </>
  );
}
