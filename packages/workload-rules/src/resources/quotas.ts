// Which ResourceQuotas count a pod, and what they count of it.
import { matchesSelector, type PodSpec, type ResourceQuota, type Surroundings } from '../objects.ts';
import { amountsOf } from './quantity.ts';
import { qosClassOf, type Side } from './requirements.ts';

/** What a namespace allows its pods. */
export type Allowances = Pick<Surroundings, 'limitRanges' | 'quotas'>;

function reachesOtherNamespaces({ affinity }: PodSpec): boolean {
  return [affinity?.podAffinity, affinity?.podAntiAffinity]
    .flatMap((rules) => [
      ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...(rules?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map((term) => term.podAffinityTerm),
    ])
    .some((term) => term?.namespaces?.length || term?.namespaceSelector);
}

/** A quota's scopes work like a selector, so a pod's are given as labels. */
function scopesOf(spec: PodSpec, { limitRanges = [] }: Allowances) {
  return {
    [spec.activeDeadlineSeconds === undefined ? 'NotTerminating' : 'Terminating']: '',
    [qosClassOf(spec, limitRanges) === 'BestEffort' ? 'BestEffort' : 'NotBestEffort']: '',
    ...(spec.priorityClassName && { PriorityClass: spec.priorityClassName }),
    ...(reachesOtherNamespaces(spec) && { CrossNamespacePodAffinity: '' }),
  };
}

function counts({ spec: { scopes = [], scopeSelector } }: ResourceQuota, podScopes: Record<string, string>): boolean {
  const matchExpressions = [
    ...scopes.map((key) => ({ key, operator: 'Exists' })),
    ...(scopeSelector?.matchExpressions ?? []).map(({ scopeName, ...rest }) => ({ key: scopeName, ...rest })),
  ];
  return matchesSelector({ matchExpressions }, podScopes);
}

/** One line of a quota's `hard`. */
export interface Ceiling {
  quota: ResourceQuota;
  /** As the quota spells it: `cpu` means `requests.cpu`. */
  key: string;
  side: Side;
  resource: string;
  hard: number;
  /** Unknown in a manifest. */
  used?: number;
}

export function ceilingsOn(spec: PodSpec, allowances: Allowances): Ceiling[] {
  const podScopes = scopesOf(spec, allowances);
  return (allowances.quotas ?? [])
    .filter((quota) => counts(quota, podScopes))
    .flatMap((quota) =>
      Object.entries(amountsOf(quota.spec.hard)).map(([key, hard = 0]) => ({
        quota,
        key,
        side: key.startsWith('limits.') ? 'limits' : 'requests',
        resource: key.replace(/^(requests|limits)\./, ''),
        hard,
        used: amountsOf(quota.status?.used)[key],
      })),
    );
}
