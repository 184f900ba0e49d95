import type { Annotations } from '@tidegate/core';
import type { Finding } from '../findings.ts';
import { sidecarOf } from '../injection/layout.ts';
import { type InjectionPlan, planInjection } from '../injection/plan.ts';
import { withoutSidecar } from '../injection/remove.ts';
import type { PodTemplate, Service, Surroundings, Workload } from '../objects.ts';
import { type Exposure, exposuresOf, leadsTo } from '../routes.ts';
import { mergedAnnotations, sidecarRoleOf } from '../workload-policy.ts';

export const DEFAULT_SYSTEM_NAMESPACE = 'tidegate-system';

export interface AssessOptions {
  /** The operator's policy defaults, by bare key. */
  defaults?: Annotations;
  /** Where the activators and NATS run. */
  systemNamespace?: string;
}

/** A workload, with what every rule needs to know about it worked out once. */
export interface Subject extends InjectionPlan {
  workload: Workload;
  surroundings: Surroundings;
  systemNamespace: string;
  /** Its template, without a sidecar. */
  pod: PodTemplate;
  /** Those that lead to it. */
  services: Service[];
  exposures: Exposure[];
}

export type Rule = (subject: Subject) => Finding[];

/** A workload that needs no sidecar is taken as it would be if its requests were counted. */
export function subjectOf(workload: Workload, surroundings: Surroundings, options: AssessOptions): Subject {
  const { defaults = {}, systemNamespace = DEFAULT_SYSTEM_NAMESPACE } = options;
  const { template } = workload.spec;
  const pod = withoutSidecar(template);
  const role = sidecarRoleOf(mergedAnnotations(workload), defaults);
  const plan = planInjection(template, { role, defaults, namespace: surroundings.namespace });
  const sidecar = sidecarOf(template) ?? plan.sidecar;
  const services = surroundings.services.filter((service) => leadsTo(service, workload));
  const exposures = services.flatMap((service) => exposuresOf(service, pod.spec, sidecar));
  return { ...plan, sidecar, workload, surroundings, systemNamespace, pod, services, exposures };
}
