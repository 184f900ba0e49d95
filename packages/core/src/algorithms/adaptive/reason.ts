import type { Reason } from '../../decision.ts';
import type { Findings } from './findings.ts';
import { wholePods } from './numbers.ts';

/** A rate under this is what a fading mean has left of a request long ago. */
export const FAINT_RPS = 0.001;

/** Of equal claims, the first is named. */
export const CLAIMS = ['steady', 'surge', 'backlog', 'reserve', 'trouble', 'descent'] as const;

export const winnerOf = ({ plan: { claims } }: Findings) =>
  CLAIMS.reduce((best, claim) => (claims[claim] > claims[best] ? claim : best));

/** What the count of requests may ask for. */
export const countedPodsOf = ({ plan }: Findings) => Math.min(plan.countedPods, plan.mostCountedPods);

/** The count of requests asks for more pods than the forecast does. */
export const isCounted = (findings: Findings) =>
  wholePods(countedPodsOf(findings)) > wholePods(findings.plan.forecast.pods);

/** A pod is kept only because there was a request. */
export const isFaint = (findings: Findings) =>
  !isCounted(findings) && (findings.plan.forecast.rps < FAINT_RPS || wholePods(findings.plan.forecast.pods) === 0);

export function reasonFor(findings: Findings): Reason {
  const { plan, paced } = findings;
  if (paced.rule) return paced.rule;
  if (plan.pods === 0) return 'idle';
  if (findings.experiment && plan.limit === 'experiment') return 'not-helping';
  if (findings.overdue && plan.pods > findings.readyPods) return 'pods-not-starting';
  const winner = winnerOf(findings);
  const isForecast = winner === 'steady' && !isCounted(findings);
  if (isForecast && plan.forecast.source === 'rhythm') return 'recurring-burst';
  if (winner === 'reserve') return findings.burstsRecur || plan.idle ? 'recurring-burst' : 'recent-burst';
  if (findings.replicas === 0) return 'wake';
  if (winner === 'surge' || winner === 'backlog') return winner;
  if (findings.failedShare > 0 || (winner === 'trouble' && findings.isLosing)) return 'failing';
  if (findings.objective?.state === 'unreachable') return 'objective-unreachable';
  if (isForecast && plan.forecast.source === 'trend') return 'trend';
  if (isForecast && findings.boundByObjective && !isFaint(findings)) return 'latency-objective';
  return isForecast && findings.boundByCapacity && plan.pods > 1 ? 'congestion' : 'load';
}
