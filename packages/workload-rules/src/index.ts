export { admitPod, labelWarnings, mistakesIn, reviewWorkload } from './admission.ts';
export { type AdoptionOptions, type AdoptionPlan, type PlannedStep, planAdoption } from './adoption-plan.ts';
export { patched } from './apply-change.ts';
export { type Assessment, assess } from './assess.ts';
export {
  type Conversion,
  convertAutoscalers,
  convertKnativeService,
  convertWithoutWorkload,
} from './conversion/convert.ts';
export type { Loss } from './conversion/field.ts';
export type * from './conversion/sources.ts';
export { AUTOSCALER_KINDS, autoscalersOf, scaleTargetOf } from './conversion/sources.ts';
export { constraintsOf, type Effect, type Finding, type FindingCode, findingTable, type Verdict } from './findings.ts';
export type { SidecarOptions } from './injection/containers.ts';
export { injectSidecar } from './injection/inject.ts';
export {
  misnamedSidecar,
  missingSidecar,
  SIDECAR_CONTAINER,
  type Sidecar,
  sidecarContainerOf,
  sidecarOf,
} from './injection/layout.ts';
export { fieldAt, isPartOf, podOwners, readCustom, type ServedKind } from './kinds/custom.ts';
export { formatKind, ROLLOUT, workloadKind } from './kinds/kind.ts';
export { type Owner, ownerAmong, ownerLabelsOf, ownerOf } from './kinds/owner.ts';
export { isExtraPod, workloadRefOf } from './kinds/rollout.ts';
export { indexSurroundings } from './neighbours.ts';
export type * from './objects.ts';
export { controllerOf, groupOf, isRecord, replicasManagersOf, titleOf, typeOf } from './objects.ts';
export { portNumber } from './ports.ts';
export { appRequestOf, missingRequestMessage } from './resources/app-request.ts';
export { readQuantity } from './resources/quantity.ts';
export { sidecarShareOf } from './resources/sidecar-share.ts';
export { hasSelector, isBypassed, leadsTo, podPortOf, type Route, selectsPod, WORKLOAD_ANNOTATION } from './routes.ts';
export { isScalableType, unsupportedKind } from './rules/ownership.ts';
export { resourceFindings } from './rules/resources.ts';
export { type AssessOptions, DEFAULT_SYSTEM_NAMESPACE } from './rules/subject.ts';
export { type Change, isTarget, type Step, type Target, targetOf } from './steps.ts';
export { ENABLED_LABEL, isEnabled, isPodEnabled, mergedAnnotations, RELEASED_ANNOTATION } from './workload-policy.ts';
