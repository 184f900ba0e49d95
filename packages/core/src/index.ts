// The public surface, `tidegate/core`. Everything here is a promise to users.

export type {
  Condition,
  Decision,
  ObjectiveState,
  ObjectiveStatus,
  PodLoad,
  Reason,
  Reasoning,
  Routing,
  SignalClaim,
  Step,
  Verdict,
} from './decision.ts';
export type { Constraint, Fleet, RoutingControl, TroubledPod } from './fleet.ts';
export type { Receipt, Stat, StatSource } from './ledger/stat.ts';
export {
  type Annotations,
  type Policy,
  PolicyError,
  type PolicyOptions,
  parsePolicy,
  type Setting,
} from './policy/policy.ts';
export { createScaler } from './scaler/scaler.ts';
export type { Scaler, ScalerOptions } from './scaler/types.ts';
export { SnapshotError } from './snapshot/snapshot.ts';
