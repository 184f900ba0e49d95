import { count, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Annotations, Constraint } from '@tidegate/core';
import type { RevisionRecord } from '@tidegate/protocol';
import { constraintsOf, type EndpointSlice } from '@tidegate/workload-rules';
import type { Delivery } from '../backend.ts';
import type { ActivatorStatus } from './activators.ts';
import {
  clusterPaused,
  foreignEndpoints,
  handoverNotice,
  podsBypassed,
  podsRefused,
  portsExhausted,
  RELEASED,
  recountNotice,
  STOPPED,
} from './constraints.ts';
import type { Notice } from './events.ts';
import { FORGET_AFTER_MS, foreignWriterNotice, restoreAtMs } from './foreign-writes.ts';
import { foreignWritesAfter, type Memory } from './memory.ts';
import { isServed, planRouting } from './plan-routing.ts';
import {
  followsLoad,
  hasKind,
  isHeadingForZero,
  isShadowed,
  type ScaleFacts,
  type TimingFacts,
  whenToWrite,
  wishOf,
} from './plan-scale.ts';
import { isReady, podRecord } from './pods.ts';
import type { SliceWrite } from './slices.ts';
import { ADOPTED_AT_ZERO, type WorkloadState } from './state.ts';
import type { Survey } from './survey.ts';
import { type Trouble, troublesOf } from './warnings.ts';
import { idOf, isOptedIn, replicasOf } from './workload.ts';

/** After our write of 0, a pod may look ready for a moment though it is about to be stopped. */
const STOPPING_MS = 3 * SECOND_MS;
/** How long a workload that has opted out may take to get a ready pod before our slices go anyway. */
export const HANDBACK_MS = 2 * MINUTE_MS;
/** After our slices have gone, nodes may send to the activators a little longer. */
const LINGER_MS = 5 * SECOND_MS;
/** How often to look again while waiting for something that announces no change, such as a decision growing old. */
const POLL_MS = SECOND_MS;

export interface Facts extends Pick<Survey, 'workload' | 'assessment' | 'pods' | 'entrances'> {
  ourSlices: readonly EndpointSlice[];
  activators: readonly ActivatorStatus[];
  /** The activator port of each route that has one. */
  ports: Record<string, number>;
  /** `undefined` for a workload not seen before. */
  state: WorkloadState | undefined;
  memory: Memory;
  delivery: Delivery | undefined;
  defaults: Annotations;
  clusterPause: { reason: string | undefined } | undefined;
  /** False while a watch is down. */
  isViewCurrent: boolean;
  nowMs: number;
}

export interface Plan {
  /** To be saved before the record is published or a pod removed. */
  state: WorkloadState;
  record: RevisionRecord;
  slices: SliceWrite[];
  scale: { replicas: number; event: Notice } | undefined;
  troubles: Trouble[];
  memory: Memory;
  /** It has been handed back, and nothing of ours should remain. */
  isFinished: boolean;
  /** When to plan again if nothing changes first. */
  againAtMs: number;
}

function scaleFactsOf(facts: Facts): ScaleFacts {
  const { workload, assessment, ports, state, delivery, clusterPause } = facts;
  const replicas = replicasOf(workload);
  const isLeaving = !isOptedIn(workload);
  const portless = assessment.routes.map(({ name }) => name).filter((name) => ports[name] === undefined);
  const isRefused = assessment.findings.some(({ effect }) => effect === 'refuse');
  const policy = isRefused ? undefined : assessment.policy;
  const constraints = constraintsOf(assessment.findings);
  if (!hasKind(constraints, 'HOLD')) constraints.push(...podsBypassed(facts));
  if (portless.length > 0) constraints.push(portsExhausted(portless));

  // Whoever labels a workload that is at zero wants requests to wake it, if they can.
  const adoptsZero = !isRefused && !isShadowed({ policy, constraints });
  const isOurZero = replicas === 0 && (state ? state.sleptAtGeneration !== undefined : adoptsZero);
  // One that was ordered to zero is handed back at zero.
  const isAsleep = isOurZero && !(isLeaving && policy?.pausedReplicas === 0);
  const hasEverRun = (state?.sleptAtGeneration ?? ADOPTED_AT_ZERO) !== ADOPTED_AT_ZERO;
  if (replicas === 0 && !isAsleep && !isShadowed({ policy, constraints }) && policy?.pausedReplicas === undefined) {
    constraints.push(STOPPED);
  }
  if (clusterPause) constraints.unshift(clusterPaused(clusterPause.reason));
  const isClusterPaused = clusterPause !== undefined;
  return {
    replicas,
    policy,
    constraints: isLeaving ? [RELEASED] : constraints,
    delivery,
    isAsleep,
    hasEverRun,
    isClusterPaused,
    isLeaving,
  };
}

