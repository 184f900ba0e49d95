import { count, figure } from '@tidegate/base';
import type { Row, System } from '../gateway/system.ts';
import { Empty, type Figure, Figures, PageTitle } from '../parts/basics.tsx';
import { NoRevisions } from '../parts/notices.tsx';
import { Attention } from './attention.tsx';
import { LastNight } from './last-night.tsx';

function totalsOf(rows: Row[], { overview }: System): Figure[] {
  const sum = (amountOf: (decision: NonNullable<Row['decision']>) => number | boolean) =>
    figure(rows.reduce((total, { decision }) => total + (decision ? Number(amountOf(decision)) : 0), 0));
  return [
    { label: 'Revisions', value: figure(rows.length), note: `${sum(({ replicas }) => replicas === 0)} at zero` },
    {
      label: 'Ready pods',
      value: sum(({ readyReplicas }) => readyReplicas),
      note: `${sum(({ desiredReplicas }) => desiredReplicas)} desired`,
    },
    {
      label: 'Scaling up',
      value: sum(({ shadow, desiredReplicas, readyReplicas }) => !shadow && desiredReplicas > readyReplicas),
      note: `${sum(({ panic }) => panic)} in panic, ${sum(({ held }) => held)} held`,
    },
    overview
      ? {
          label: 'Shards',
          value: figure(overview.shards.length),
          note: `${count(overview.unowned.length, 'revision')} unowned`,
        }
      : { label: 'Shards', value: 'unknown', note: 'asking…' },
  ];
}

export function OverviewView({ system }: { system: System }) {
  const rows = system.rows();
  return (
    <>
      <div class="unseen">
        <PageTitle title="Overview" />
      </div>
      {system.loaded ? (
        <div class="columns overview">
          <div class="wide">
            <Attention system={system} rows={rows} />
            {rows.length === 0 && system.overview ? <NoRevisions /> : <Figures figures={totalsOf(rows, system)} />}
          </div>
          <div class="side">
            {/* Its sum keeps the gateway busy, so it is asked for only when all else has come. */}
            {(system.overview || system.overviewProblem) && <LastNight system={system} rows={rows} />}
          </div>
        </div>
      ) : (
        <Empty>Loading…</Empty>
      )}
    </>
  );
}
