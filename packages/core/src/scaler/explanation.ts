import { count, listSome } from '@tidegate/base';
import type { Condition, Decision, Reason, Reasoning, Step } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { DraftDecision } from '../guard/draft.ts';
import { constraintOf } from '../guard/guard.ts';
import { describeRoute } from '../guard/router.ts';
import { countsRequests } from '../policy/signals.ts';
import { claimsOf, type Outcome } from './largest-claim.ts';

const HELD: readonly Reason[] = [
  'missing-data',
  'short-history',
  'queue-unavailable',
  'signal-unknown',
  'fallback',
  'blocked',
];

/** Rules that leave the algorithm's answer beside the point. */
const OVERRIDING: readonly Reason[] = [
  'missing-data',
  'queue-unavailable',
  'signal-unknown',
  'fallback',
  'blocked',
  'paused',
];

const GUARD_HINTS: Partial<Record<Reason, string>> = {
  'max-scale': 'a higher max-scale would add the pods that the load needs',
  'min-scale': 'a lower min-scale would let pods go',
  'missing-data': 'check that each ready pod has a sidecar, and that sidecars and activators reach NATS',
  'signal-unknown': 'pods may go again once every signal can be read',
  fallback: 'pods may go again once every signal can be read',
  schedule: 'the next change of the schedule may change the number of pods',
  'max-disruption': 'a larger max-disruption or a shorter disruption-period would remove pods sooner',
  cooldown: 'a shorter scale-down-delay-after-last-scale-activity would remove pods sooner',
  paused: 'remove paused and paused-replicas to scale on load again',
};

const withoutFullStop = (text: string): string => text.replace(/\.$/, '');

const isShadow = ({ policy, fleet }: DraftDecision): boolean =>
  policy.mode === 'shadow' || constraintOf(fleet, 'SHADOW') !== undefined;

function troubleOf({ troubledPods = [] }: Fleet): string | undefined {
  if (troubledPods.length === 0) return undefined;
  const problems = [...new Set(troubledPods.map(({ problem }) => problem))];
  return `${listSome(troubledPods.map(({ name }) => name))}: ${listSome(problems, 2)}`;
}

function sentenceOf(draft: DraftDecision): string {
  const { fleet, recommendation, rules, replicas: desiredReplicas } = draft;
  const rule = rules.at(-1);
  const summary = recommendation?.account().summary ?? 'nothing has asked for a pod';
  const bound = rule && withoutFullStop(rule.describe());
  const but = summary.includes(', but ') ? '; and' : ', but';
  const why = !rule ? summary : OVERRIDING.includes(rule.reason) ? bound : `${summary}${but} ${bound}`;

  const pods = count(desiredReplicas, 'pod');
  const action = desiredReplicas === fleet.replicas ? `keep ${pods}` : `scale from ${fleet.replicas} to ${pods}`;
  const opening = isShadow(draft) ? `Would ${action}` : action.replace(/^./, (letter) => letter.toUpperCase());
  const trouble = troubleOf(fleet);
  return `${opening}: ${why}${trouble ? ` (${trouble})` : ''}.`;
}

// All decisions share one getter. With a closure for each, V8 would make every decision a slow dictionary.
const DRAFT = Symbol('draft');
const EXPLANATION = {
  enumerable: true,
  get(this: { [DRAFT]: DraftDecision }): string {
    return sentenceOf(this[DRAFT]);
  },
};

export function decisionOf(draft: DraftDecision, outcome: Outcome, conditions: readonly Condition[]): Decision {
  const { fleet, observation, recommendation, rules, route } = draft;
  const { flow } = outcome;
  const { algorithm, metric } = flow?.signal.flow ?? draft.policy;
  const reason = rules.at(-1)?.reason ?? recommendation?.reason ?? 'idle';
  const figures: Omit<Decision, 'explanation'> = {
    replicas: fleet.replicas,
    readyReplicas: fleet.readyReplicas,
    recommendedReplicas: recommendation?.replicas ?? fleet.replicas,
    desiredReplicas: draft.replicas,
    routing: route.routing,
    reason,
    loadKnown: flow !== undefined && (!!flow.recommendation || (fleet.replicas === 0 && !flow.observation.blindness)),
    observedConcurrency: recommendation?.observedConcurrency ?? 0,
    observedRps: recommendation?.observedRps ?? 0,
    currentConcurrency: observation.currentConcurrency,
    currentRps: observation.currentRps,
    queuedRequests: Math.round(observation.queuedRequests),
    capacity: fleet.readyReplicas * (recommendation?.podTarget ?? 0),
    excessBurstCapacity: route.excessBurstCapacity,
    algorithm,
    metric,
    panic: recommendation?.panic ?? false,
    held: HELD.includes(reason),
    shadow: isShadow(draft),
    conditions,
    claims: claimsOf(outcome, fleet),
  };
  if (observation.objective) figures.objective = observation.objective;
  Object.defineProperty(figures, DRAFT, { value: draft });
  return Object.defineProperty(figures, 'explanation', EXPLANATION) as Decision;
}

/** @param schedule What the schedule says, if there is one. */
export function workingOf(draft: DraftDecision, { answers }: Outcome, schedule?: string): Omit<Reasoning, 'pods'> {
  const { policy, fleet, recommendation, rules, route } = draft;
  const loads = answers.map(
    ({ signal, observation }) => `${answers.length > 1 ? `${signal.name}: ` : ''}${observation.describe()}`,
  );
  const account = recommendation?.account();
  const staged = (stage: Step['stage'], texts: (string | false | undefined)[]) =>
    texts.flatMap((text) => (text ? [{ stage, text: withoutFullStop(text) }] : []));
  const applied = rules.map(({ describe, replicas }) => `${withoutFullStop(describe())}: ${count(replicas, 'pod')}`);
  const notices = (fleet.constraints ?? []).map(({ message }) => withoutFullStop(message));
  const guardHint = GUARD_HINTS[rules.at(-1)?.reason ?? 'load'];

  return {
    steps: [
      ...staged('load', [...loads, troubleOf(fleet)]),
      ...staged('algorithm', account?.steps ?? ['there is no load to size for']),
      ...staged('guard', [
        schedule,
        ...(applied.length > 0 ? applied : ['no rule changes that']),
        ...notices.filter((notice) => !applied.some((text) => text.startsWith(notice))),
        policy.mode === 'shadow' && 'mode is shadow, so nothing is applied',
      ]),
      ...staged('routing', [countsRequests(policy) && describeRoute(route, fleet, policy)]),
    ],
    // While a rule of the guard binds, a change of load changes nothing.
    hints: guardHint ? [guardHint] : (account?.hints ?? []),
  };
}
