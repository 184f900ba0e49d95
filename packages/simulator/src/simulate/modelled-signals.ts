import type { Policy } from '@tidegate/core';
import { countsRequests, signalNamesOf } from '@tidegate/core/policy';
import { requestRateWindowMs } from '../model/queries.ts';

/** The policy with only the signals that the model has, and the names of the others. */
export function modelledPart(whole: Policy): { policy: Policy; leftOut: string[] } {
  const modelled = <Keys extends Partial<Policy>>(keys: Keys): Keys => ({
    ...keys,
    queueUri: undefined,
    query: requestRateWindowMs(keys.query ?? '') ? keys.query : undefined,
  });
  const policy = {
    ...modelled(whole),
    countRequests: countsRequests(whole),
    memoryTarget: undefined,
    appMetric: undefined,
    labelled: whole.labelled && new Map([...whole.labelled].map(([label, keys]) => [label, modelled(keys)])),
  };
  const kept = signalNamesOf(policy);
  return { policy, leftOut: signalNamesOf(whole).filter((name) => !kept.includes(name)) };
}
