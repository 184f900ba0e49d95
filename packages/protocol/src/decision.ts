import type {
  Condition,
  Decision,
  ObjectiveState,
  ObjectiveStatus,
  PodLoad,
  Reason,
  Reasoning,
  SignalClaim,
  Step,
} from '@tidegate/core';
import { checkFormatVersion, decodeAs, enumName, toNumber } from './decoding.ts';
import { tidegate } from './generated/decision.js';

const FORMAT_VERSION = 1;
const ROUTINGS = ['PROXY', 'SERVE'] as const;
const OBJECTIVE_FIGURES = ['latencyMs', 'slowShare', 'budgetLeft', 'learnedTarget', 'reachableMs'] as const;

/** A decision as it is published. `decision.proto` gives the meaning of each field. */
export interface DecisionRecord extends Decision, Reasoning {
  namespace: string;
  name: string;
  /** RFC 3339. */
  time: string;
  sequence: number;
  shard: string;
}

export function encodeDecision(decision: DecisionRecord): Uint8Array {
  const routing = ROUTINGS.indexOf(decision.routing);
  return tidegate.v1.Decision.encode({
    ...decision,
    formatVersion: FORMAT_VERSION,
    routing,
    conditions: decision.conditions as Condition[],
    claims: decision.claims as SignalClaim[],
  }).finish();
}

function reasoningOf({ pods, steps, hints }: tidegate.v1.Decision): Reasoning {
  return {
    pods: (pods as tidegate.v1.PodLoad[]).map(({ name, state, concurrency, rps, queuedRequests }) => ({
      name,
      state: state as PodLoad['state'],
      concurrency,
      rps,
      queuedRequests,
    })),
    steps: (steps as tidegate.v1.Step[]).map(({ stage, text }) => ({ stage: stage as Step['stage'], text })),
    hints: [...hints],
  };
}

function objectiveStatusOf(wire: tidegate.v1.ObjectiveStatus): ObjectiveStatus {
  const { objectiveMs, percentile, state } = wire;
  const status: ObjectiveStatus = { objectiveMs, percentile, state: state as ObjectiveState };
  for (const field of OBJECTIVE_FIGURES) {
    const value = wire[field];
    if (typeof value === 'number') status[field] = value;
  }
  return status;
}

/**
 * Gives a plain object with every field set, so `JSON.stringify` writes the documented JSON form. Only `objective` and
 * its figures may be absent.
 * @param sequence The message's position in the stream, where the reader knows it.
 * @throws DecodeError
 */
export function decodeDecision(bytes: Uint8Array, sequence?: number): DecisionRecord {
  const wire = decodeAs('Decision', tidegate.v1.Decision, bytes);
  checkFormatVersion('Decision', wire.formatVersion, FORMAT_VERSION);
  return {
    namespace: wire.namespace,
    name: wire.name,
    time: wire.time,
    sequence: sequence ?? toNumber(wire.sequence),
    shard: wire.shard,
    replicas: wire.replicas,
    readyReplicas: wire.readyReplicas,
    recommendedReplicas: wire.recommendedReplicas,
    desiredReplicas: wire.desiredReplicas,
    routing: enumName('routing', ROUTINGS, wire.routing),
    reason: wire.reason as Reason,
    explanation: wire.explanation,
    loadKnown: wire.loadKnown,
    observedConcurrency: wire.observedConcurrency,
    observedRps: wire.observedRps,
    currentConcurrency: wire.currentConcurrency,
    currentRps: wire.currentRps,
    queuedRequests: wire.queuedRequests,
    capacity: wire.capacity,
    excessBurstCapacity: wire.excessBurstCapacity,
    algorithm: wire.algorithm as Decision['algorithm'],
    metric: wire.metric as Decision['metric'],
    panic: wire.panic,
    held: wire.held,
    shadow: wire.shadow,
    conditions: [...wire.conditions] as Condition[],
    claims: (wire.claims as tidegate.v1.Claim[]).map(({ signal, known, replicas, load, target, won }) => ({
      signal,
      known,
      replicas,
      load,
      target,
      won,
    })),
    ...(wire.objective && { objective: objectiveStatusOf(wire.objective as tidegate.v1.ObjectiveStatus) }),
    ...reasoningOf(wire),
  };
}
