import { values } from '@tidegate/base';
import { type Annotations, parsePolicy } from '@tidegate/core';
import { POLICY_PREFIX } from '@tidegate/core/policy';
import { namespaceName } from '@tidegate/protocol';
import { assignment, flag } from '@tidegate/runtime';

export const kubeconfigFlag = flag.optional('kubeconfig', values.text('FILE'), 'How to reach the cluster.', {
  whenUnset: "KUBECONFIG, else the pod's service account, else ~/.kube/config",
});

export const systemNamespaceFlag = flag.withDefault(
  'system-namespace',
  namespaceName,
  'tidegate-system',
  'The namespace that Tidegate is installed in.',
);

export const defaultsFlag = flag.repeated('default', assignment, 'A policy default for the whole cluster.');

/**
 * The values of `--default`, by bare key.
 * @throws PolicyError
 */
export function readDefaults(assignments: [string, string][]): Annotations {
  const defaults = Object.fromEntries(assignments.map(([key, text]) => [key.replace(POLICY_PREFIX, ''), text]));
  parsePolicy({}, { defaults });
  return defaults;
}