/** It is set before the zero is written, and cleared only by a later generation, which a stale view never shows. */
function sleptAtGeneration({ workload, state }: Facts, { isAsleep }: ScaleFacts, isGoingToSleep: boolean) {
  const generation = workload.metadata.generation ?? 0;
  if (isGoingToSleep) return generation;
  const marked = state?.sleptAtGeneration;
  if (isAsleep) return marked ?? ADOPTED_AT_ZERO;
  return marked !== undefined && generation <= marked ? marked : undefined;
}

function recordOf(facts: Facts, constraints: Constraint[], mayProxy: boolean): RevisionRecord {
  const { workload, assessment, pods, ports, defaults } = facts;
  const { namespace = '', name, uid = '' } = workload.metadata;
  const { annotations, routes, routingControl, isQueueWorker } = assessment;
  const needsSidecar = !isQueueWorker && isOptedIn(workload);
  return {
    namespace,
    name,
    uid,
    manager: 'KUBERNETES',
    annotations,
    defaults,
    replicas: replicasOf(workload),
    pods: pods.map((pod) => podRecord(pod, routes, needsSidecar)),
    routes: Object.entries(ports).map(([name, activatorPort]) => ({ name, activatorPort })),
    routingControl: mayProxy ? routingControl : 'NEVER_PROXY',
    constraints,
    hasRun: (facts.state?.sleptAtGeneration ?? ADOPTED_AT_ZERO) !== ADOPTED_AT_ZERO,
  };
}

function scaleEvent(from: number, to: number, wish: { replicas: number; explanation: string }): Notice {
  const waiting =
    to === wish.replicas
      ? ''
      : ' The last pod stays until the activators have been in the path for scale-to-zero-grace-period.';
  const message = `From ${from} to ${count(to, 'pod')}. ${wish.explanation}${waiting}`;
  return { type: 'Normal', code: to > from ? 'scaled-up' : 'scaled-down', message };
}

/** Nobody is in the way who scales a paused or shadowed workload, or starts one that was stopped. */
function foreignWritesOf({ workload, state, memory, nowMs }: Facts, scaling: ScaleFacts) {
  const isResuming = memory.replicas === 0 && state?.sleptAtGeneration === undefined;
  return followsLoad(scaling) && !isResuming ? foreignWritesAfter(memory, workload, nowMs) : undefined;
}

/** An HPA's number is kept for a window after the HPA has gone. */
function handoverOf({ assessment, state, memory, nowMs }: Facts) {
  const hasAutoscaler = assessment.findings.some(({ effect }) => effect === 'shadow');
  const unshadowedAtMs = state?.shadowed && !hasAutoscaler ? (memory.unshadowedAtMs ?? nowMs) : undefined;
  const windowMs = assessment.policy?.windowMs ?? 0;
  const endMs = (unshadowedAtMs ?? -Infinity) + windowMs;
  const notices = nowMs < endMs ? [handoverNotice(windowMs)] : [];
  return { endMs, notices, isShadowed: hasAutoscaler || nowMs < endMs, memory: { unshadowedAtMs } };
}

/** A window that began while requests went uncounted would take a busy workload for an idle one. */
function recountOf(facts: Facts) {
  const { assessment, pods, memory, nowMs } = facts;
  const isHeld = assessment.findings.some(({ effect, code }) => effect === 'hold' && code !== 'invalid-policy');
  const isMiscounted = (isHeld && pods.some(isReady)) || podsBypassed(facts).length > 0;
  const windowMs = assessment.policy?.windowMs ?? 0;
  const endMs = isMiscounted ? Infinity : Math.min(memory.recountEndMs ?? -Infinity, nowMs + windowMs);
  const notices = !isMiscounted && nowMs < endMs ? [recountNotice(windowMs)] : [];
  return { endMs, notices, memory: { recountEndMs: endMs } };
}

/** One that has opted out is woken, then loses our slices once a pod serves it, and a little later its record. */
function departureOf({ entrances, ourSlices, memory, nowMs }: Facts, { replicas, isAsleep, isLeaving }: ScaleFacts) {
  const leftAtMs = isLeaving ? (memory.leftAtMs ?? nowMs) : undefined;
  const giveUpAtMs = (leftAtMs ?? Infinity) + HANDBACK_MS;
  const isHandedBack = isLeaving && !isAsleep && (replicas === 0 || entrances.every(isServed) || nowMs >= giveUpAtMs);
  const unroutedAtMs = isHandedBack && ourSlices.length === 0 ? (memory.unroutedAtMs ?? nowMs) : undefined;
  const endMs = (unroutedAtMs ?? Infinity) + LINGER_MS;
  return { isHandedBack, giveUpAtMs, endMs, memory: { leftAtMs, unroutedAtMs } };
}

