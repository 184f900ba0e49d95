import { type ConditionText, conditionsOf } from '@tidegate/client/conditions';
import type { Row } from './system.ts';

export type Tone = 'danger' | 'warning' | 'held' | 'busy' | 'good' | 'quiet';

export interface State {
  label: string;
  tone: Tone;
}

/** From what most needs a person's eye to what least does. */
export const TONES: Tone[] = ['danger', 'warning', 'held', 'busy', 'good', 'quiet'];

export const needsAttention = ({ tone }: State): boolean => TONES.indexOf(tone) < TONES.indexOf('busy');

export const toneOf = (conditions: ConditionText[]): Tone =>
  conditions.some(({ isSevere }) => isSevere) ? 'danger' : 'warning';

/** A revision's state in a word or two. */
export function stateOf({ shard, decision }: Omit<Row, 'id'>): State {
  if (shard === '') return { label: 'No shard', tone: 'danger' };
  if (!decision) return { label: 'Undecided', tone: 'quiet' };
  const conditions = conditionsOf(decision);
  if (conditions.length > 0)
    return { label: conditions.map(({ label }) => label).join(', '), tone: toneOf(conditions) };
  // An older aggregator gives no conditions, so two of them are also told by the reason.
  const { reason, replicas, readyReplicas, desiredReplicas } = decision;
  if (reason === 'invalid-policy') return { label: 'Invalid policy', tone: 'danger' };
  if (reason === 'paused') return { label: 'Paused', tone: 'quiet' };
  if (reason === 'pods-not-starting') return { label: 'Not starting', tone: 'danger' };
  if (reason === 'fallback') return { label: 'Fallback', tone: 'warning' };
  if (decision.panic) return { label: 'Panic', tone: 'warning' };
  if (decision.held) return { label: 'Held', tone: 'held' };
  if (decision.shadow) return { label: 'Shadow', tone: 'quiet' };
  if (desiredReplicas > readyReplicas) return { label: 'Scaling up', tone: 'busy' };
  if (desiredReplicas < replicas) return { label: 'Scaling down', tone: 'busy' };
  return desiredReplicas === 0 ? { label: 'At zero', tone: 'quiet' } : { label: 'Steady', tone: 'good' };
}
