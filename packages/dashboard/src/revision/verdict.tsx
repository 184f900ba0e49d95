import { figure } from '@tidegate/base';
import type { Decision } from '@tidegate/client';
import { competingClaims, loadUnitOf, takesRequests } from '@tidegate/client/claims';
import { describeRouting, loadOf, roughly } from '@tidegate/client/wording';
import { type Figure, Figures } from '../parts/basics.tsx';
import { Conditions } from '../parts/notices.tsx';

function figuresOf(decision: Decision): Figure[] {
  const { desiredReplicas, recommendedReplicas, readyReplicas, replicas, queuedRequests } = decision;
  const load = loadOf(decision);
  const { capacity } = load ?? decision;
  const unit = loadUnitOf(decision);
  const winner = decision.claims?.find(({ won }) => won)?.signal;
  const isPlain = takesRequests(decision) && competingClaims(decision).length === 0;
  const traffic = {
    label: 'Traffic',
    value: load ? roughly(decision.metric === 'rps' ? decision.currentConcurrency : decision.currentRps) : 'unknown',
    unit: load && (decision.metric === 'rps' ? 'in flight' : 'req/s'),
    note: describeRouting(decision),
  };
  return [
    {
      label: 'Desired pods',
      value: figure(desiredReplicas),
      note: `${isPlain || !winner ? decision.algorithm : winner} recommends\u00a0${figure(recommendedReplicas)}`,
    },
    { label: 'Ready pods', value: figure(readyReplicas), note: `of ${figure(replicas)} asked for` },
    load
      ? { label: 'Load', value: roughly(load.current), unit, note: `${figure(queuedRequests)} waiting` }
      : { label: 'Load', value: 'unknown', note: 'nothing has reported' },
    {
      label: 'Capacity',
      value: roughly(capacity),
      unit,
      note:
        load && capacity > 0 ? `${figure(Math.round((100 * load.current) / capacity))}% in use` : 'of the ready pods',
    },
    ...(takesRequests(decision) ? [traffic] : []),
  ];
}

/** What was decided and why, with its conditions and its main figures. */
export const Verdict = ({ decision }: { decision: Decision }) => (
  <>
    <p class="explanation">
      <code>{decision.reason}</code> {decision.explanation}
    </p>
    {decision.shadow && <p class="muted">In shadow, so the decision is not applied.</p>}
    <Conditions decision={decision} />
    <Figures figures={figuresOf(decision)} />
  </>
);
