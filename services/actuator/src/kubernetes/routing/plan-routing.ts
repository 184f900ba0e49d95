import { listSome } from '@tidegate/base';
import type { Routing } from '@tidegate/core';
import { type EndpointSlice, hasSelector, type Service } from '@tidegate/workload-rules';
import type { ActivatorStatus } from './activators.ts';
import {
  type EndpointPod,
  familiesOf,
  familyOf,
  leadsToActivators,
  readyEndpoints,
  type SliceWrite,
  serviceNameOf,
  slicesFor,
  sliceWrites,
} from './slices.ts';

/** A Service that leads to the workload. */
export interface WorkloadService {
  service: Service;
  /** The route of each port that passes through the sidecar, by the port's name. */
  routes: Readonly<Record<string, string>>;
  /** The ready pods, with their number for each of its ports. */
  readyPods: readonly EndpointPod[];
  /** The slices that Kubernetes, or anybody but us, keeps for it. */
  otherSlices: readonly EndpointSlice[];
}

export interface RoutingFacts {
  workloadName: string;
  services: readonly WorkloadService[];
  ourSlices: readonly EndpointSlice[];
  activators: readonly ActivatorStatus[];
  activatorPorts: Readonly<Record<string, number>>;
  /** False where the activators must not enter the path. If they are in it, they stay until a pod takes over. */
  mayProxy: boolean;
  /** The decision is 0, or was a moment ago, so the pods that are ready are about to go. */
  isAroundZero: boolean;
  /** The latest decision's, if one has come. */
  routing: Routing | undefined;
  /** The API server turned down the last write of the activators' slices. It is tried again, but not relied on. */
  isRefused: boolean;
}

export interface RoutingPlan {
  writes: SliceWrite[];
  /** Why a request would be lost if the last pod went now, or `undefined` where none would. */
  whyNotCovered: string | undefined;
}

/** Whether the Service would reach a ready pod of the workload with no activator in the path. */
export function isServed({ service, otherSlices, readyPods }: WorkloadService): boolean {
  if (!hasSelector(service)) return readyPods.length > 0;
  const ready = new Set(readyPods.map(({ name }) => name));
  return otherSlices.flatMap(readyEndpoints).some(({ targetRef }) => ready.has(targetRef?.name ?? ''));
}

function planService(workloadService: WorkloadService, facts: RoutingFacts) {
  const { service, routes, readyPods } = workloadService;
  const { workloadName, activators, activatorPorts, mayProxy, isAroundZero, routing, isRefused } = facts;
  const ours = facts.ourSlices.filter((slice) => serviceNameOf(slice) === service.metadata.name);
  const present = ours.filter(leadsToActivators);
  const listed = new Set(present.flatMap(readyEndpoints).map(({ targetRef }) => targetRef?.name));
  const ports = Object.fromEntries(
    Object.entries(routes).flatMap(([portName, route]) => {
      const port = activatorPorts[route];
      return port === undefined ? [] : [[portName, port] as const];
    }),
  );
  const listens = ({ listening }: ActivatorStatus) =>
    Object.values(routes).every(
      (route) => listening[route] !== undefined && listening[route] === activatorPorts[route],
    );
  // One that is listed already stays while it is ready: it may only be the question that got no answer.
  const usable = activators.filter((each) => listens(each) || listed.has(each.name));

  // With no decision yet, as under a new leader, the path stays as it is.
  const prefersProxy = routing === undefined ? present.length > 0 : routing === 'PROXY';
  const isProxied = mayProxy
    ? isAroundZero || !isServed(workloadService) || (prefersProxy && !hasSelector(service))
    : present.length > 0 && !isServed(workloadService);
  const targets = isProxied ? usable.map((each) => ({ ...each, ports })) : [];
  const viaActivators = slicesFor(service, workloadName, 'activators', targets);
  // Ports that the sidecar does not serve, such as one for metrics, lead to the pods either way.
  const isDirect = ([portName]: [string, number]) =>
    viaActivators.length === 0 || isRefused || !Object.hasOwn(routes, portName);
  const pods = readyPods.map((pod) => ({
    ...pod,
    ports: Object.fromEntries(Object.entries(pod.ports).filter(isDirect)),
  }));
  // A Service that has just been given a selector keeps our pods until Kubernetes lists them itself.
  const isOursToFill = !hasSelector(service) || (ours.length > present.length && !isServed(workloadService));

  function whyNotCovered(): string | undefined {
    const troubled = activators.find(({ problem }) => problem);
    if (troubled) return `the activator ${troubled.name} ${troubled.problem}`;
    const deaf = activators.filter((each) => !listens(each)).map(({ name }) => name);
    if (deaf.length > 0) return `${listSome(deaf)} did not open a port for the Service ${service.metadata.name}`;
    const covered = new Set(activators.flatMap(({ addresses }) => addresses.map(familyOf)));
    const missing = familiesOf(service).find((family) => !covered.has(family));
    if (missing) return activators.length === 0 ? 'no activator is ready' : `no activator has an ${missing} address`;
    return viaActivators.length === 0 ? `the activators are not in the Service ${service.metadata.name}` : undefined;
  }

  return {
    slices: [...viaActivators, ...(isOursToFill ? slicesFor(service, workloadName, 'pods', pods) : [])],
    whyNotCovered: Object.keys(routes).length > 0 ? whyNotCovered() : undefined,
  };
}

/** Which of our EndpointSlices a workload should have now. */
export function planRouting(facts: RoutingFacts): RoutingPlan {
  const plans = facts.services.map((workloadService) => planService(workloadService, facts));
  const writes = sliceWrites(
    facts.ourSlices,
    plans.flatMap(({ slices }) => slices),
  );
  const why = plans.find(({ whyNotCovered }) => whyNotCovered)?.whyNotCovered;
  const isUnfinished = writes.some(({ slice }) => leadsToActivators(slice));
  const whyUnfinished = facts.isRefused
    ? "the activators' EndpointSlice is refused"
    : 'its EndpointSlices are not written yet';
  return { writes, whyNotCovered: why ?? (isUnfinished ? whyUnfinished : undefined) };
}
