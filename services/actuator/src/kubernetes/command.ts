import { hostname } from 'node:os';
import { MINUTE_MS, SECOND_MS, values } from '@tidegate/base';
import { connectBus, natsFlags, storageFlags } from '@tidegate/bus';
import { reportSecretFlag } from '@tidegate/bus/signature';
import {
  defaultsFlag,
  kubeconfigFlag,
  readDefaults,
  systemNamespaceFlag,
  workloadKindsFlag,
} from '@tidegate/kubernetes';
import { adminFlag, defineService, flag } from '@tidegate/runtime';
import { portRange } from './routing/ports.ts';
import { startKubernetesActuator } from './service.ts';

export const actuatorCommand = defineService({
  name: 'actuator',
  description: `Applies decisions to the Deployments, StatefulSets and workloads of each --workload-kind whose pod
    template has the label tidegate.dev/enabled: "true". It tells the other services of their pods, and puts the
    activators behind their Services around zero. For a workload with a cpu-target or a memory-target, it reports the
    pods' use from the resource metrics API.

    Run two copies. One leads, and the other takes over when its lease runs out.`,
  examples: ['tidegate actuator --nats nats://tidegate-nats:4222 --default min-scale=1 --default max-scale=20'],
  flags: {
    ...natsFlags,
    ...storageFlags,
    reportSecret: reportSecretFlag,
    admin: adminFlag,
    kubeconfig: kubeconfigFlag,
    systemNamespace: systemNamespaceFlag,
    defaults: defaultsFlag,
    workloadKinds: workloadKindsFlag,
    activatorService: flag.withDefault(
      'activator-service',
      values.matching('NAME', /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, 'the name of a Service'),
      'tidegate-activator',
      "The activators' Service in the system namespace. Its port named admin must serve /routes.",
    ),
    activatorPorts: flag.withDefault(
      'activator-ports',
      portRange,
      '20000-29999',
      "The activators' ports, of which each port of each Service gets one.",
    ),
    id: flag.optional('id', values.text('NAME'), 'Names this copy in the lease and in Events.', {
      whenUnset: 'the host name',
    }),
    leaseDurationMs: flag.withDefault(
      'lease-duration',
      values.duration({ minMs: 2 * SECOND_MS, maxMs: 10 * MINUTE_MS, wholeSeconds: true }),
      '15s',
      'How long after a leader has died another takes over. One that is stopped hands over sooner.',
    ),
    usageIntervalMs: flag.withDefault(
      'usage-interval',
      values.duration({ minMs: SECOND_MS, maxMs: 5 * MINUTE_MS }),
      '15s',
      'How often the use of CPU and memory is read, in each namespace that has a target for either.',
    ),
    writesPerSecond: flag.withDefault(
      'api-rate',
      values.integer(1),
      '100',
      'The most writes a second to the API server, besides wakes and Events.',
    ),
  },
  start({ flags, log, metrics }) {
    const defaults = readDefaults(flags.defaults);
    const bus = connectBus(flags, { name: 'actuator', log });
    const actuator = startKubernetesActuator({ ...flags, bus, id: flags.id ?? hostname(), defaults, log, metrics });
    return { whyNotReady: actuator.whyNotReady, stopSteps: [() => actuator.close(), () => bus.close()] };
  },
});
