import { type Finding, finding } from '../findings.ts';
import { freePortBase } from '../injection/plan.ts';
import { isTcp, type PodSpec, type PortReference, titleOf } from '../objects.ts';
import { declaredPorts, describePort, guessTraffic, portName, type Traffic } from '../ports.ts';
import type { Exposure } from '../routes.ts';
import { annotateTemplate, type Step } from '../steps.ts';
import type { Rule, Subject } from './subject.ts';

const appPortsOf = (exposures: Exposure[]) => [...new Set(exposures.map(({ appPort }) => appPort))];

const listPorts = (spec: PodSpec, ports: number[]) => ports.map((port) => describePort(spec, port)).join(', ');

const asAnnotation = (spec: PodSpec, ports: number[]) => ports.map((port) => portName(spec, port) ?? port).join(',');

/** OpenShift's `oc new-app` names every port of a Service so, whatever it carries. */
const GENERATED_NAME = /^\d+-tcp$/;

export function trafficOf({ servicePort, appPort }: Exposure, spec: PodSpec): Traffic {
  if (!isTcp(servicePort)) return 'other';
  const name = servicePort.name?.replace(GENERATED_NAME, '');
  const byName = guessTraffic(name, portName(spec, appPort));
  if (byName === 'operations') return byName;
  return guessTraffic(servicePort.appProtocol, name, portName(spec, appPort), appPort, servicePort.port);
}

function proxyPorts({ workload, pod: { spec } }: Subject, ports: number[]): Step {
  const description = `Proxy ${listPorts(spec, ports)}, which must speak plain HTTP or gRPC.`;
  return annotateTemplate(workload, description, { ports: asAnnotation(spec, ports) });
}

/** The pod alone did not tell which ports to proxy; its Services may. */
function withPortsFromServices(subject: Subject, obstacle: Finding): Finding {
  const { exposures, ignoredPorts, pod } = subject;
  const carrying = (traffic: Traffic) =>
    appPortsOf(exposures.filter((each) => trafficOf(each, pod.spec) === traffic)).filter(
      (port) => !ignoredPorts.includes(port),
    );
  const [http, unknown] = [carrying('http'), carrying('unknown')];
  if (http.length + unknown.length === 0) return obstacle;
  const ports = http.length > 0 ? http : unknown;
  // Of several ports that tell nothing, one may be raw TCP, which a wrong guess would cut off.
  const steps = http.length > 0 || unknown.length === 1 ? [proxyPorts(subject, ports)] : [];
  return finding('ambiguous-port', `${obstacle.message} Services target ${listPorts(pod.spec, ports)}.`, steps);
}

/** What keeps the sidecar out of the pod, with the steps that would let it in. */
export const injectionObstacles: Rule = (subject) =>
  subject.obstacles.map((obstacle) => {
    const { workload, pod, sidecar } = subject;
    const fixedBy = (description: string, settings: Record<string, string>) => ({
      ...obstacle,
      steps: [annotateTemplate(workload, description, settings)],
    });
    switch (obstacle.code) {
      case 'ambiguous-port':
      case 'no-http-port':
        return withPortsFromServices(subject, obstacle);
      case 'port-collision': {
        const base = freePortBase(pod.spec, { ...sidecar, ports: subject.upstreams });
        return fixedBy("Move the sidecar's ports.", { 'sidecar-port-base': String(base) });
      }
      case 'redirect-in-mesh':
      case 'redirect-forbidden':
        return fixedBy('Use named-port capture.', { capture: 'named-port' });
      default:
        return obstacle;
    }
  });

/** As `tidegate.dev/ignore-ports` takes it. UDP may share its number with a proxied port. */
function referenceTo({ servicePort, appPort }: Exposure, spec: PodSpec): PortReference {
  return isTcp(servicePort)
    ? (portName(spec, appPort) ?? appPort)
    : `${appPort}/${servicePort.protocol?.toLowerCase()}`;
}

function isIgnored(exposure: Exposure, { settings, ignoredPorts, pod }: Subject): boolean {
  if (ignoredPorts.includes(exposure.appPort)) return true;
  const names = declaredPorts(pod.spec)
    .filter(
      ({ containerPort, protocol }) => containerPort === exposure.appPort && protocol === exposure.servicePort.protocol,
    )
    .map(({ name }) => name);
  return settings.ignorePorts.some((reference) => [referenceTo(exposure, pod.spec), ...names].includes(reference));
}

const referencesTo = (exposures: Exposure[], spec: PodSpec) => [
  ...new Set(exposures.map((each) => referenceTo(each, spec))),
];

function ignorePorts({ workload, settings, pod: { spec } }: Subject, exposures: Exposure[]): Step {
  const references = referencesTo(exposures, spec);
  const description = `Leave port ${references.join(', ')} uncounted, if that traffic should play no part in scaling.`;
  return annotateTemplate(workload, description, {
    'ignore-ports': [...settings.ignorePorts, ...references].join(','),
  });
}

/** A port that was chosen by default, though its Service says that it is not HTTP. */
export const notHttp: Rule = (subject) => {
  const { exposures, settings, pod } = subject;
  if (settings.ports.length > 0) return [];
  const suspect = exposures.find((each) => each.proxied && trafficOf(each, pod.spec) === 'other');
  if (!suspect) return [];
  const { service, servicePort, appPort } = suspect;
  const message = `Port ${servicePort.port} of ${titleOf(service)} looks like TLS or raw TCP, which the sidecar on ${describePort(pod.spec, appPort)} would break. List it in tidegate.dev/ignore-ports, or in tidegate.dev/ports if it is plain HTTP after all.`;
  return [finding('not-http', message, [ignorePorts(subject, [suspect])])];
};

export const unproxiedPorts: Rule = (subject) => {
  const { exposures, sidecar, pod } = subject;
  const proxied = sidecar.ports.map(({ appPort }) => appPort);
  const missed = exposures.filter((each) => !each.proxied && !isIgnored(each, subject));
  if (missed.length === 0) return [];
  const http = appPortsOf(missed.filter((each) => trafficOf(each, pod.spec) === 'http'));
  const rest = missed.filter((each) => !isTcp(each.servicePort) || !http.includes(each.appPort));
  const services = [...new Set(missed.map(({ service }) => titleOf(service)))].join(', ');
  const message = `Traffic from ${services} to port ${referencesTo(missed, pod.spec).join(', ')} would not be counted. List each in tidegate.dev/ports (plain HTTP or gRPC) or in tidegate.dev/ignore-ports (metrics, TLS, raw TCP).`;
  return [
    finding('unproxied-port', message, [
      ...(http.length > 0 ? [proxyPorts(subject, [...proxied, ...http])] : []),
      ...(rest.length > 0 ? [ignorePorts(subject, rest)] : []),
    ]),
  ];
};
