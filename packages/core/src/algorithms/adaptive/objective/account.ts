import { count, formatDuration, formatLatency, percent } from '@tidegate/base';
import type { ObjectiveStatus } from '../../../decision.ts';
import { SLOW_REQUESTS } from './recent-latency.ts';

/** How the objective stands, in lower case and with no full stop. */
export function describeObjective({
  state,
  objectiveMs,
  percentile,
  latencyMs = 0,
  reachableMs = 0,
}: ObjectiveStatus): string {
  const objective = `the objective of ${formatDuration(objectiveMs)}`;
  const took = `${percentile}% of requests took up to ${formatLatency(latencyMs)}`;
  switch (state) {
    case 'met':
      return `${took}, within ${objective}`;
    case 'missed':
      return `${took}, over ${objective}`;
    case 'unreachable':
      return `${objective} is out of reach: with more pods, ${percentile}% of requests would still take up to about ${formatLatency(reachableMs)}`;
    case 'too-few-requests':
      return `there are too few requests to judge ${objective}, so it has no say`;
    case 'not-reported':
      return `not all sidecars report latency, so ${objective} has no say`;
  }
}

export function describeBudget({ budgetLeft }: ObjectiveStatus): string {
  if (budgetLeft === undefined) return 'more pods are being tried, in case the objective has come within reach';
  return budgetLeft > 0
    ? `${percent(budgetLeft)} of the budget of slow requests is left, and the more there is, the fewer pods are tried`
    : 'the budget of slow requests is spent, so pods are kept well inside the objective';
}

export function hintFor({ state, percentile }: ObjectiveStatus): string | undefined {
  switch (state) {
    case 'unreachable':
      return 'look for what has made the app slow, such as a dependency, or set a longer latency-objective';
    case 'too-few-requests': {
      const requests = Math.round((100 * SLOW_REQUESTS.enough) / (100 - percentile));
      return `the percentile needs about ${count(requests, 'request')} in 5 minutes, and a lower latency-percentile needs fewer`;
    }
    case 'not-reported':
      return 'replace any pods that have a sidecar of the first release';
    default:
      return undefined;
  }
}
