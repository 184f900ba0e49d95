import type { Annotations, Policy } from '@tidegate/core';
import { type Finding, finding } from '../findings.ts';
import { meshOf } from '../mesh.ts';
import type { Namespace, PodSpec, PodTemplate } from '../objects.ts';
import {
  describePort,
  guessTraffic,
  kubeletCalls,
  portName,
  portNumber,
  runningContainers,
  tcpPorts,
} from '../ports.ts';
import { readSidecarSettings, type SidecarRole } from '../workload-policy.ts';
import {
  layOut,
  MAX_PORTS,
  type Placement,
  PORT_SPAN,
  type ProxiedPort,
  placementOf,
  probePortOf,
  type Sidecar,
  sidecarOf,
} from './layout.ts';
import { withoutSidecar } from './remove.ts';

export interface PlanOptions {
  /** Default: `proxy`. */
  role?: SidecarRole;
  defaults: Annotations;
  namespace?: Namespace;
}

export interface InjectionPlan {
  role: SidecarRole;
  settings: Policy;
  /** A reader's has no ports. */
  sidecar: Sidecar;
  /** The app's ports that the sidecar connects to. A reader has one, which leads to the app's metrics. */
  upstreams: ProxiedPort[];
  placement: Placement;
  /** TCP only. */
  ignoredPorts: number[];
  /** The pod gets its sidecar only if there are none. */
  obstacles: Finding[];
}

const unique = <T>(items: T[]): T[] => [...new Set(items)];

export const invalidPolicy = (problems: readonly string[]): Finding =>
  finding('invalid-policy', `The policy is invalid: ${problems.join('; ')}.`);

function chosenPorts(spec: PodSpec, { ports }: Policy, ignored: number[]): number[] | Finding {
  const declared = tcpPorts(spec);
  const unknown = ports.find((reference) => portNumber(declared, reference) === undefined);
  if (unknown !== undefined) {
    const message = `tidegate.dev/ports names ${unknown}, but no container has a TCP port of that name. Name the port, or give its number.`;
    return finding('unknown-port', message);
  }
  const numbers = unique(ports.flatMap((reference) => portNumber(declared, reference) ?? []));
  const both = numbers.find((port) => ignored.includes(port));
  return both === undefined
    ? numbers
    : invalidPolicy([`port ${describePort(spec, both)} is in both tidegate.dev/ports and tidegate.dev/ignore-ports`]);
}

/** A proxy in front of TLS or raw TCP would break it, so among several ports only a telling name is trusted. */
function evidentPorts(spec: PodSpec, ignored: number[]): number[] | Finding {
  const candidates = unique(tcpPorts(spec).map((port) => port.containerPort)).filter((port) => !ignored.includes(port));
  const named = candidates.filter((port) => guessTraffic(portName(spec, port)) === 'http');
  if (named.length > 0) return named;
  const possible = candidates.filter((port) => ['http', 'unknown'].includes(guessTraffic(portName(spec, port), port)));
  if (possible.length === 1) return possible;

  const list = (ports: number[]) => ports.map((port) => describePort(spec, port)).join(', ');
  const fix = 'List the ports that serve plain HTTP or gRPC in the annotation tidegate.dev/ports on the pod template';
  if (possible.length > 1) {
    return finding('ambiguous-port', `It is not clear which of the ports ${list(possible)} to proxy. ${fix}.`);
  }
  const cause =
    candidates.length > 0
      ? `No port looks like it serves HTTP requests: ${list(candidates)}`
      : 'The pod declares no port to proxy';
  const otherwise =
    'If it takes no requests, give it a tidegate.dev/queue-uri, or set tidegate.dev/count-requests: "false" and scale it on a cpu-target, a memory-target, a query or a schedule';
  return finding('no-http-port', `${cause}. ${fix}. ${otherwise}.`);
}

const proxiedPorts = (spec: PodSpec, settings: Policy, ignored: number[]): number[] | Finding =>
  settings.ports.length > 0 ? chosenPorts(spec, settings, ignored) : evidentPorts(spec, ignored);

/** No traffic rests on this choice, so unlike a proxy's it may be a guess. A worker often has only a port for metrics. */
function metricsPort(spec: PodSpec, settings: Policy, ignored: number[]): number[] | Finding {
  const [, inUrl] = /^http:\/\/[^/]*:(\d+)\//.exec(settings.appMetricsUrl ?? '') ?? [];
  if (inUrl) return [Number(inUrl)];
  const choice = proxiedPorts(spec, settings, ignored);
  if (Array.isArray(choice)) return choice.slice(0, 1);
  if (settings.ports.length > 0) return choice;
  const [first] = tcpPorts(spec);
  const message =
    'The pod declares no port at which to read app-metric. Give the whole URL, such as http://localhost:9090/metrics, in the annotation tidegate.dev/app-metrics-url on the pod template.';
  return first ? [first.containerPort] : finding('no-metrics-port', message);
}

