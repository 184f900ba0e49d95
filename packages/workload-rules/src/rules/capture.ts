// Whether requests to a proxied port really pass through the sidecar. Where they might not, the workload is held.
import type { Operation } from 'fast-json-patch';
import { finding } from '../findings.ts';
import { sidecarOf } from '../injection/layout.ts';
import { redirectObstacle } from '../injection/plan.ts';
import { withoutSidecar } from '../injection/remove.ts';
import { isTcp, nameOf, titleOf, type Workload } from '../objects.ts';
import { declaredPorts, describePort, portName, portNumber, tcpPorts } from '../ports.ts';
import { type Exposure, hasSelector, isHeadless, sharersOf } from '../routes.ts';
import { annotateTemplate, jsonPatch, type Step } from '../steps.ts';
import type { Rule, Subject } from './subject.ts';

function useRedirect({ workload, pod, surroundings }: Subject): Step[] {
  if (redirectObstacle(pod, surroundings.namespace)) return [];
  return [annotateTemplate(workload, 'Use redirect capture.', { capture: 'redirect' })];
}

export const headlessBypass: Rule = (subject) => {
  const { sidecar, services, exposures } = subject;
  if (sidecar.capture === 'redirect') return [];
  const steps = useRedirect(subject);
  const fix =
    steps.length > 0
      ? 'Set tidegate.dev/capture: redirect'
      : 'redirect capture is not possible here, so give the Service a cluster IP';
  return services
    .filter(isHeadless)
    .filter(
      (service) => !service.spec.ports?.length || exposures.some((each) => each.service === service && each.proxied),
    )
    .map((service) =>
      finding(
        'headless-bypass',
        `Clients of headless ${titleOf(service)} connect to the app's own port, past the sidecar. ${fix}.`,
        steps,
      ),
    );
};

/** The steps that give `port` this name in a workload's pods, or `undefined` if that would take a rename. */
function namePort(workload: Workload, port: number, name: string): Step[] | undefined {
  const { spec } = withoutSidecar(workload.spec.template);
  if (portNumber(tcpPorts(spec), name) === port) return [];
  if (portName(spec, port) || portNumber(declaredPorts(spec), name)) return undefined;

  const isIt = (declared: { containerPort: number; protocol?: string }) =>
    isTcp(declared) && declared.containerPort === port;
  const holder = Math.max(
    0,
    spec.containers.findIndex(({ ports }) => ports?.some(isIt)),
  );
  const { ports, name: containerName } = spec.containers[holder] ?? {};
  const [path, index] = [`/spec/template/spec/containers/${holder}`, ports?.findIndex(isIt) ?? -1];
  const entry = { name, containerPort: port };
  const patch: Operation[] = [{ op: 'test', path: `${path}/name`, value: containerName }];
  if (index >= 0) patch.push({ op: 'add', path: `${path}/ports/${index}/name`, value: name });
  else
    patch.push(
      ports
        ? { op: 'add', path: `${path}/ports/-`, value: entry }
        : { op: 'add', path: `${path}/ports`, value: [entry] },
    );
  const description = `Give port ${port} of ${titleOf(workload)} the name ${name}.`;
  return [{ stage: 'port-names', description, change: jsonPatch(workload, patch) }];
}

function nameFor(exposure: Exposure, { pod: { spec }, sidecar }: Subject): string {
  const { appPort } = exposure;
  // A name that says HTTP would change which ports are proxied by default, unless this is the only one.
  const isPlain = sidecar.ports.length === 1 && portNumber(declaredPorts(spec), 'http') === undefined;
  const protocol = /grpc/i.test(`${exposure.servicePort.name} ${exposure.servicePort.appProtocol}`) ? 'grpc' : 'http';
  return portName(spec, appPort) ?? (isPlain ? protocol : `${protocol}-${appPort}`);
}

function targetByName(subject: Subject, exposure: Exposure): Step[] | undefined {
  const { service, servicePort, appPort } = exposure;
  const name = nameFor(exposure, subject);
  // A pod without the name would drop out of the Service, whichever workload it belongs to.
  const selected = [subject.workload, ...sharersOf(service, subject.workload, subject.surroundings.workloads)];
  const naming = selected.map((workload) => namePort(workload, appPort, name));
  if (naming.includes(undefined)) return undefined;
  const path = `/spec/ports/${service.spec.ports?.indexOf(servicePort)}`;
  const change = jsonPatch(service, [
    { op: 'test', path: `${path}/port`, value: servicePort.port },
    { op: 'add', path: `${path}/targetPort`, value: name },
  ]);
  const description = `Point port ${servicePort.port} of ${titleOf(service)} at the name ${name}.`;
  return [...naming.flatMap((steps) => steps ?? []), { stage: 'services', description, change }];
}

export const numericTargets: Rule = (subject) => {
  if (subject.sidecar.capture === 'redirect') return [];
  return subject.exposures
    .filter(
      ({ service, targetPort, proxied }) =>
        targetPort === proxied?.appPort && hasSelector(service) && !isHeadless(service),
    )
    .map((exposure) => {
      const { service, servicePort, appPort } = exposure;
      const message = `Port ${servicePort.port} of ${titleOf(service)} targets the number ${appPort}, so its requests would go past the sidecar. Name the container's port, roll that out, and then use the name as the targetPort; or set tidegate.dev/capture: redirect.`;
      return finding('numeric-target-port', message, targetByName(subject, exposure) ?? useRedirect(subject));
    });
};

export const noService: Rule = ({ workload, sidecar, services, exposures }) => {
  if (exposures.some(({ proxied }) => proxied) || services.some(isHeadless)) return [];
  const cause = `No Service leads to a proxied port of ${nameOf(workload)}`;
  return [
    sidecar.capture === 'redirect'
      ? finding('nothing-wakes', `${cause}, so nothing could wake it from zero. Add a Service.`)
      : finding(
          'no-service',
          `${cause}, so its clients must be reaching the app past the sidecar. Add a Service whose targetPort is the port's name, or set tidegate.dev/capture: redirect.`,
        ),
  ];
};

/** The template has changed since `tidegate inject` ran, and requests now go past its sidecar. */
export const staleSidecar: Rule = ({ workload, role }) => {
  const { template } = workload.spec;
  const sidecar = role === 'proxy' ? sidecarOf(template) : undefined;
  const fix = 'Run tidegate inject on the manifest again';
  if (sidecar?.ports.length === 0) {
    return [finding('stale-sidecar', `The sidecar was added while requests were not counted, and takes none. ${fix}.`)];
  }
  // A port that got its name afterwards still has the app's number.
  const stale = sidecar?.ports.find(
    ({ appPort }) => sidecar.capture === 'named-port' && portName(template.spec, appPort),
  );
  if (!stale) return [];
  const message = `Port ${describePort(template.spec, stale.appPort)} was named after the sidecar was added, so the name leads past it. ${fix}.`;
  return [finding('stale-sidecar', message)];
};
