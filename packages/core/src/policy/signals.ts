// Which signals a policy has.
import type { Policy } from './table.ts';

/** One queue or query. */
export interface Labelled {
  /** Empty for the one whose keys have no label. */
  label: string;
  /** The revision's policy, with this label's keys in place of the plain ones. */
  policy: Policy;
}

/** A key's or a signal's name, as a user writes it for that label. */
export const withLabel = (name: string, label: string): string => (label ? `${name}.${label}` : name);

/** The policy itself, and then its view for each label. */
export function viewsOf(policy: Policy): Labelled[] {
  const labelled = [...(policy.labelled ?? [])].map(([label, own]) => ({
    label,
    policy: { ...policy, ...own, queryServer: own.queryServer ?? policy.queryServer },
  }));
  return [{ label: '', policy }, ...labelled];
}

export const queuesOf = (policy: Policy): Labelled[] =>
  viewsOf(policy).filter((view) => view.policy.queueUri !== undefined);

export const queriesOf = (policy: Policy): Labelled[] =>
  viewsOf(policy).filter((view) => view.policy.query !== undefined);

export function hasQueue({ queueUri, labelled }: Policy): boolean {
  if (queueUri !== undefined || !labelled) return queueUri !== undefined;
  return [...labelled.values()].some((own) => own.queueUri !== undefined);
}

export const countsRequests = (policy: Policy): boolean => policy.countRequests ?? !hasQueue(policy);

export const needsSidecar = (policy: Policy): boolean => countsRequests(policy) || policy.appMetric !== undefined;

export type Resource = 'cpu' | 'memory';

export const resourceTargetOf = (policy: Policy, resource: Resource) =>
  resource === 'cpu' ? policy.cpuTarget : policy.memoryTarget;

export const resourcesOf = (policy: Policy): Resource[] =>
  (['cpu', 'memory'] as const).filter((resource) => resourceTargetOf(policy, resource));

/** The names that their claims have, in the order of a decision's. */
export function signalNamesOf(policy: Policy): string[] {
  return [
    ...(countsRequests(policy) ? ['requests'] : []),
    ...queuesOf(policy).map(({ label }) => withLabel('queue', label)),
    ...queriesOf(policy).map(({ label }) => withLabel('query', label)),
    ...(policy.appMetric === undefined ? [] : ['app-metric']),
    ...resourcesOf(policy),
  ];
}
