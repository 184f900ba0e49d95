import { isDeepStrictEqual } from 'node:util';
import {
  type Assessment,
  type AssessOptions,
  assess,
  hasSelector,
  leadsTo,
  type Pod,
  type Surroundings,
  type Workload,
} from '@tidegate/workload-rules';
import type { WorkloadService } from '../routing/plan-routing.ts';
import { readyEndpoints } from '../routing/slices.ts';
import { endpointPodOf, isLive, isReady } from './pods.ts';
import type { ClusterView } from './view.ts';
import { idOf } from './workload.ts';

/** A workload and all that bears on it, as the cluster has them now. */
export interface Observation {
  workload: Workload;
  assessment: Assessment;
  /** Those that are not being stopped, by name. */
  pods: Pod[];
  /** Its kind keeps pods in a way that we cannot follow. It must not be taken for a workload without any. */
  hasUnknownPods: boolean;
  services: WorkloadService[];
  /** What the assessment was made from, to tell whether it still holds. */
  surroundings: Surroundings;
}

const assessedPart = ({ metadata, spec, custom }: Workload) => [
  metadata.annotations,
  metadata.ownerReferences,
  spec.template,
  custom?.holder?.metadata.annotations,
  custom?.problem,
];

function assessChosen(workload: Workload, surroundings: Surroundings, options: AssessOptions): Assessment {
  // The rules give a shared name to the older workload, but here it has been settled already: see chooseWorkload.
  const workloads = surroundings.workloads.map((other) =>
    other.metadata.name === workload.metadata.name && other.metadata.uid !== workload.metadata.uid
      ? { ...other, metadata: { ...other.metadata, creationTimestamp: undefined } }
      : other,
  );
  return assess(workload, { ...surroundings, workloads }, options);
}

export function observe(
  workload: Workload,
  view: ClusterView,
  options: AssessOptions,
  last?: Observation,
): Observation {
  const surroundings = view.surroundingsOf(workload.metadata.namespace ?? '');
  const isUnchanged =
    last?.surroundings === surroundings && isDeepStrictEqual(assessedPart(last.workload), assessedPart(workload));
  const assessment = isUnchanged ? last.assessment : assessChosen(workload, surroundings, options);
  const owned = view.podsOf(workload);
  const pods = owned.filter(isLive).sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));

  const leadingHere = new Set([
    ...assessment.routes.map(({ service }) => service),
    ...surroundings.services.filter((service) => !hasSelector(service) && leadsTo(service, workload)),
  ]);
  const services = [...leadingHere].map((service) => {
    const routes = assessment.routes.filter((route) => route.service === service);
    return {
      service,
      routes: Object.fromEntries(routes.map(({ name, servicePort }) => [servicePort.name ?? '', name])),
      readyPods: pods.filter(isReady).map((pod) => endpointPodOf(pod, service, routes)),
      otherSlices: view.otherSlices(idOf(service)),
    };
  });
  const isAnyServed = services.some(
    ({ service, otherSlices }) => hasSelector(service) && otherSlices.flatMap(readyEndpoints).length > 0,
  );
  const hasUnknownPods = !!workload.custom && owned.length === 0 && isAnyServed;
  return { workload, assessment, pods, hasUnknownPods, services, surroundings };
}
