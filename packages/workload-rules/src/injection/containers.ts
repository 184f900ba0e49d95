import { withoutDays } from '@tidegate/base';
import { type PolicyKey, signalKeys, trafficKeys } from '@tidegate/core/policy';
import type { Container, PodSpec } from '../objects.ts';
import { graceSecondsOf } from './grace-period.ts';
import { probePortOf, READER_HOST, REDIRECT_CONTAINER, SECRET_VOLUME, SIDECAR_CONTAINER } from './layout.ts';
import type { InjectionPlan } from './plan.ts';

/** What is the same for every sidecar of one installation. */
export interface SidecarOptions {
  image: string;
  imagePullPolicy?: string;
  nats: readonly string[];
  /** Written into the pod, since a pod can refer only to Secrets of its own namespace. */
  credentials?: { user?: string; password?: string; token?: string };
  /** A Secret that the pod's namespace may have. Its keys become the sidecar's environment, and files. */
  secret?: string;
}

const SIDECAR_COMMAND = ['node', '--max-semi-space-size=4', '/app/queue-proxy.js'];
const SECRET_FOLDER = '/var/run/secrets/tidegate';
const NON_ROOT_USER = 65_532;
const LISTEN_POLL_MS = 10;
/** Enough for a sidecar that gets a hundredth of a core. */
const LISTEN_PATIENCE_MS = 30_000;

const APP_HOSTS = { '127.0.0.1': '127.0.0.1', '::1': '[::1]', 'pod-ipv4': '$(POD_IP)', 'pod-ipv6': '[$(POD_IP)]' };

const SIDECAR_KEYS = Object.values<PolicyKey>(trafficKeys)
  .filter(({ placement }) => placement === 'template')
  .map(({ name }) => name);

const GAUGE_KEYS = [signalKeys.appMetric.name, signalKeys.appMetricsUrl.name];

/** Keeps the kubelet from expanding `$(NAME)` in someone's text. */
const literal = (text: string) => text.split('$').join('$$');

const DURATION_KEYS = Object.values<PolicyKey>(trafficKeys)
  .filter(({ type }) => type.placeholder === 'DURATION')
  .map(({ name }) => name);

/** The image may be that of the first release, whose sidecar would not start with `1d`. */
const flagTextOf = (key: string, text: string) => (DURATION_KEYS.includes(key) ? withoutDays(text) : text);

const fromField = (name: string, fieldPath: string) => ({ name, valueFrom: { fieldRef: { fieldPath } } });

export function credentialVariables({ credentials = {} }: SidecarOptions) {
  return Object.entries(credentials).flatMap(([name, value]) =>
    value === undefined ? [] : [{ name: `TIDEGATE_NATS_${name.toUpperCase()}`, value: literal(value) }],
  );
}

const imageOf = ({ image, imagePullPolicy }: SidecarOptions) => ({
  image,
  ...(imagePullPolicy && { imagePullPolicy }),
});

const confinement = (added?: string) => ({
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ['ALL'], ...(added && { add: [added] }) },
  seccompProfile: { type: 'RuntimeDefault' },
});

function sidecarArguments(plan: InjectionPlan, workloadName: string, nats: readonly string[]) {
  const { settings, sidecar, upstreams } = plan;
  const isProxy = plan.role === 'proxy';
  const keys = [...(isProxy ? SIDECAR_KEYS : []), ...(settings.appMetric === undefined ? [] : GAUGE_KEYS)];
  const flags = [
    ...upstreams.flatMap(({ appPort, sidecarPort }) => [
      ['--listen', `${isProxy ? '[::]' : READER_HOST}:${sidecarPort}`],
      ['--upstream', `${APP_HOSTS[settings.appHost]}:${appPort}`],
    ]),
    ['--admin', `[::]:${sidecar.adminPort}`],
    ['--nats', literal(nats.join(','))],
    // A manifest often gets its namespace only when it is applied.
    ['--revision', `$(POD_NAMESPACE)/${literal(workloadName)}`],
    ['--pod', '$(POD_NAME)'],
    ...settings.settings
      .filter(({ key, text }) => keys.includes(key) && text.trim() !== '')
      .map(({ key, text }) => [`--${key}`, literal(flagTextOf(key, text.trim()))]),
    ...(isProxy ? [] : [[`--${trafficKeys.drainQuietPeriodMs.name}`, '0s']]),
  ];
  return flags.flat();
}

