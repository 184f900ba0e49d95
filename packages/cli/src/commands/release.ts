import { setMaxListeners } from 'node:events';
import { findManaged, type Outcome, release } from '@tidegate/actuator/release';
import { count, InputError, readValue, values } from '@tidegate/base';
import { connectKubernetes, kubeconfigFlag, systemNamespaceFlag, workloadKindsFlag } from '@tidegate/kubernetes';
import { namespaceName, revisionId, revisionName } from '@tidegate/protocol';
import { defineCommand, flag, jsonFlag, print, printable } from '@tidegate/runtime';
import { RELEASED_ANNOTATION } from '@tidegate/workload-rules';

/** Each mostly waits for a pod. */
const WORKLOADS_AT_ONCE = 32;

function describe({ steps, error, released, ...revision }: Outcome): string {
  const status = error ? `not released: ${error}` : released ? 'released' : 'would be released';
  return [`${revisionId(revision)}: ${status}`, ...steps.map((step) => `  ${step}`)].map(printable).join('\n');
}

export const command = defineCommand({
  name: 'release',
  usage: '(NAMESPACE/NAME… | --all) [flags]',
  description: `Hands workloads back to Kubernetes, as before uninstalling. It marks each as released, wakes it if
    Tidegate had put it at zero, waits for a ready pod, and removes Tidegate's EndpointSlices. A Service that
    Tidegate filled gets the workload's selector. No pod is restarted, and Tidegate need not be running.

    It finds Deployments, StatefulSets, Argo Rollouts, and the kinds that the actuator's saved state names.

    To undo it, remove the annotation ${RELEASED_ANNOTATION} from the workload.`,
  examples: ['tidegate release shop/web', 'tidegate release --all --dry-run'],
  positionals: ['[NAMESPACE/NAME…]'],
  flags: {
    all: flag.switch('all', 'Every workload of the cluster, or of --namespace.'),
    namespace: flag.optional('namespace', namespaceName, 'Limits --all, and is the namespace of a bare name.', {
      short: 'n',
      whenUnset: "for a bare name, the kubeconfig's",
    }),
    timeoutMs: flag.withDefault('timeout', values.duration(), '2m', 'How long to wait for a ready pod.'),
    force: flag.switch('force', 'After that time, remove the EndpointSlices anyway.'),
    dryRun: flag.switch('dry-run', 'Only say what would be done.'),
    json: jsonFlag,
    kubeconfig: kubeconfigFlag,
    systemNamespace: systemNamespaceFlag,
    workloadKinds: workloadKindsFlag,
  },
  async run({ flags, positionals, log, signal }) {
    if (flags.all === positionals.length > 0)
      throw new InputError('name the workloads to release, or pass --all, but not both');
    for (const text of positionals) readValue(revisionName, text, 'the workload');
    const client = connectKubernetes({ kubeconfig: flags.kubeconfig, userAgent: 'tidegate-release' });
    const ids = positionals.map((text) =>
      text.includes('/') ? text : `${flags.namespace ?? client.namespace}/${text}`,
    );

    const namespaces = flags.all ? [flags.namespace] : [...new Set(ids.map((id) => id.split('/')[0]))];
    const found = await Promise.all(namespaces.map((namespace) => findManaged(client, { ...flags, namespace })));
    const allManaged = found.flat().filter(({ id }) => flags.all || ids.includes(id));
    const unknown = ids.find((id) => !allManaged.some((managed) => managed.id === id));
    if (unknown) throw new Error(`Tidegate has no workload ${unknown}; nothing was released`);
    if (allManaged.length === 0) log.info('there is nothing to release');

    // Every workload in hand may be waiting on it.
    setMaxListeners(0, signal);
    let failures = 0;
    const waiting = allManaged.values();
    async function work(): Promise<void> {
      for (const managed of waiting) {
        if (signal.aborted) throw new Error('interrupted; run it again to finish');
        const outcome = await release(managed, { ...flags, client, signal });
        if (outcome.error) failures++;
        print(flags.json ? JSON.stringify(outcome) : describe(outcome));
      }
    }
    await Promise.all(Array.from({ length: WORKLOADS_AT_ONCE }, work));
    if (failures > 0) throw new Error(`${count(failures, 'workload')} of ${allManaged.length} could not be released`);
  },
});