/** The way that requests take, and what that allows for the last pod. */
function pathOf(facts: Facts, scaling: ScaleFacts, isHandedBack: boolean) {
  const { workload, assessment, memory, nowMs } = facts;
  const { replicas, policy, constraints, isAsleep } = scaling;
  const isStopped = replicas === 0 && !isAsleep && policy?.pausedReplicas === undefined;
  const mayProxy =
    assessment.routingControl !== 'NEVER_PROXY' && !isShadowed(scaling) && !hasKind(constraints, 'FLOOR') && !isStopped;
  const isHeadingDown = replicas > 0 && isHeadingForZero(scaling);
  const stoppingEndMs = (memory.sleptAtMs ?? -Infinity) + STOPPING_MS;
  const { writes, whyNotCovered } = planRouting({
    workloadName: workload.metadata.name,
    entrances: isHandedBack ? [] : facts.entrances,
    ourSlices: facts.ourSlices,
    activators: facts.activators,
    activatorPorts: facts.ports,
    mayProxy,
    isAroundZero: replicas === 0 || isHeadingDown || nowMs < stoppingEndMs,
    routing: facts.delivery?.decision.routing,
  });

  const coveredSinceMs = isHeadingDown && mayProxy && !whyNotCovered ? (memory.coveredSinceMs ?? nowMs) : undefined;
  const graceEndMs = (coveredSinceMs ?? Infinity) + (policy?.scaleToZeroGracePeriodMs ?? 0);
  return {
    writes,
    mayProxy,
    whyLastPodStays: isHeadingDown ? whyNotCovered : undefined,
    lastPodMayGoAtMs: assessment.isQueueWorker ? -Infinity : graceEndMs,
    againAtMs: isHeadingDown ? nowMs + POLL_MS : stoppingEndMs,
    memory: { coveredSinceMs },
  };
}

function stepOf(scaling: ScaleFacts, timing: TimingFacts): { scale?: Plan['scale']; againAtMs: number } {
  const wish = wishOf(scaling);
  if (!wish) return { againAtMs: Infinity };
  const when = whenToWrite(wish, timing);
  const pollAtMs = timing.nowMs + POLL_MS;
  if ('waitUntilMs' in when) return { againAtMs: Math.min(when.waitUntilMs, pollAtMs) };
  return {
    scale: { replicas: when.write, event: scaleEvent(scaling.replicas, when.write, wish) },
    againAtMs: pollAtMs,
  };
}

/** Everything that should be true of one workload now. It reads no clock and writes nothing. */
export function planWorkload(facts: Facts): Plan {
  const { workload, memory, nowMs } = facts;
  const scaling = scaleFactsOf(facts);
  const { replicas } = scaling;
  const foreignWrites = foreignWritesOf(facts, scaling);
  const handover = handoverOf(facts);
  const recount = recountOf(facts);
  const departure = departureOf(facts, scaling);
  const path = pathOf(facts, scaling, departure.isHandedBack);
  const { scale, againAtMs } = stepOf(scaling, {
    replicas,
    nowMs,
    noWriteUntilMs: foreignWrites ? restoreAtMs(foreignWrites) : -Infinity,
    noRemovalUntilMs: facts.isViewCurrent ? Math.max(handover.endMs, recount.endMs) : Infinity,
    lastPodMayGoAtMs: path.lastPodMayGoAtMs,
  });

  const notices = [
    ...podsRefused(workload),
    ...(foreignWrites ? [foreignWriterNotice(foreignWrites)] : []),
    ...foreignEndpoints(facts.entrances),
    ...handover.notices,
    ...recount.notices,
  ];
  const record = recordOf(facts, [...scaling.constraints, ...notices], path.mayProxy);
  const troubles = troublesOf({ ...record, decision: facts.delivery?.decision, whyLastPodStays: path.whyLastPodStays });
  const forgetAtMs = (foreignWrites?.lastAtMs ?? Infinity) + FORGET_AFTER_MS;
  const deadlinesMs = [
    againAtMs,
    path.againAtMs,
    handover.endMs,
    recount.endMs,
    departure.giveUpAtMs,
    departure.endMs,
    forgetAtMs,
  ];

  return {
    state: {
      id: idOf(workload),
      uid: record.uid,
      ports: facts.ports,
      sleptAtGeneration: sleptAtGeneration(facts, scaling, scale?.replicas === 0),
      shadowed: handover.isShadowed || undefined,
    },
    record,
    slices: path.writes,
    scale,
    troubles: scaling.isLeaving ? [] : troubles,
    memory: {
      ...memory,
      ...handover.memory,
      ...recount.memory,
      ...departure.memory,
      ...path.memory,
      replicas,
      replicasInDoubt: replicas === memory.replicas ? memory.replicasInDoubt : undefined,
      foreignWrites,
    },
    isFinished: nowMs >= departure.endMs,
    againAtMs: Math.min(...deadlinesMs.filter((timeMs) => timeMs > nowMs)),
  };
}
