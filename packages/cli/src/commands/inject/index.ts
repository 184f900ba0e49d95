import { InputError } from '@tidegate/base';
import { kubernetesKeys } from '@tidegate/core/policy';
import {
  defaultsFlag,
  readDefaults,
  sidecarFlags,
  sidecarOptionsFrom,
  systemNamespaceFlag,
  workloadKindsFlag,
} from '@tidegate/kubernetes';
import { defineCommand, flag } from '@tidegate/runtime';
import { filesFlag, readSources } from '../../manifests/sources.ts';
import { injectSources } from './inject.ts';

export const command = defineCommand({
  name: 'inject',
  usage: '-f FILE [flags]',
  description: `Prints the manifests with the sidecar added to each Deployment, StatefulSet, Argo Rollout and workload
    of a --workload-kind whose pod template has the label tidegate.dev/enabled: "true". Comments and everything else
    are kept.

    The injector does the same to pods as they are created, so this is for seeing what it will do, or for keeping the
    sidecar in Git. Running it on its own output changes nothing.`,
  examples: [
    'tidegate inject -f app.yaml | kubectl apply -f -',
    'helm template ./chart | tidegate inject -f - --capture redirect',
  ],
  flags: {
    files: filesFlag,
    capture: flag.optional(
      'capture',
      kubernetesKeys.capture.type,
      'The way into the sidecar, where a template does not say.',
    ),
    ...sidecarFlags,
    systemNamespace: systemNamespaceFlag,
    defaults: defaultsFlag,
    kinds: workloadKindsFlag,
  },
  async run({ flags, log, signal }) {
    if (flags.files.length === 0) throw new InputError('give the manifests with -f FILE, or -f - for stdin');
    const { capture, systemNamespace, kinds } = flags;
    const defaults = { ...readDefaults(flags.defaults), ...(capture && { capture }) };
    const options = { sidecar: sidecarOptionsFrom(flags), defaults, systemNamespace, kinds };
    const { text, warnings } = injectSources(await readSources(flags.files, signal), options);
    for (const warning of warnings) log.warn(warning);
    process.stdout.write(text);
  },
});
