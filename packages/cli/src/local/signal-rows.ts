// A policy's signals and a decision's claims, in words for the screen.
import { describeGoal } from '@tidegate/client/objective';
import type { Policy, SignalClaim } from '@tidegate/core';
import {
  countsRequests,
  objectiveOf,
  queriesOf,
  queuesOf,
  resourcesOf,
  resourceTargetOf,
  withLabel,
} from '@tidegate/core/policy';
import type { DecisionRecord } from '@tidegate/protocol';

const textOf = ({ settings }: Policy, name: string) => settings.find(({ key }) => key === name)?.text;

/** One line for each signal, starting with the name that its claims have. */
export function describeSignals(policy: Policy): string[] {
  const { appMetric, appMetricTarget } = policy;
  const objective = objectiveOf(policy);
  return [
    ...(countsRequests(policy) ? [objective ? `requests: ${describeGoal(objective)}` : 'requests'] : []),
    ...queuesOf(policy).map(({ label, policy: own }) => `${withLabel('queue', label)}: ${own.queueUri}`),
    ...queriesOf(policy).map(
      ({ label, policy: own }) => `${withLabel('query', label)}: ${own.query}, ${own.queryTarget} for each copy`,
    ),
    ...(appMetric === undefined ? [] : [`app-metric: ${appMetric}, ${appMetricTarget} for each copy`]),
    ...resourcesOf(policy).map((resource) => {
      const whole = resourceTargetOf(policy, resource)?.isPercentage ? ' of a core' : '';
      return `${resource}: ${textOf(policy, `${resource}-target`)}${whole} for each copy`;
    }),
  ];
}

export const describeSchedule = (policy: Policy): string[] =>
  policy.schedule?.length ? [`${textOf(policy, 'schedule')} (${policy.scheduleTimeZone ?? 'UTC'})`] : [];

function amountOf({ known, replicas }: SignalClaim): string {
  if (known) return String(replicas);
  return replicas > 0 ? `${replicas} or more` : 'unknown';
}

/** `requests 2, cpu 5 (wins), query unknown`. A signal that is alone has nothing to be compared with. */
export function describeClaims({ claims = [] }: DecisionRecord): string | undefined {
  if (claims.length < 2) return undefined;
  return claims.map((claim) => `${claim.signal} ${amountOf(claim)}${claim.won ? ' (wins)' : ''}`).join(', ');
}
