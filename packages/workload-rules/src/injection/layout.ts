// What injection adds to a pod, and how to read it back from one.
import { STATUS_PREFIX, trafficKeys } from '@tidegate/core/policy';
import type { Container, PodTemplate } from '../objects.ts';

export const SIDECAR_CONTAINER = 'tidegate-proxy';
export const REDIRECT_CONTAINER = 'tidegate-redirect';
export const SECRET_VOLUME = 'tidegate-nats';
export const WAIT_FOR_DRAIN_PATH = '/wait-for-drain';

/** On a labelled pod that the injector saw and left alone: the reason. */
export const NOT_INJECTED_ANNOTATION = `${STATUS_PREFIX}not-injected`;

/** A sidecar must listen somewhere. A reader does so here, where nothing from outside the pod reaches it. */
export const READER_HOST = '127.0.0.1';

export const MAX_PORTS = 8;
export const PORT_SPAN = 20;

export type Capture = 'named-port' | 'redirect';

export interface ProxiedPort {
  appPort: number;
  sidecarPort: number;
}

export interface Sidecar {
  capture: Capture;
  adminPort: number;
  ports: ProxiedPort[];
}

export function layOut(capture: Capture, base: number, appPorts: readonly number[]): Sidecar {
  const ports = appPorts.map((appPort, index) => ({ appPort, sidecarPort: base + 1 + index }));
  return { capture, adminPort: base, ports };
}

/** With `redirect`, this port leads straight to the app. The kubelet is sent there, so no header needs trusting. */
export const probePortOf = ({ sidecarPort }: ProxiedPort): number => sidecarPort + PORT_SPAN / 2;

/** The port of the pod at which a request is counted. */
export const entryPortOf = (capture: Capture, port: ProxiedPort): number =>
  capture === 'redirect' ? port.appPort : port.sidecarPort;

export type Placement = 'container' | 'init-container';

export const sidecarContainerOf = ({ spec }: PodTemplate): Container | undefined =>
  [...spec.containers, ...(spec.initContainers ?? [])].find(({ name }) => name === SIDECAR_CONTAINER);

export function placementOf(pod: PodTemplate): Placement | undefined {
  const container = sidecarContainerOf(pod);
  return container && (pod.spec.containers.includes(container) ? 'container' : 'init-container');
}

const valuesOf = ({ args = [] }: Container, flag: string) =>
  args.filter((_, index) => args[index - 1] === flag).map(String);

/** The `drain-timeout` that a sidecar was given, whatever the annotations and defaults say now. */
export function drainTimeoutMsOf(container: Container): number {
  const { name, type, default: unset } = trafficKeys.drainTimeoutMs;
  return type.read(valuesOf(container, `--${name}`)[0] ?? unset) ?? 0;
}

/** Read from the sidecar's own arguments, which cannot disagree with what it does. */
export function sidecarOf(pod: PodTemplate): Sidecar | undefined {
  const container = sidecarContainerOf(pod);
  if (!container) return undefined;
  const portsAfter = (flag: string) => valuesOf(container, flag).map((address) => Number(address.split(':').at(-1)));
  const sidecarPorts = portsAfter('--listen');
  const isReader = valuesOf(container, '--listen')[0]?.startsWith(`${READER_HOST}:`);
  const appPorts = isReader ? [] : portsAfter('--upstream');
  return {
    capture: pod.spec.initContainers?.some(({ name }) => name === REDIRECT_CONTAINER) ? 'redirect' : 'named-port',
    adminPort: portsAfter('--admin')[0] ?? 0,
    ports: appPorts.map((appPort, index) => ({ appPort, sidecarPort: sidecarPorts[index] ?? 0 })),
  };
}

/** Why a labelled pod will never report, or `undefined` if it has its sidecar. */
export function missingSidecar(pod: PodTemplate): string | undefined {
  if (sidecarContainerOf(pod)) return undefined;
  const reason = pod.metadata?.annotations?.[NOT_INJECTED_ANNOTATION];
  return reason
    ? `it has no sidecar: ${reason}`
    : 'it has no sidecar, since the injector did not see it being created; delete it to get a pod that has one';
}

/** Why a pod's reports do not count for its workload. The injector goes by the pod's nearest owner if it cannot read that. */
export function misnamedSidecar(pod: PodTemplate, workloadName: string): string | undefined {
  const container = sidecarContainerOf(pod);
  const name = container && valuesOf(container, '--revision')[0]?.split('/').at(-1);
  if (name === undefined || name === workloadName) return undefined;
  return `its sidecar reports for ${name}; delete it to get a pod that reports for ${workloadName}`;
}
