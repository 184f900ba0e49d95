// The flags that `injector` and `inject` share, so that the two make the same sidecar.
import { type ValueType, values } from '@tidegate/base';
import { type FlagValues, flag } from '@tidegate/runtime';
import type { SidecarOptions } from '@tidegate/workload-rules';
import manifest from '../package.json' with { type: 'json' };

const natsServer: ValueType<string> = {
  placeholder: 'URL',
  expected: 'nats://HOST:PORT or tls://HOST:PORT, without credentials',
  read: (text) => (/^((nats|tls):\/\/)?[\w.:[\]-]+$/.test(text) ? text : undefined),
};

export const sidecarFlags = {
  sidecarImage: flag.withDefault(
    'sidecar-image',
    values.matching('IMAGE', /^\S+$/, 'the name of an image'),
    `tidegate:${manifest.version}`,
    "The sidecar's image.",
  ),
  sidecarImagePullPolicy: flag.optional(
    'sidecar-image-pull-policy',
    values.oneOf(['Always', 'IfNotPresent', 'Never']),
    'When nodes pull it.',
  ),
  sidecarNats: flag.optional('sidecar-nats', { ...values.listOf(natsServer), secret: true }, 'Where sidecars report.', {
    whenUnset: "the chart's NATS in the system namespace",
  }),
  sidecarSecret: flag.optional(
    'sidecar-secret',
    values.text('NAME'),
    "A Secret in each pod's own namespace, whose keys become the sidecar's environment (TIDEGATE_NATS_PASSWORD and so on) and files in /var/run/secrets/tidegate. A pod starts without it, but cannot report.",
  ),
};

export function sidecarOptionsFrom(
  flags: FlagValues<typeof sidecarFlags> & { systemNamespace: string },
): SidecarOptions {
  return {
    image: flags.sidecarImage,
    imagePullPolicy: flags.sidecarImagePullPolicy,
    nats: flags.sidecarNats?.length ? flags.sidecarNats : [`nats://tidegate-nats.${flags.systemNamespace}.svc:4222`],
    secret: flags.sidecarSecret,
  };
}
