import type { History, HistoryStep } from '@tidegate/client';
import { timeOf } from '../time/format.ts';
import { contains, middleOf, overlaps, type Period, within } from '../time/range.ts';
import { loadIn } from './steps.ts';

/**
 * The moment that best explains a period, since a burst may be far shorter than the step that shows it. That is the
 * decision that asked for the most pods; or else one that brought a condition or a policy; or else the busiest time.
 *
 * @param history Of the period, in the finest steps that there are.
 * @param pointedMs Stands where the history cannot tell one moment from another.
 */
export function tellingMoment(history: History, period: Period, pointedMs = middleOf(period)): number {
  const periodOfStep = (step: HistoryStep) => ({ fromMs: timeOf(step), toMs: timeOf(step) + history.stepMs });
  const steps = history.steps.filter((step) => overlaps(periodOfStep(step), period));
  const changes = history.changes.filter((change) => contains(period, timeOf(change)));
  const mostPods = Math.max(...steps.map(({ desiredReplicas = 0 }) => desiredReplicas));

  const scalings = changes.filter(({ kinds }) => kinds.includes('scale'));
  const change =
    scalings.find(({ desiredReplicas }) => desiredReplicas >= mostPods) ??
    changes.find(({ kinds, conditions }) => kinds.includes('conditions') && conditions.length > 0) ??
    changes.find(({ kinds }) => kinds.includes('policy') || kinds.includes('start'));
  if (change) return timeOf(change);

  const peakOf = (step: HistoryStep) => loadIn(step, history.metric).peak ?? 0;
  const fullest = steps.filter(({ desiredReplicas }) => desiredReplicas === mostPods);
  const highest = Math.max(...fullest.map(peakOf));
  const busiest = fullest.filter((step) => peakOf(step) === highest).map((step) => within(periodOfStep(step), period));
  const chosen = busiest.find((each) => contains(each, pointedMs)) ?? busiest[0];
  if (!chosen) return pointedMs;
  // Scale that only fell in the step was highest at its start.
  if (scalings.some((each) => contains(chosen, timeOf(each)))) return chosen.fromMs;
  return contains(chosen, pointedMs) ? pointedMs : middleOf(chosen);
}
