import { type Container, isTcp, type PodTemplate } from '../objects.ts';
import { declaredPorts, kubeletCalls, runningContainers } from '../ports.ts';
import { restoreGracePeriod } from './grace-period.ts';
import {
  drainTimeoutMsOf,
  probePortOf,
  REDIRECT_CONTAINER,
  SECRET_VOLUME,
  SIDECAR_CONTAINER,
  sidecarContainerOf,
  sidecarOf,
  WAIT_FOR_DRAIN_PATH,
} from './layout.ts';

/** Unlike structuredClone, this parts objects that a YAML alias has made one. */
export const copyOf = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** A copy of the pod as it was before injection, but for the numbers in its probes. */
export function withoutSidecar<P extends PodTemplate>(pod: P): P {
  const sidecar = sidecarOf(pod);
  const proxy = sidecarContainerOf(pod);
  const copy = copyOf(pod);
  if (!sidecar || !proxy) return copy;
  const { spec } = copy;

  const isOurs = ({ name }: Container) => name === SIDECAR_CONTAINER || name === REDIRECT_CONTAINER;
  spec.containers = spec.containers.filter((container) => !isOurs(container));
  spec.initContainers = spec.initContainers?.filter((container) => !isOurs(container));
  spec.volumes = spec.volumes?.filter(({ name }) => name !== SECRET_VOLUME);
  for (const list of ['initContainers', 'volumes'] as const) if (!spec[list]?.length) delete spec[list];
  if (sidecar.ports.length > 0) restoreGracePeriod(copy, drainTimeoutMsOf(proxy));

  for (const container of spec.containers) {
    const { lifecycle } = container;
    const hook = lifecycle?.preStop?.httpGet;
    if (!lifecycle || hook?.path !== WAIT_FOR_DRAIN_PATH || hook.port !== sidecar.adminPort) continue;
    delete lifecycle.preStop;
    if (Object.keys(lifecycle).length === 0) delete container.lifecycle;
  }
  for (const port of sidecar.ports) {
    for (const declared of declaredPorts(spec)) {
      if (isTcp(declared) && declared.containerPort === port.sidecarPort) declared.containerPort = port.appPort;
    }
    for (const call of runningContainers(spec).flatMap(kubeletCalls)) {
      if (sidecar.capture === 'redirect' && call.port === probePortOf(port)) call.port = port.appPort;
    }
  }
  return copy;
}
