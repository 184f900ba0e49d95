// What each condition means and what to do about it, for the terminal, the dashboard and Kubernetes Events.

import type { Condition } from '@tidegate/core';
import type { Decision } from '../types.ts';

export interface ConditionText {
  code: string;
  /** For a badge. */
  label: string;
  /** Requests are being harmed, or scaling has stopped. */
  isSevere: boolean;
  meaning: string;
  advice: string;
}

const TEXTS: Record<Condition, Omit<ConditionText, 'code'>> = {
  'at-max-scale': {
    label: 'At max-scale',
    isSevere: false,
    meaning: 'The load needs more pods than max-scale allows.',
    advice: 'Raise max-scale if the cluster, and whatever the pods depend on, can take more.',
  },
  'pods-not-starting': {
    label: 'Not starting',
    isSevere: true,
    meaning: 'Pods were asked for, and none has become ready for far longer than a start takes.',
    advice: 'Look at the new pods for a lack of nodes or quota, a bad image, a crash or a failing readiness probe.',
  },
  failing: {
    label: 'Failing',
    isSevere: true,
    meaning: 'Many recent requests have ended in a server error.',
    advice: "Look at the app's log, its latest rollout and the services that it calls.",
  },
  'not-helping': {
    label: 'More pods do not help',
    isSevere: true,
    meaning: 'The app has become far slower, and more pods did not complete more requests, so they were given back.',
    advice:
      'Look for the bottleneck in what the pods share, such as a database. Adding pods by hand may make it worse.',
  },
  'objective-missed': {
    label: 'Objective missed',
    isSevere: true,
    meaning: 'More requests have been slow than the latency objective allows.',
    advice:
      'Pods are added for as long as they help. If it lasts, look at max-scale and at how long pods take to start.',
  },
  'objective-unreachable': {
    label: 'Objective out of reach',
    isSevere: true,
    meaning: 'No number of pods would meet the latency objective, so the fleet is sized for the load alone.',
    advice: 'Look for what has made the app slow, such as a dependency, or set an objective that an idle pod can meet.',
  },
  'signal-unknown': {
    label: 'Load unknown',
    isSevere: false,
    meaning: 'Some of the load cannot be seen, so pods that may be needed are kept.',
    advice:
      'See which signal it is in the explanation. For requests, check that every pod has a sidecar that can reach NATS.',
  },
  'invalid-policy': {
    label: 'Invalid policy',
    isSevere: true,
    meaning: 'The policy cannot be used, so the number of pods is kept as it is.',
    advice: "Correct the setting that the decision's explanation names.",
  },
};

const OF_A_LATER_RELEASE = {
  isSevere: false,
  meaning: 'This release of Tidegate does not know this condition.',
  advice: 'Look it up in the docs of the release that the aggregators run.',
};

export const describeCondition = (code: string): ConditionText =>
  Object.hasOwn(TEXTS, code) ? { code, ...TEXTS[code as Condition] } : { code, label: code, ...OF_A_LATER_RELEASE };

/** An older gateway leaves the field out. */
export function conditionsOf(decision: Pick<Decision, 'conditions'> | undefined): ConditionText[] {
  const codes = decision?.conditions ?? [];
  // The usual advice is about getting more pods, which would be wrong here.
  const isBeyondPods = (code: string) => code === 'objective-missed' && codes.includes('objective-unreachable');
  return codes.map((code) => ({
    ...describeCondition(code),
    ...(isBeyondPods(code) && { advice: 'More pods would not help.' }),
  }));
}
