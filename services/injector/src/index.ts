import { values } from '@tidegate/base';
import { reportSecretFlag } from '@tidegate/bus/signature';
import {
  connectKubernetes,
  defaultsFlag,
  kubeconfigFlag,
  readDefaults,
  sidecarFlags,
  sidecarOptionsFrom,
  systemNamespaceFlag,
  workloadKindsFlag,
} from '@tidegate/kubernetes';
import { address, adminFlag, defineService, flag, pause } from '@tidegate/runtime';
import { startInjector } from './injector.ts';

export { type Injector, type InjectorOptions, startInjector } from './injector.ts';

const name = values.matching('NAME', /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/, 'the name of a Kubernetes object');
const host = values.matching('HOST', /^[\w.:-]+$/, 'a host name or an IP address');

export const command = defineService({
  name: 'injector',
  description: `The admission webhook. At /mutate it adds the sidecar to labelled pods, and at /validate it refuses
    a workload whose policy has become invalid.

    It makes and renews its own certificate, keeps it in a Secret that its replicas share, and writes it into the
    webhook configurations.`,
  flags: {
    listen: flag.withDefault('listen', address, '127.0.0.1:8443', 'Serves the webhook, over TLS.'),
    admin: adminFlag,
    kubeconfig: kubeconfigFlag,
    systemNamespace: systemNamespaceFlag,
    service: flag.withDefault('service', name, 'tidegate-injector', 'Its Service, whose name goes in the certificate.'),
    certificateHosts: flag.repeated('certificate-host', host, 'Another name or address for the certificate.'),
    certificateSecret: flag.withDefault(
      'certificate-secret',
      name,
      'tidegate-injector',
      'The Secret for the certificates.',
    ),
    webhookConfiguration: flag.withDefault(
      'webhook-configuration',
      name,
      'tidegate',
      'The name of the mutating and of the validating webhook configuration.',
    ),
    shutdownDelayMs: flag.withDefault(
      'shutdown-delay',
      values.duration(),
      '5s',
      'Keep answering this long after SIGTERM, since the API server learns of it late.',
    ),
    defaults: defaultsFlag,
    workloadKinds: workloadKindsFlag,
    ...sidecarFlags,
    user: flag.optional('sidecar-nats-user', values.text('NAME'), "The sidecars' NATS user."),
    password: flag.optional(
      'sidecar-nats-password',
      values.text('TEXT'),
      'Its password, which is written into each pod. Prefer the environment variable.',
    ),
    token: flag.optional('sidecar-nats-token', values.text('TEXT'), 'A token to use instead.'),
    reportSecret: reportSecretFlag,
  },
  async start({ flags, log, metrics, signal }) {
    const { systemNamespace: namespace, user, password, token } = flags;
    const defaults = readDefaults(flags.defaults);
    const client = connectKubernetes({ kubeconfig: flags.kubeconfig, userAgent: 'tidegate-injector' });
    const injector = await startInjector({
      client,
      address: flags.listen,
      certificate: {
        secret: { namespace, name: flags.certificateSecret },
        webhookConfiguration: flags.webhookConfiguration,
        hosts: [`${flags.service}.${namespace}.svc`, ...flags.certificateHosts],
      },
      sidecar: { ...sidecarOptionsFrom(flags), credentials: { user, password, token } },
      reportSecret: flags.reportSecret,
      defaults,
      kinds: flags.workloadKinds,
      log,
      metrics,
    });
    return {
      whyNotReady: () => (signal.aborted ? 'shutting down' : injector.whyNotReady()),
      stopSteps: [() => pause(flags.shutdownDelayMs), () => injector.close(), () => client.close()],
    };
  },
});
