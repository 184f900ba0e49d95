import { InputError } from '@tidegate/base';
import { kubernetesKeys } from '@tidegate/core/policy';
import {
  connectKubernetes,
  defaultsFlag,
  kubeconfigFlag,
  readDefaults,
  systemNamespaceFlag,
  workloadKindsFlag,
} from '@tidegate/kubernetes';
import { namespaceName } from '@tidegate/protocol';
import { defineCommand, flag, jsonFlag, type Log, print } from '@tidegate/runtime';
import type { WorkloadKind } from '@tidegate/workload-rules';
import { parseSources } from '../../manifests/documents.ts';
import { type Entry, entriesOf, takeInventory } from '../../manifests/inventory.ts';
import { type Reading, readNamespace } from '../../manifests/live-objects.ts';
import { filesFlag, readSources } from '../../manifests/sources.ts';
import { createProgress } from '../simulate/progress.ts';
import { checkWorkloads } from './check.ts';
import { formatReport, formatSummary } from './format-report.ts';

async function readFiles(files: string[], signal: AbortSignal, onProgress: (share: number) => void): Promise<Entry[]> {
  const entries = parseSources(await readSources(files, signal), onProgress)
    .flat()
    .flatMap(entriesOf);
  if (entries.length === 0)
    throw new InputError(`found no Kubernetes object in ${files.join(', ').replace(/^-$/, 'stdin')}`);
  return entries;
}

async function readCluster(
  namespace: string | undefined,
  kubeconfig: string | undefined,
  kinds: readonly WorkloadKind[],
  log: Log,
  signal: AbortSignal,
): Promise<Reading> {
  if (!namespace) throw new InputError('give manifests with -f FILE, or a namespace of the cluster with -n NAMESPACE');
  const client = connectKubernetes({ kubeconfig, userAgent: 'tidegate-check' });
  signal.addEventListener('abort', () => client.close());
  return readNamespace(client, namespace, kinds, log).finally(() => client.close());
}

export const command = defineCommand({
  name: 'check',
  usage: '(-f FILE | -n NAMESPACE) [flags]',
  description: `Says whether Tidegate can scale each workload, what stands in the way, and the steps that adopt it
    without an outage. It only reads, and Tidegate need not be installed.

    Give it a workload together with its Services, HPAs and NetworkPolicies, since it judges them as a whole.`,
  examples: [
    'tidegate check -n shop',
    'helm template ./chart | tidegate check -f -',
    'tidegate check -f deploy/ --capture redirect --json',
  ],
  flags: {
    files: filesFlag,
    namespace: flag.optional(
      'namespace',
      namespaceName,
      'The namespace to read from the cluster. With -f: the one for objects that name none.',
      { short: 'n' },
    ),
    capture: flag.optional(
      'capture',
      kubernetesKeys.capture.type,
      'Judge every workload for this way into the sidecar.',
      {
        whenUnset: "each template's own",
      },
    ),
    json: jsonFlag,
    strict: flag.switch('strict', 'Exit 1 if a workload that has opted in is not ready.'),
    kubeconfig: kubeconfigFlag,
    systemNamespace: systemNamespaceFlag,
    defaults: defaultsFlag,
    kinds: workloadKindsFlag,
  },
  async run({ flags, log, signal }) {
    const { files, namespace, capture, systemNamespace } = flags;
    const options = { capture, systemNamespace, kinds: flags.kinds, defaults: readDefaults(flags.defaults) };
    const { progress, clear } = createProgress('manifests', log);
    const { entries, kinds } =
      files.length > 0
        ? { entries: await readFiles(files, signal, (share) => progress('reading', share)), kinds: flags.kinds }
        : await readCluster(namespace, flags.kubeconfig, flags.kinds, log, signal);
    const reports = checkWorkloads(takeInventory(entries, namespace ?? 'default', kinds), options, namespace, (share) =>
      progress('checking', share),
    );
    clear();

    for (const report of reports) print(flags.json ? JSON.stringify(report) : `${formatReport(report)}\n`);
    if (reports.length === 0) log.warn('found no workload');
    else if (!flags.json) print(formatSummary(reports));
    const unready = reports.filter(({ enabled, verdict }) => enabled && verdict !== 'ready').map(({ name }) => name);
    if (flags.strict && unready.length > 0) throw new Error(`opted in but not ready: ${unready.join(', ')}`);
  },
});
