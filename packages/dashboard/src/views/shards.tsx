import { count, figure, SECOND_MS } from '@tidegate/base';
import type { Shard } from '@tidegate/client';
import { formatAge } from '@tidegate/client/wording';
import { storageProblemAmong } from '@tidegate/protocol';
import { revisionLink, revisionsLink } from '../address/route.ts';
import type { System } from '../gateway/system.ts';
import { Card, Empty, Meter, Notice, PageTitle } from '../parts/basics.tsx';
import { HistoryProblems } from '../parts/notices.tsx';
import { NO_SHARD } from '../state.ts';

const MOST_NAMED = 24;

function RevisionLinks({ revisions, shard }: { revisions: string[]; shard: string }) {
  return (
    <ul class="chips">
      {revisions
        .toSorted()
        .slice(0, MOST_NAMED)
        .map((id) => (
          <li key={id}>
            <a href={revisionLink(id)}>{id}</a>
          </li>
        ))}
      {revisions.length > MOST_NAMED && (
        <li class="all">
          <a href={revisionsLink({ query: `shard:${shard}` })}>All {figure(revisions.length)}</a>
        </li>
      )}
    </ul>
  );
}

function ShardCard({ shard, total }: { shard: Shard; total: number }) {
  const { id, revisions, maxRevisions, reportsPerSecond, uptimeSeconds } = shard;
  const isFull = maxRevisions > 0 && revisions.length >= maxRevisions;
  return (
    <Card title={id} aside={`up ${formatAge(uptimeSeconds * SECOND_MS)}`}>
      <p class="share">
        <span>
          <b>{count(revisions.length, 'revision')}</b> {maxRevisions > 0 && `of at most ${figure(maxRevisions)}`}
        </span>
        <span class="muted">{count(Math.round(reportsPerSecond), 'report')} a second</span>
        <Meter value={revisions.length} most={maxRevisions || total} tone={isFull ? 'warning' : 'busy'} />
      </p>
      <RevisionLinks revisions={revisions} shard={id} />
    </Card>
  );
}

export function ShardsView({ system: { overview } }: { system: System }) {
  const { shards = [], unowned = [] } = overview ?? {};
  const storageProblem = storageProblemAmong(shards);
  const total = shards.reduce((sum, { revisions }) => sum + revisions.length, unowned.length);
  return (
    <>
      <div class="title">
        <PageTitle title="Shards" />
        <span class="muted">Each revision is decided by one aggregator.</span>
      </div>
      {!overview && <Empty>Loading…</Empty>}
      {overview && shards.length === 0 && <Notice tone="danger">No aggregator is running.</Notice>}
      {storageProblem && <Notice tone="danger">{storageProblem}</Notice>}
      <HistoryProblems shards={shards} />
      {unowned.length > 0 && (
        <Card title="Owned by no shard">
          {!storageProblem && (
            <Notice tone="danger">
              Scale is kept as it is for {count(unowned.length, 'revision')}. {NO_SHARD.advice}
            </Notice>
          )}
          <RevisionLinks revisions={unowned} shard="" />
        </Card>
      )}
      <div class="pair">
        {shards.map((shard) => (
          <ShardCard key={shard.id} shard={shard} total={total} />
        ))}
      </div>
    </>
  );
}
