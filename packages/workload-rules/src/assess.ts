import type { Policy, RoutingControl } from '@tidegate/core';
import type { Finding } from './findings.ts';
import { invalidPolicy } from './injection/plan.ts';
import { whenSelected } from './kinds/rollout.ts';
import type { PortReference, Surroundings, Workload } from './objects.ts';
import { sidecarShareOf } from './resources/sidecar-share.ts';
import { hasSelector, isHeadless, type Route, routeOf, sharersOf } from './routes.ts';
import { headlessBypass, noService, numericTargets, staleSidecar } from './rules/capture.ts';
import { activatorBlocked, natsBlocked, sidecarPortBlocked } from './rules/network.ts';
import { otherAutoscalers, refusalOf } from './rules/ownership.ts';
import { specWithSidecar } from './rules/resources.ts';
import { injectionObstacles, notHttp, unproxiedPorts } from './rules/served-ports.ts';
import { orOtherSignals, uncountedRequests } from './rules/signals.ts';
import { type AssessOptions, type Rule, type Subject, subjectOf } from './rules/subject.ts';
import {
  headlessServices,
  meshMembership,
  nodeLocalServices,
  sharedServices,
  unreadyEndpoints,
} from './rules/waking.ts';
import { mergedAnnotations, readWorkloadPolicy, type SidecarRole, sidecarRoleOf } from './workload-policy.ts';

export interface Assessment {
  /** The policy annotations of the workload and its template, merged. */
  annotations: Record<string, string>;
  /** `undefined` if it is invalid, which is then among the findings. */
  policy?: Policy;
  /** `undefined` where its pods get no sidecar. Only a workload with a `proxy` has routes. */
  sidecarRole: SidecarRole | undefined;
  /** The `sidecarShareOf` a new pod. */
  sidecarShare?: number;
  routes: Route[];
  /** The ports of a pod to which clients bring the requests that must be counted. */
  dialledPorts: PortReference[];
  routingControl: RoutingControl;
  findings: Finding[];
}

/** In the order to fix them: which ports, then how they are captured, then what lies on the way to them. */
const TRAFFIC_RULES: Rule[] = [
  staleSidecar,
  notHttp,
  unproxiedPorts,
  headlessBypass,
  numericTargets,
  noService,
  sidecarPortBlocked,
  natsBlocked,
  headlessServices,
  sharedServices,
  nodeLocalServices,
  unreadyEndpoints,
  meshMembership,
  activatorBlocked,
];

/** A Service that is empty between updates gets none, since a wake would give its requests no pod. */
function routesOf({ exposures, workload, surroundings }: Subject): Route[] {
  return exposures
    .filter(({ service }) => whenSelected(service, workload) !== 'in-updates')
    .filter(({ service }) => !isHeadless(service) && sharersOf(service, workload, surroundings.workloads).length === 0)
    .flatMap((exposure) => routeOf(exposure) ?? []);
}

function dialledPortsOf({ exposures, services, sidecar }: Subject): PortReference[] {
  const counted = exposures.filter(({ proxied }) => proxied);
  const isAnyPortDialled =
    counted.length === 0 || services.some((service) => isHeadless(service) && !service.spec.ports?.length);
  return [
    ...(isAnyPortDialled ? sidecar.ports.map(({ appPort }) => appPort) : []),
    ...counted.flatMap(({ service, targetPort, appPort }) => {
      if (isHeadless(service)) return [appPort];
      // The actuator gives a Service without a selector each pod's own way in.
      return hasSelector(service) ? [targetPort] : [];
    }),
  ];
}

function routingControlOf(routes: Route[], findings: Finding[]): RoutingControl {
  if (routes.length === 0 || findings.some(({ effect }) => effect === 'floor')) return 'NEVER_PROXY';
  return routes.some(({ hasSelector }) => hasSelector) ? 'AROUND_ZERO' : 'FULL';
}

/** Judges a workload as if it had opted in, whether or not it has. */
export function assess(workload: Workload, surroundings: Surroundings, options: AssessOptions = {}): Assessment {
  const annotations = mergedAnnotations(workload);
  const { policy, problems } = readWorkloadPolicy(workload, options.defaults ?? {});
  const sidecarRole = sidecarRoleOf(annotations, options.defaults ?? {});
  const assessment = (findings: Finding[], routes: Route[] = [], dialledPorts: PortReference[] = []): Assessment => ({
    annotations,
    policy,
    sidecarRole,
    routes,
    dialledPorts,
    routingControl: routingControlOf(routes, findings),
    findings,
  });

  const refusal = refusalOf(workload, surroundings.workloads);
  if (refusal) return assessment([refusal]);
  const invalid = policy ? [] : [invalidPolicy(problems)];
  const autoscalers = otherAutoscalers(workload, surroundings.autoscalers);
  const subject = subjectOf(workload, surroundings, options);
  const uncounted = policy ? uncountedRequests(subject, policy) : [];
  const newPod = sidecarRole ? specWithSidecar(subject) : workload.spec.template.spec;
  const sidecarShare = sidecarShareOf(newPod, surroundings.limitRanges);
  if (!sidecarRole) return { ...assessment([...invalid, ...uncounted, ...autoscalers]), sidecarShare };

  const obstacles = injectionObstacles(subject)
    .filter(({ code }) => policy || code !== 'invalid-policy')
    .map((obstacle) => (policy ? orOtherSignals(obstacle, workload, policy) : obstacle));
  if (sidecarRole === 'reader') {
    return {
      ...assessment([...invalid, ...obstacles, ...natsBlocked(subject), ...uncounted, ...autoscalers]),
      sidecarShare,
    };
  }
  const traffic = (subject.sidecar.ports.length > 0 ? TRAFFIC_RULES : [staleSidecar]).flatMap((rule) => rule(subject));
  const findings = [...invalid, ...obstacles, ...traffic, ...autoscalers];
  return { ...assessment(findings, routesOf(subject), dialledPortsOf(subject)), sidecarShare };
}
