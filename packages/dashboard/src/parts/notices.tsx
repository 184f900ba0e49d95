import { listSome } from '@tidegate/base';
import type { Decision, Shard } from '@tidegate/client';
import { conditionsOf } from '@tidegate/client/conditions';
import { toneOf } from '../state.ts';
import { Empty, Notice } from './basics.tsx';

export const Conditions = ({ decision }: { decision: Decision }) => (
  <>
    {conditionsOf(decision).map((condition) => (
      <Notice key={condition.code} tone={toneOf([condition])}>
        <b>{condition.label}.</b> {condition.meaning} {condition.advice}
      </Notice>
    ))}
  </>
);

/** Each message once, since shards that share a JetStream mostly say the same. */
export function HistoryProblems({ shards }: { shards: Shard[] }) {
  const problems = new Set(shards.flatMap(({ historyProblem }) => historyProblem || []));
  const idsWith = (problem: string) => shards.filter((shard) => shard.historyProblem === problem).map(({ id }) => id);
  return (
    <>
      {[...problems].map((problem) => (
        <Notice key={problem} tone="warning">
          <b>{listSome(idsWith(problem))}:</b> {problem}
        </Notice>
      ))}
    </>
  );
}

export const NoRevisions = () => (
  <Empty>
    No revisions are registered. Label a pod template <code>tidegate.dev/enabled: "true"</code>, or try{' '}
    <code>tidegate demo</code>.
  </Empty>
);
