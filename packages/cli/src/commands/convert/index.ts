import { count, InputError } from '@tidegate/base';
import { kubernetesKeys } from '@tidegate/core/policy';
import { defaultsFlag, readDefaults, systemNamespaceFlag, workloadKindsFlag } from '@tidegate/kubernetes';
import { namespaceName } from '@tidegate/protocol';
import { defineCommand, flag, jsonFlag, print, printable, wrap } from '@tidegate/runtime';
import { filesFlag, readSources } from '../../manifests/sources.ts';
import { createProgress } from '../simulate/progress.ts';
import { convertSources, type Report } from './convert.ts';

function formatReport({ namespace, name, kind, source, lost, notes, allow }: Report): string {
  const lines = [
    ...lost.map(({ what, why }) => `Lost: ${what}. ${why}`),
    ...allow.map((entry) => `Allow: add ${entry} to the chart's queueWatcher.allow.`),
    ...notes.map((note) => `Note: ${note}`),
  ];
  const title = printable(`${kind} ${namespace ? `${namespace}/` : ''}${name}, from ${source}`);
  return [title, ...lines.map((line) => wrap(printable(line), '    ').slice(2))].join('\n');
}

export const command = defineCommand({
  name: 'convert',
  usage: '-f FILE [flags]',
  description: `Prints the manifests with each HorizontalPodAutoscaler, KEDA ScaledObject, HTTPScaledObject and Knative
    Service replaced by Tidegate's label and annotations. Comments and everything else are kept.

    If a setting would be lost, it names that with the nearest thing to do by hand, prints no manifests and exits 1.`,
  examples: [
    'tidegate convert -f app.yaml > converted.yaml',
    'helm template ./chart | tidegate convert -f - --json',
    'tidegate convert -f deploy/ --allow-loss | tidegate check -f - --strict',
  ],
  flags: {
    files: filesFlag,
    namespace: flag.optional('namespace', namespaceName, 'The namespace of objects that name none.', { short: 'n' }),
    capture: flag.optional('capture', kubernetesKeys.capture.type, 'Count requests too, by this way into the sidecar.'),
    allowLoss: flag.switch('allow-loss', 'Print the manifests even if a setting is lost.'),
    json: jsonFlag,
    systemNamespace: systemNamespaceFlag,
    defaults: defaultsFlag,
    kinds: workloadKindsFlag,
  },
  async run({ flags, log, signal }) {
    if (flags.files.length === 0) throw new InputError('give the manifests with -f FILE, or -f - for stdin');
    const { namespace, capture, systemNamespace, kinds } = flags;
    const { progress, clear } = createProgress('manifests', log);
    const { reports, passedOver, text } = convertSources(await readSources(flags.files, signal), {
      namespace,
      capture,
      systemNamespace,
      kinds,
      defaults: readDefaults(flags.defaults),
      onProgress: (share) => progress('reading', share),
    });
    clear();
    for (const line of passedOver) log.warn(line);
    if (reports.length === 0) log.warn('nothing was changed: found no autoscaler or Knative Service to convert');
    for (const report of reports) {
      if (flags.json) print(JSON.stringify(report));
      else process.stderr.write(`${formatReport(report)}\n`);
    }
    if (flags.json) return;
    const losses = reports.flatMap(({ lost }) => lost).length;
    if (losses > 0 && !flags.allowLoss)
      throw new Error(`${count(losses, 'setting')} would be lost; to convert all the same, add --allow-loss`);
    process.stdout.write(text());
  },
});