/** Every port that the pod is known to listen on. */
function usedPorts(spec: PodSpec, { ports }: Sidecar): number[] {
  const probed = runningContainers(spec).flatMap((container) =>
    kubeletCalls(container).map(({ port }) => Number(port)),
  );
  return [...tcpPorts(spec).map((port) => port.containerPort), ...probed, ...ports.map(({ appPort }) => appPort)];
}

export function freePortBase(spec: PodSpec, sidecar: Sidecar): number {
  const used = usedPorts(spec, sidecar);
  let base = 15_400;
  while (used.some((port) => port >= base && port < base + PORT_SPAN)) base += 100;
  return base;
}

function collisions(spec: PodSpec, sidecar: Sidecar): Finding[] {
  const { adminPort, capture, ports } = sidecar;
  const needed = [
    adminPort,
    ...ports.map((port) => port.sidecarPort),
    ...(capture === 'redirect' ? ports.map(probePortOf) : []),
  ];
  const taken = usedPorts(spec, sidecar).find((port) => needed.includes(port));
  if (taken === undefined) return [];
  const fix = `Move the sidecar with the annotation tidegate.dev/sidecar-port-base: "${freePortBase(spec, sidecar)}" on the pod template`;
  return [finding('port-collision', `The app uses port ${taken}, which the sidecar needs. ${fix}.`)];
}

/** Why this pod cannot use `redirect`, if it cannot. */
export function redirectObstacle(pod: PodTemplate, namespace?: Namespace): Finding | undefined {
  const fix = 'Set the annotation tidegate.dev/capture: named-port on the pod template';
  const mesh = meshOf(pod, namespace);
  if (mesh)
    return finding('redirect-in-mesh', `redirect capture would compete with ${mesh} for inbound traffic. ${fix}.`);
  const level = namespace?.metadata.labels?.['pod-security.kubernetes.io/enforce'];
  if (level !== 'baseline' && level !== 'restricted') return undefined;
  const cause = `redirect capture needs NET_ADMIN, which this namespace's ${level} Pod Security level forbids`;
  return finding('redirect-forbidden', `${cause}. ${fix}.`);
}

function platformObstacles({ hostNetwork, os, nodeSelector }: PodSpec): Finding[] {
  if (hostNetwork) {
    return [
      finding(
        'host-network',
        "The pod uses the node's network, where the sidecar's ports and rules would be the node's. Remove hostNetwork.",
      ),
    ];
  }
  const isWindows = (os?.name ?? nodeSelector?.['kubernetes.io/os']) === 'windows';
  return isWindows ? [finding('windows', 'The sidecar runs on Linux only, and this pod is for Windows.')] : [];
}

/**
 * Native sidecars are stopped only after the containers. A sidecar among those, waiting for one of them to close its
 * port, would wait out the whole grace period.
 */
function mayServeNativeSidecar(spec: PodSpec, { ports }: Sidecar): boolean {
  const ofContainers = tcpPorts({ containers: spec.containers }).map(({ containerPort }) => containerPort);
  const hasNativeSidecar = runningContainers(spec).length > spec.containers.length;
  return hasNativeSidecar && ports.some(({ appPort }) => !ofContainers.includes(appPort));
}

/** Decides from the pod alone, never from its Services, so that the webhook and `tidegate inject` always agree. */
export function planInjection(given: PodTemplate, { role = 'proxy', defaults, namespace }: PlanOptions): InjectionPlan {
  const pod = withoutSidecar(given);
  const { spec } = pod;
  // A template that has been through `tidegate inject` keeps its way and its place, whatever the defaults are now.
  const [capture, placed] = [sidecarOf(given)?.capture, placementOf(given)];
  const kept = capture && placed && { capture, 'sidecar-placement': placed };
  const { settings, problems } = readSidecarSettings(pod, { ...defaults, ...kept });
  const ignoredPorts = settings.ignorePorts.flatMap((reference) => portNumber(tcpPorts(spec), reference) ?? []);
  const choice = (role === 'proxy' ? proxiedPorts : metricsPort)(spec, settings, ignoredPorts);
  const appPorts = Array.isArray(choice) ? choice : [];
  const sidecar = layOut(role === 'proxy' ? settings.capture : 'named-port', settings.sidecarPortBase, appPorts);
  const isContainer = settings.sidecarPlacement === 'container' && !mayServeNativeSidecar(spec, sidecar);
  const tooMany = `the sidecar proxies at most ${MAX_PORTS} ports, not ${appPorts.length}; choose them in tidegate.dev/ports`;

  const obstacles = [
    ...platformObstacles(spec),
    problems.length > 0 ? invalidPolicy(problems) : undefined,
    appPorts.length > MAX_PORTS ? invalidPolicy([tooMany]) : undefined,
    sidecar.capture === 'redirect' ? redirectObstacle(pod, namespace) : undefined,
    ...(Array.isArray(choice) ? collisions(spec, sidecar) : [choice]),
  ];
  return {
    role,
    settings,
    sidecar: role === 'proxy' ? sidecar : { ...sidecar, ports: [] },
    upstreams: sidecar.ports,
    placement: isContainer ? 'container' : 'init-container',
    ignoredPorts,
    obstacles: obstacles.filter((obstacle) => obstacle !== undefined),
  };
}
