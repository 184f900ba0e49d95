import { POLICY_PREFIX } from '@tidegate/core/policy';
import { entryPortOf, type ProxiedPort, type Sidecar, sidecarOf } from './injection/layout.ts';
import { whenSelected } from './kinds/rollout.ts';
import {
  isSameObject,
  isTcp,
  matchesSelector,
  nameOf,
  type PodSpec,
  type PodTemplate,
  type PortReference,
  type Service,
  type ServicePort,
  type Workload,
} from './objects.ts';
import { declaredPorts, portNumber, tcpPorts } from './ports.ts';

/** On a Service without a selector: the name of the workload whose pods, or activators, it gets. */
export const WORKLOAD_ANNOTATION = `${POLICY_PREFIX}workload`;

/** One port of a Service that leads to the workload's pods. */
export interface Exposure {
  service: Service;
  servicePort: ServicePort;
  targetPort: PortReference;
  appPort: number;
  /** Set if the sidecar serves that port. */
  proxied?: ProxiedPort;
}

/** An exposure that the activator can stand in for. */
export interface Route extends Omit<Exposure, 'proxied'>, ProxiedPort {
  /** `SERVICE:PORT`. */
  name: string;
  hasSelector: boolean;
}

export const hasSelector = ({ spec }: Service): boolean => Object.keys(spec.selector ?? {}).length > 0;

export const isHeadless = ({ spec }: Service): boolean => spec.clusterIP === 'None';

export function leadsTo(service: Service, workload: Workload): boolean {
  if (service.spec.type === 'ExternalName') return false;
  if (!hasSelector(service)) return service.metadata.annotations?.[WORKLOAD_ANNOTATION] === nameOf(workload);
  return whenSelected(service, workload) !== 'never';
}

/** Only a Rollout has Services for some of its pods. */
export const selectsPod = ({ spec }: Service, pod: PodTemplate, { custom }: Workload): boolean =>
  !custom?.versions || matchesSelector({ matchLabels: spec.selector }, pod.metadata?.labels);

/** The other workloads whose pods the Service selects. */
export function sharersOf(service: Service, workload: Workload, workloads: readonly Workload[]): Workload[] {
  return hasSelector(service)
    ? workloads.filter((other) => !isSameObject(other, workload) && leadsTo(service, other))
    : [];
}

/** @param spec Without its sidecar. */
export function exposuresOf(service: Service, spec: PodSpec, sidecar: Sidecar): Exposure[] {
  return (service.spec.ports ?? []).flatMap((servicePort) => {
    const targetPort = servicePort.targetPort || servicePort.port;
    const target = portNumber(declaredPorts(spec), targetPort);
    // Kubernetes leaves a pod out of a Service port whose name it lacks.
    if (target === undefined) return [];
    const proxied = sidecar.ports.find(
      (port) => isTcp(servicePort) && [port.appPort, port.sidecarPort].includes(target),
    );
    return [{ service, servicePort, targetPort, appPort: proxied?.appPort ?? target, proxied }];
  });
}

export function routeOf({ proxied, ...exposure }: Exposure): Route | undefined {
  const { service, servicePort } = exposure;
  return (
    proxied && {
      ...exposure,
      ...proxied,
      name: `${nameOf(service)}:${servicePort.port}`,
      hasSelector: hasSelector(service),
    }
  );
}

/** Where a live pod takes a route's requests: through its sidecar if it has one. Pods differ during a rollout. */
export function podPortOf(pod: PodTemplate, { targetPort, appPort }: Route): number | undefined {
  const port = typeof targetPort === 'number' ? appPort : portNumber(tcpPorts(pod.spec), targetPort);
  const sidecar = sidecarOf(pod);
  const proxied = sidecar?.ports.find((each) => each.appPort === port);
  return sidecar && proxied ? entryPortOf(sidecar.capture, proxied) : port;
}

/** Whether requests to a live pod go past its sidecar, as they can if it started under other settings. */
export function isBypassed(pod: PodTemplate, dialledPorts: readonly PortReference[]): boolean {
  const sidecar = sidecarOf(pod);
  // One without a sidecar is silent, which nobody takes for idle.
  if (!sidecar) return false;
  const counted = sidecar.ports.flatMap((port) => [port.sidecarPort, entryPortOf(sidecar.capture, port)]);
  return dialledPorts
    .map((reference) => portNumber(tcpPorts(pod.spec), reference))
    .some((port) => port !== undefined && !counted.includes(port));
}
