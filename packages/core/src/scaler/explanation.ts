import { count, listSome } from '@tidegate/base';
import type { Decision, Reason, Reasoning, Step } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import { constraintOf, type Guarded } from '../guard/guard.ts';
import { describeRoute } from '../guard/router.ts';
import type { Policy } from '../policy/policy.ts';
import type { Sizer, Sizing } from './signal.ts';

/** Everything that one decision was made from. Its words are made from this on demand. */
export interface Judgement {
  policy: Policy;
  fleet: Fleet;
  sizing: Sizing;
  guarded: Guarded;
}

const HELD: readonly Reason[] = ['missing-data', 'short-history', 'queue-unavailable', 'blocked'];

/** Rules that leave the algorithm's answer beside the point. */
const OVERRIDING: readonly Reason[] = ['missing-data', 'queue-unavailable', 'blocked', 'paused'];

const GUARD_HINTS: Partial<Record<Reason, string>> = {
  'max-scale': 'a higher max-scale would add the pods that the load needs',
  'min-scale': 'a lower min-scale would let pods go',
  'missing-data': 'check that each ready pod has a sidecar, and that sidecars and activators reach NATS',
  'max-disruption': 'a larger max-disruption or a shorter disruption-period would remove pods sooner',
  cooldown: 'a shorter scale-down-delay-after-last-scale-activity would remove pods sooner',
  paused: 'remove paused and paused-replicas to scale on load again',
};

const withoutFullStop = (text: string): string => text.replace(/\.$/, '');

const isShadow = ({ policy, fleet }: Judgement): boolean =>
  policy.mode === 'shadow' || constraintOf(fleet, 'SHADOW') !== undefined;

function troubleOf({ troubledPods = [] }: Fleet): string | undefined {
  if (troubledPods.length === 0) return undefined;
  const problems = [...new Set(troubledPods.map(({ problem }) => problem))];
  return `${listSome(troubledPods.map(({ name }) => name))}: ${listSome(problems, 2)}`;
}

function sentenceOf(judgement: Judgement): string {
  const { fleet, sizing, guarded } = judgement;
  const { desiredReplicas } = guarded;
  const ruling = guarded.rulings.at(-1);
  const summary = sizing.recommendation?.account().summary ?? 'nothing has asked for a pod';
  const rule = ruling && withoutFullStop(ruling.describe());
  const but = summary.includes(', but ') ? '; and' : ', but';
  const why = !ruling ? summary : OVERRIDING.includes(ruling.reason) ? rule : `${summary}${but} ${rule}`;

  const pods = count(desiredReplicas, 'pod');
  const action = desiredReplicas === fleet.replicas ? `keep ${pods}` : `scale from ${fleet.replicas} to ${pods}`;
  const opening = isShadow(judgement) ? `Would ${action}` : action.replace(/^./, (letter) => letter.toUpperCase());
  const trouble = troubleOf(fleet);
  return `${opening}: ${why}${trouble ? ` (${trouble})` : ''}.`;
}

// All verdicts share one getter. With a closure for each, V8 would make every verdict a slow dictionary.
const JUDGEMENT = Symbol('judgement');
const EXPLANATION = {
  enumerable: true,
  get(this: { [JUDGEMENT]: Judgement }): string {
    return sentenceOf(this[JUDGEMENT]);
  },
};

export function verdictOf(judgement: Judgement, { algorithm, metric }: Pick<Sizer, 'algorithm' | 'metric'>): Decision {
  const { fleet, sizing, guarded } = judgement;
  const { recommendation } = sizing;
  const reason = guarded.rulings.at(-1)?.reason ?? recommendation?.reason ?? 'idle';
  const figures: Omit<Decision, 'explanation'> = {
    replicas: fleet.replicas,
    readyReplicas: fleet.readyReplicas,
    recommendedReplicas: recommendation?.replicas ?? fleet.replicas,
    desiredReplicas: guarded.desiredReplicas,
    routing: guarded.route.routing,
    reason,
    loadKnown: recommendation !== undefined || (fleet.replicas === 0 && !sizing.blindness),
    observedConcurrency: recommendation?.observedConcurrency ?? 0,
    observedRps: recommendation?.observedRps ?? 0,
    currentConcurrency: sizing.currentConcurrency,
    currentRps: sizing.currentRps,
    queuedRequests: Math.round(sizing.queuedRequests),
    capacity: fleet.readyReplicas * (recommendation?.podTarget ?? 0),
    excessBurstCapacity: guarded.route.excessBurstCapacity,
    algorithm,
    metric,
    panic: recommendation?.panic ?? false,
    held: HELD.includes(reason),
    shadow: isShadow(judgement),
  };
  Object.defineProperty(figures, JUDGEMENT, { value: judgement });
  return Object.defineProperty(figures, 'explanation', EXPLANATION) as Decision;
}

export function workingOf({ policy, fleet, sizing, guarded }: Judgement): Omit<Reasoning, 'pods'> {
  const account = sizing.recommendation?.account();
  const staged = (stage: Step['stage'], texts: (string | false | undefined)[]) =>
    texts.flatMap((text) => (text ? [{ stage, text: withoutFullStop(text) }] : []));
  const rulings = guarded.rulings.map(
    ({ describe, replicas }) => `${withoutFullStop(describe())}: ${count(replicas, 'pod')}`,
  );
  const notices = (fleet.constraints ?? []).map(({ message }) => withoutFullStop(message));
  const guardHint = GUARD_HINTS[guarded.rulings.at(-1)?.reason ?? 'load'];

  return {
    steps: [
      ...staged('load', [sizing.describe(), troubleOf(fleet)]),
      ...staged('algorithm', account?.steps ?? ['there is no load to size for']),
      ...staged('guard', [
        ...(rulings.length > 0 ? rulings : ['no rule changes that']),
        ...notices.filter((notice) => !rulings.some((ruling) => ruling.startsWith(notice))),
        policy.mode === 'shadow' && 'mode is shadow, so nothing is applied',
      ]),
      ...staged('routing', [policy.queueUri === undefined && describeRoute(guarded.route, fleet, policy)]),
    ],
    // While a rule of the guard binds, a change of load changes nothing.
    hints: guardHint ? [guardHint] : (account?.hints ?? []),
  };
}
