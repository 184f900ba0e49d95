import { SHARDS_LINK } from '../address/route.ts';
import type { System } from '../gateway/system.ts';
import { Notice } from '../parts/basics.tsx';
import { HistoryProblems } from '../parts/notices.tsx';
import { NO_SHARD } from '../state.ts';
import type { Live } from './use-live.ts';

/** What is wrong with a revision now, besides its decision's conditions. */
export function Warnings({ system, live: { detail, isUnregistered } }: { system: System; live: Live }) {
  if (isUnregistered) {
    return (
      <Notice tone="quiet">
        This revision is no longer registered, so nothing decides for it. Its history is kept.
      </Notice>
    );
  }
  if (!detail) return null;
  const { fresh, shard, problems, storageProblem } = detail;
  return (
    <>
      {!fresh && (
        <Notice tone="danger">
          {storageProblem ?? `No shard answers for this revision, so it keeps its scale. ${NO_SHARD.advice}`}{' '}
          <a href={SHARDS_LINK}>See the shards</a>
        </Notice>
      )}
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
      <HistoryProblems shards={system.overview?.shards.filter(({ id }) => id === shard) ?? []} />
    </>
  );
}
