// What the commands and the gateway say about a revision, put together from its record, decision and owner.

import { listSome } from '@tidegate/base';
import { type RevisionRecord, revisionId, settingsOf, storageProblemAmong } from '@tidegate/protocol';
import { GatewayError } from '../error.ts';
import type { Decision, RevisionDetail, RevisionSummary, ShardOverview } from '../types.ts';

/** In the order of their `namespace/name`. */
export function summarizeRevisions(
  records: RevisionRecord[],
  decisions: Decision[],
  { shards }: ShardOverview,
): RevisionSummary[] {
  const latest = new Map(decisions.map((decision) => [revisionId(decision), decision]));
  const owners = new Map(shards.flatMap(({ id, revisions }) => revisions.map((revision) => [revision, id])));
  const storageProblem = storageProblemAmong(shards);
  return records
    .map((record) => ({ id: revisionId(record), record }))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
    .map(({ id, record: { namespace, name, manager } }) => ({
      namespace,
      name,
      manager,
      shard: owners.get(id) ?? '',
      decision: latest.get(id),
      storageProblem: owners.has(id) ? undefined : storageProblem,
    }));
}

const MOST_POD_PROBLEMS = 10;

function podProblems({ pods }: RevisionRecord): string[] {
  const namesByProblem = new Map<string, string[]>();
  for (const { name, problem } of pods) {
    if (!problem) continue;
    if (!namesByProblem.has(problem)) namesByProblem.set(problem, []);
    namesByProblem.get(problem)?.push(name);
  }
  return [...namesByProblem].slice(0, MOST_POD_PROBLEMS).map(([problem, names]) => `${listSome(names)}: ${problem}`);
}

export function describeRevision(
  record: RevisionRecord,
  { fresh, published, storageProblem }: { fresh?: Decision; published?: Decision; storageProblem?: string },
): RevisionDetail {
  const { namespace, name, manager, constraints } = record;
  const { settings, problems } = settingsOf(record);
  return {
    namespace,
    name,
    manager,
    shard: fresh?.shard ?? '',
    decision: fresh ?? published,
    storageProblem,
    fresh: fresh !== undefined,
    policyValid: problems.length === 0,
    settings,
    problems: [...problems, ...constraints.map(({ message }) => message), ...podProblems(record)],
  };
}

/** Storage that takes no decision takes no new record either, which may be why there is none. */
export const notRegistered = (id: string, storageProblem: string | undefined): GatewayError =>
  new GatewayError('not-found', `no revision ${id} is registered${storageProblem ? `. ${storageProblem}` : ''}`);