/** Only a command can try again. It gives up without failing, since a failed hook would have the sidecar killed. */
function untilListening(port: number): string[] {
  const script = [
    `const dial = () => net.connect(${port}, '127.0.0.1', process.exit).on('error', () => setTimeout(dial, ${LISTEN_POLL_MS}))`,
    'dial()',
    `setTimeout(process.exit, ${LISTEN_PATIENCE_MS})`,
  ];
  return ['node', '--eval', script.join('; ')];
}

/**
 * A sidecar that is stopped before it listens fails the preStop hooks and, being its container's first process, never
 * receives a SIGTERM that came before its handler. Each placement rules that out in its own way.
 */
function lifeOf(plan: InjectionPlan, spec: PodSpec, args: string[]): Partial<Container> {
  const { adminPort } = plan.sidecar;
  const preStop = { httpGet: { path: '/drain', port: adminPort } };
  if (plan.placement === 'container') {
    return {
      command: ['perl', '/app/listen-first.pl', String(adminPort), ...SIDECAR_COMMAND],
      // The kubelet stops only a native sidecar after the app.
      args: [...args, '--outlive-app', `${graceSecondsOf(spec)}s`],
      lifecycle: { preStop },
    };
  }
  // The kubelet leaves a pod alone during a postStart hook. That delays the start, but works with any release's image.
  const postStart = { exec: { command: untilListening(adminPort) } };
  return { restartPolicy: 'Always', command: [...SIDECAR_COMMAND], args, lifecycle: { postStart, preStop } };
}

export function sidecarContainer(
  plan: InjectionPlan,
  spec: PodSpec,
  workloadName: string,
  options: SidecarOptions,
): Container {
  const { settings, sidecar } = plan;
  return {
    name: SIDECAR_CONTAINER,
    ...imageOf(options),
    ...lifeOf(plan, spec, sidecarArguments(plan, workloadName, options.nats)),
    env: [
      fromField('POD_NAME', 'metadata.name'),
      fromField('POD_NAMESPACE', 'metadata.namespace'),
      ...(settings.appHost.startsWith('pod-') ? [fromField('POD_IP', 'status.podIP')] : []),
      ...credentialVariables(options),
    ],
    ...(options.secret && {
      envFrom: [{ secretRef: { name: options.secret, optional: true } }],
      volumeMounts: [{ name: SECRET_VOLUME, mountPath: SECRET_FOLDER, readOnly: true }],
    }),
    ports: [{ name: 'tidegate-admin', containerPort: sidecar.adminPort }],
    ...(plan.role === 'proxy' && {
      // The period is part of every cold start; the long timeout keeps a busy pod in its Service.
      readinessProbe: { httpGet: { path: '/readyz', port: sidecar.adminPort }, periodSeconds: 1, timeoutSeconds: 5 },
    }),
    securityContext: {
      runAsNonRoot: true,
      // Otherwise the image's user applies, or the one that the platform assigns.
      ...(spec.securityContext?.runAsUser === 0 && { runAsUser: NON_ROOT_USER }),
      ...confinement(),
    },
  };
}

export function redirectContainer({ sidecar }: InjectionPlan, options: SidecarOptions): Container {
  // One transaction that replaces the table, so running it again changes nothing. An inet table covers IPv4 and
  // IPv6. Only inbound connections pass prerouting, so the sidecar's own reach the app.
  const commands = [
    'add table inet tidegate',
    'delete table inet tidegate',
    'add table inet tidegate',
    'add chain inet tidegate inbound { type nat hook prerouting priority -100; }',
    ...sidecar.ports.flatMap((port) => [
      `add rule inet tidegate inbound tcp dport ${port.appPort} redirect to :${port.sidecarPort}`,
      `add rule inet tidegate inbound tcp dport ${probePortOf(port)} redirect to :${port.appPort}`,
    ]),
  ];
  return {
    name: REDIRECT_CONTAINER,
    ...imageOf(options),
    command: ['nft', `${commands.join('\n')}\n`],
    // Kubernetes gives an added capability only to root.
    securityContext: { runAsNonRoot: false, runAsUser: 0, ...confinement('NET_ADMIN') },
  };
}
