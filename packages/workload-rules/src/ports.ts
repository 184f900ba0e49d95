import { type Container, type ContainerPort, isTcp, type PodSpec, type PortReference } from './objects.ts';

/** The containers that run for the life of the pod. */
export const runningContainers = ({ containers, initContainers = [] }: PodSpec): Container[] => [
  ...containers,
  ...initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always'),
];

export const declaredPorts = (spec: PodSpec): ContainerPort[] =>
  runningContainers(spec).flatMap(({ ports }) => ports ?? []);

export const tcpPorts = (spec: PodSpec): ContainerPort[] => declaredPorts(spec).filter(isTcp);

export function portNumber(ports: readonly ContainerPort[], reference: PortReference): number | undefined {
  return typeof reference === 'number' ? reference : ports.find(({ name }) => name === reference)?.containerPort;
}

export const portName = (spec: PodSpec, port: number): string | undefined =>
  tcpPorts(spec).find(({ name, containerPort }) => name && containerPort === port)?.name;

/** `http (8080)`, or `8080`. */
export function describePort(spec: PodSpec, port: number): string {
  const name = portName(spec, port);
  return name ? `${name} (${port})` : String(port);
}

type Call = { port: PortReference; host?: string };

/** The parts of a container's probes and hooks that name a port. */
export function networkCalls(container: Container): Call[] {
  const { livenessProbe, readinessProbe, startupProbe, lifecycle } = container;
  const handlers = [livenessProbe, readinessProbe, startupProbe, lifecycle?.postStart, lifecycle?.preStop];
  return handlers.flatMap(
    ({ httpGet, tcpSocket, grpc }: Container['livenessProbe'] = {}): Call | [] => httpGet ?? tcpSocket ?? grpc ?? [],
  );
}

/** Those that go to its own pod. */
export const kubeletCalls = (container: Container): Call[] => networkCalls(container).filter(({ host }) => !host);

/** `operations` is HTTP that is not the workload's work: metrics, health checks and the like. */
export type Traffic = 'http' | 'operations' | 'other' | 'unknown';

const words = (list: string) => new Set(list.split(' '));
const HTTP_WORDS = words('http http1 http2 h2c grpc web ws');
const OPERATIONS_WORDS = words('metrics prometheus prom monitoring health healthz probe admin management debug pprof');
const OTHER_WORDS = words(
  'https tls ssl mtls wss grpcs websecure tcp udp redis mysql postgres postgresql mongo mongodb amqp mqtt kafka nats memcache memcached smtp ssh dns ldap thrift gossip',
);
const HTTP_NUMBERS = new Set([80, 8080]);
const OTHER_NUMBERS = new Set([22, 25, 53, 443, 1433, 1883, 3306, 4222, 5432, 5672, 6379, 8443, 9092, 11_211, 27_017]);

/**
 * What a port carries, going by convention.
 * @param hints Names (`grpc-web`, `kubernetes.io/h2c`) and numbers, the most telling first.
 */
export function guessTraffic(...hints: (PortReference | undefined)[]): Traffic {
  for (const hint of hints) {
    if (typeof hint === 'number') {
      if (OTHER_NUMBERS.has(hint)) return 'other';
      if (HTTP_NUMBERS.has(hint)) return 'http';
      continue;
    }
    const parts = hint?.toLowerCase().split(/[-/.]/) ?? [];
    if (parts.some((part) => OPERATIONS_WORDS.has(part))) return 'operations';
    if (parts.some((part) => OTHER_WORDS.has(part))) return 'other';
    if (parts.some((part) => HTTP_WORDS.has(part))) return 'http';
  }
  return 'unknown';
}
