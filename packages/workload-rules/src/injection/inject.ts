import type { Finding } from '../findings.ts';
import type { Container, PodSpec, PodTemplate } from '../objects.ts';
import { kubeletCalls, networkCalls, portNumber, runningContainers, tcpPorts } from '../ports.ts';
import type { Allowances } from '../resources/quotas.ts';
import { redirectContainer, type SidecarOptions, sidecarContainer } from './containers.ts';
import { raiseGracePeriod } from './grace-period.ts';
import { probePortOf, SECRET_VOLUME, type Sidecar, WAIT_FOR_DRAIN_PATH } from './layout.ts';
import { type InjectionPlan, type PlanOptions, planInjection } from './plan.ts';
import { copyOf, withoutSidecar } from './remove.ts';
import { sidecarResources } from './resources.ts';

export interface InjectionOptions extends Allowances, PlanOptions {
  workloadName: string;
  sidecar: SidecarOptions;
}

function sendKubeletPastSidecar(spec: PodSpec, { capture, ports }: Sidecar): void {
  for (const container of runningContainers(spec)) {
    for (const call of networkCalls(container)) {
      // The kubelet looks a name up in the calling container alone, even for a call to another host.
      const called = portNumber(container.ports ?? [], call.port);
      const proxied = ports.find(({ appPort }) => appPort === called);
      if (proxied) call.port = capture === 'redirect' && !call.host ? probePortOf(proxied) : proxied.appPort;
    }
  }
}

function giveNamesToSidecar(spec: PodSpec, { ports }: Sidecar): void {
  for (const declared of tcpPorts(spec)) {
    const proxied = ports.find(({ appPort }) => appPort === declared.containerPort);
    if (proxied && (declared.name || declared.hostPort)) declared.containerPort = proxied.sidecarPort;
  }
}

/** A native sidecar that is probed at a spare port cannot start, or let the next one start, before the rules are set. */
function placeForRules(initContainers: Container[], { ports }: Sidecar): number {
  const first = initContainers.findIndex((container) =>
    kubeletCalls(container).some((call) => ports.some((port) => probePortOf(port) === call.port)),
  );
  return first < 0 ? initContainers.length : first;
}

function putInPath(pod: PodTemplate, { sidecar, settings }: InjectionPlan): void {
  const { spec } = pod;
  sendKubeletPastSidecar(spec, sidecar);
  if (sidecar.capture === 'named-port') giveNamesToSidecar(spec, sidecar);

  // Every container waits, since a request may need the one beside the app, such as a database proxy.
  for (const container of spec.containers) {
    container.lifecycle ??= {};
    container.lifecycle.preStop ??= { httpGet: { path: WAIT_FOR_DRAIN_PATH, port: sidecar.adminPort } };
  }
  raiseGracePeriod(pod, settings.drainTimeoutMs);
}

/** A copy of the pod with an up-to-date sidecar; or, if there are obstacles, with none. */
export function injectSidecar<P extends PodTemplate>(
  given: P,
  options: InjectionOptions,
): { pod: P; obstacles: Finding[] } {
  const pod = withoutSidecar(given);
  const plan = planInjection(given, options);
  if (plan.obstacles.length > 0) return { pod, obstacles: plan.obstacles };
  const { spec } = pod;
  const { sidecar, settings } = plan;
  if (plan.role === 'proxy') putInPath(pod, plan);

  const resources = sidecarResources(settings, spec, options);
  const proxy = { ...sidecarContainer(plan, spec, options.workloadName, options.sidecar), resources };
  const initContainers = spec.initContainers ?? [];
  if (sidecar.capture === 'redirect') {
    const rules = { ...redirectContainer(plan, options.sidecar), resources: copyOf(resources) };
    initContainers.splice(placeForRules(initContainers, sidecar), 0, rules);
  }
  // Last, so that it starts after a mesh's proxy, and the app stays the container that kubectl picks.
  (plan.placement === 'container' ? spec.containers : initContainers).push(proxy);
  if (initContainers.length > 0) spec.initContainers = initContainers;
  const secretName = options.sidecar.secret;
  if (secretName)
    spec.volumes = [...(spec.volumes ?? []), { name: SECRET_VOLUME, secret: { secretName, optional: true } }];
  return { pod, obstacles: [] };
}
