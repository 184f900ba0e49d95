// Which decisions are kept, in what form, and which go first when there are too many.
import { HOUR_MS, MINUTE_MS } from '@tidegate/base';
import type { DecisionRecord, ShownSetting } from '@tidegate/protocol';
import type { ChangeKind, KeptDecision, PolicyChange } from '@tidegate/protocol/history';

/** With no change, a decision is still kept this often, so that the one in force is never far to seek. */
const SAMPLE_INTERVAL_MS = { sameReason: 6 * HOUR_MS, otherReason: 30 * MINUTE_MS };
/** As many as the explanation shows. The rest of a double is noise that would not compress. */
const FIGURE_DIGITS = 3;
/** Its multiples fall evenly between whole numbers, however many there are. */
const GOLDEN_RATIO = 1.618034;

/** All that the next decision is compared with. */
export interface Predecessor {
  decision: Pick<DecisionRecord, 'time' | 'replicas' | 'desiredReplicas' | 'reason' | 'conditions'>;
  settings: ShownSetting[];
}

export function asPredecessor({ decision, settings }: KeptDecision): Predecessor {
  const { time, replicas, desiredReplicas, reason, conditions } = decision;
  return { decision: { time, replicas, desiredReplicas, reason, conditions }, settings };
}

export const timeOf = ({ decision }: Predecessor): number => Date.parse(decision.time);

function policyChangesBetween(before: readonly ShownSetting[], after: readonly ShownSetting[]): PolicyChange[] {
  const [was, is] = [before, after].map((settings) => new Map(settings.map(({ key, value }) => [key, value])));
  return [...new Set([...before, ...after].map(({ key }) => key))].sort().flatMap((key) => {
    const [from, to] = [was?.get(key), is?.get(key)];
    return from === to ? [] : [{ key, ...(from !== undefined && { from }), ...(to !== undefined && { to }) }];
  });
}

const isInvalid = ({ reason }: Predecessor['decision']): boolean => reason === 'invalid-policy';

/** An invalid policy has no settings, so its decisions carry the last that were valid. */
function following(before: Predecessor, decision: DecisionRecord, given: ShownSetting[]): KeptDecision {
  const last = before.decision;
  const settings = isInvalid(decision) ? before.settings : given;
  const policyChanges = settings === before.settings ? [] : policyChangesBetween(before.settings, settings);
  const changes: ChangeKind[] = [];
  // In shadow the pods are another autoscaler's, whose changes are worth as much as Tidegate's own.
  const isMovedByOther = decision.shadow && decision.replicas !== last.replicas;
  if (decision.desiredReplicas !== last.desiredReplicas || isMovedByOther) changes.push('scale');
  if (policyChanges.length > 0 || isInvalid(decision) !== isInvalid(last)) changes.push('policy');
  if (String(decision.conditions) !== String(last.conditions)) changes.push('conditions');
  return { decision, changes, settings, policyChanges, omittedAfter: 0 };
}

const rounded = <T extends object>(figures: T): T =>
  Object.fromEntries(
    Object.entries(figures).map(([name, value]) => [
      name,
      typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(FIGURE_DIGITS)) : value,
    ]),
  ) as T;

/** Pods have names that no longer mean anything, and would be most of the room. */
function abridged({ claims, objective, ...decision }: DecisionRecord): DecisionRecord {
  const { objectiveMs = 0, percentile = 0 } = objective ?? {};
  return {
    ...rounded(decision),
    pods: [],
    claims: claims.map(rounded),
    ...(objective && { objective: { ...rounded(objective), objectiveMs, percentile } }),
  };
}

/** What to keep of a published decision, if anything. */
export function keep(
  decision: DecisionRecord,
  settings: ShownSetting[],
  before: Predecessor | undefined,
): KeptDecision | undefined {
  if (!before)
    return { decision: abridged(decision), changes: ['start'], settings, policyChanges: [], omittedAfter: 0 };
  const next = following(before, decision, settings);
  const intervalMs = SAMPLE_INTERVAL_MS[decision.reason === before.decision.reason ? 'sameReason' : 'otherReason'];
  const isDue = next.changes.length > 0 || Math.abs(timeOf(next) - timeOf(before)) >= intervalMs;
  return isDue ? { ...next, decision: abridged(decision) } : undefined;
}

/** A shard knows nothing of what came before its first decision, so that one is compared with its predecessor later. */
export function resolveStart(before: Predecessor | undefined, kept: KeptDecision): KeptDecision {
  const { decision, settings, changes, omittedAfter } = kept;
  return before && changes.includes('start') ? { ...following(before, decision, settings), omittedAfter } : kept;
}

/** Puts decisions in order, and of two copies keeps the first. */
export function mergeDecisions(all: readonly KeptDecision[]): KeptDecision[] {
  const keyOf = ({ decision }: KeptDecision) => `${decision.time} ${String(decision.sequence).padStart(16, '0')}`;
  const distinct = new Map(all.toReversed().map((kept) => [keyOf(kept), kept]));
  const merged: KeptDecision[] = [];
  for (const [, kept] of [...distinct].sort(([a], [b]) => (a < b ? -1 : 1))) {
    merged.push(resolveStart(merged.at(-1), kept));
  }
  return merged;
}

export const withoutWorking = (kept: KeptDecision): KeptDecision => ({
  ...kept,
  decision: { ...kept.decision, steps: [], hints: [] },
});

/** A change of policy counts for most, then one of conditions, and one of scale by its size against the fleet. */
function weightOf({ changes, decision: { replicas, desiredReplicas } }: KeptDecision): number {
  if (changes.includes('policy')) return 3;
  if (changes.includes('conditions')) return 2;
  return changes.length === 0 ? -1 : Math.abs(desiredReplicas - replicas) / (Math.max(desiredReplicas, replicas) + 1);
}

/** Keeps this share, the most telling, and notes each drop on the decision before it. The first and the last stay. */
export function thin(all: readonly KeptDecision[], share: number): KeptDecision[] {
  // Equals go evenly, and not as one unbroken run.
  const inner = all
    .slice(1, -1)
    .map((kept, index) => ({ kept, weight: weightOf(kept), turn: (index * GOLDEN_RATIO) % 1 }));
  inner.sort((a, b) => a.weight - b.weight || a.turn - b.turn);
  const dropped = new Set(inner.slice(0, Math.ceil(inner.length * (1 - share))).map(({ kept }) => kept));
  const left: KeptDecision[] = [];
  for (const kept of all) {
    const before = left.at(-1);
    if (before && dropped.has(kept)) before.omittedAfter += kept.omittedAfter + Math.min(1, kept.changes.length);
    else left.push({ ...kept });
  }
  return left;
}
