import { type ConditionText, conditionsOf, describeCondition } from '@tidegate/client/conditions';
import type { Row } from './gateway/system.ts';

export type Tone = 'danger' | 'warning' | 'held' | 'busy' | 'good' | 'quiet';

export interface State {
  label: string;
  tone: Tone;
}

/** From what most needs a person's eye to what least does. */
export const TONES: Tone[] = ['danger', 'warning', 'held', 'busy', 'good', 'quiet'];

export const NO_SHARD: ConditionText = {
  code: 'no-shard',
  label: 'No shard',
  isSevere: true,
  meaning: 'No aggregator decides, so the number of pods is kept as it is, whatever the load.',
  advice: 'Start another aggregator, or raise --max-revisions.',
};

/** An older aggregator gives no conditions, but tells these two by the reason. */
const CONDITIONS_BY_REASON = ['invalid-policy', 'pods-not-starting'];

export const toneOf = (conditions: ConditionText[]): Tone =>
  conditions.some(({ isSevere }) => isSevere) ? 'danger' : 'warning';

/** What a person should look at. The conditions of a revision with no shard are out of date, so they are left out. */
export function troublesOf({ shard, decision }: Omit<Row, 'id'>): ConditionText[] {
  if (shard === '') return [NO_SHARD];
  const conditions = conditionsOf(decision);
  if (conditions.length === 0)
    return decision && CONDITIONS_BY_REASON.includes(decision.reason) ? [describeCondition(decision.reason)] : [];
  // An objective that is out of reach is always missed as well.
  const isUnreachable = decision?.conditions?.includes('objective-unreachable');
  return conditions.filter(({ code }) => !(isUnreachable && code === 'objective-missed'));
}

/** A revision's state in a word or two. */
export function stateOf(row: Omit<Row, 'id'>): State {
  const [troubles, { decision }] = [troublesOf(row), row];
  if (troubles.length > 0) return { label: troubles.map(({ label }) => label).join(', '), tone: toneOf(troubles) };
  if (!decision) return { label: 'Undecided', tone: 'quiet' };
  const { reason, replicas, readyReplicas, desiredReplicas } = decision;
  if (reason === 'paused') return { label: 'Paused', tone: 'quiet' };
  if (reason === 'fallback') return { label: 'Fallback', tone: 'warning' };
  // The condition waits a few seconds, in which the revision is not steady either.
  if (reason === 'max-scale') return { label: 'At max-scale', tone: 'warning' };
  if (readyReplicas === 0 && replicas > 0 && desiredReplicas > 0) return { label: 'No pod ready', tone: 'held' };
  if (decision.panic) return { label: 'Panic', tone: 'warning' };
  if (decision.held) return { label: 'Held', tone: 'held' };
  if (decision.shadow) return { label: 'Shadow', tone: 'quiet' };
  if (desiredReplicas > readyReplicas) return { label: 'Scaling up', tone: 'busy' };
  if (desiredReplicas < replicas) return { label: 'Scaling down', tone: 'busy' };
  return desiredReplicas === 0 ? { label: 'At zero', tone: 'quiet' } : { label: 'Steady', tone: 'good' };
}
