import { count, SECOND_MS } from '@tidegate/base';
import type { Constraint } from '@tidegate/core';
import type { RevisionRecord } from '@tidegate/protocol';
import { formatKind } from '@tidegate/workload-rules';
import { actionFor, afterWaits, type ScaleAction, type Situation, type Waits } from '../../action.ts';
import { podRecord } from '../cluster/pods.ts';
import { idOf, isOptedIn, replicasOf } from '../cluster/workload.ts';
import type { EventText } from '../events/recorder.ts';
import { type Trouble, troublesOf } from '../events/warnings.ts';
import type { SliceWrite } from '../routing/slices.ts';
import type { WorkloadState } from '../state/state.ts';
import { foreignEndpoints, podsRefused, sliceRefused } from './constraints.ts';
import { departureOf } from './departure.ts';
import type { Facts } from './facts.ts';
import { FORGET_AFTER_MS, foreignWriterNotice, restoreAtMs } from './foreign-writes.ts';
import type { LeaderMemory } from './memory.ts';
import { pathOf } from './path.ts';
import { meanSidecarShare } from './sidecar-share.ts';
import { situationOf, sleptAtGeneration } from './situation.ts';
import { foreignWritesOf, handoverOf, recountOf } from './waits.ts';

/** How often to look again while waiting for something that announces no change, such as a decision growing old. */
const POLL_MS = SECOND_MS;

export interface Plan {
  /** To be saved before the record is published or a pod removed. */
  state: WorkloadState;
  record: RevisionRecord;
  slices: SliceWrite[];
  scale: { replicas: number; event: EventText } | undefined;
  troubles: Trouble[];
  memory: LeaderMemory;
  /** It has been handed back, and nothing of ours should remain. */
  isFinished: boolean;
  /** When to plan again if nothing changes first. */
  againAtMs: number;
}

function recordOf(facts: Facts, constraints: Constraint[], mayProxy: boolean, hasRun = false): RevisionRecord {
  const { workload, assessment, pods, ports, defaults } = facts;
  const { namespace = '', name, uid = '' } = workload.metadata;
  const { annotations, routes, routingControl, sidecarRole } = assessment;
  const needsSidecar = sidecarRole !== undefined && isOptedIn(workload);
  return {
    namespace,
    name,
    uid,
    manager: 'KUBERNETES',
    annotations,
    defaults,
    replicas: replicasOf(workload),
    pods: pods.map((pod) => podRecord(pod, workload, routes, needsSidecar)),
    routes: Object.entries(ports).map(([name, activatorPort]) => ({ name, activatorPort })),
    routingControl: mayProxy ? routingControl : 'NEVER_PROXY',
    constraints,
    hasRun,
    sidecarShare: meanSidecarShare(facts),
  };
}

function explanationOf(wanted: ScaleAction, { delivery }: Situation): string {
  if (wanted.cause === 'cannot-sleep') return `It cannot stay at zero. ${wanted.obstacle}`;
  if (wanted.cause === 'paused-replicas') return `paused-replicas is ${wanted.replicas}.`;
  return delivery?.decision.explanation ?? '';
}

/** The write that the action needs now, if any, with the Event that tells of it. */
function stepOf(situation: Situation, waits: Waits, nowMs: number): { scale?: Plan['scale']; againAtMs: number } {
  const from = situation.replicas;
  const wanted = actionFor(situation);
  if (wanted.action !== 'scale') return { againAtMs: Infinity };
  const allowed = afterWaits(wanted, from, waits, nowMs);
  if (allowed.action === 'wait') return { againAtMs: Math.min(allowed.untilMs, nowMs + POLL_MS) };

  const { replicas } = allowed;
  const waiting =
    replicas === wanted.replicas
      ? ''
      : ' The last pod stays until the activators have been in the path for scale-to-zero-grace-period.';
  const message = `From ${from} to ${count(replicas, 'pod')}. ${explanationOf(wanted, situation)}${waiting}`;
  const event: EventText = { type: 'Normal', code: replicas > from ? 'scaled-up' : 'scaled-down', message };
  return { scale: { replicas, event }, againAtMs: nowMs + POLL_MS };
}

/** Everything that should be true of one workload now. It reads no clock and writes nothing. */
export function planWorkload(facts: Facts): Plan {
  const { workload, memory, nowMs } = facts;
  const situation = situationOf(facts);
  const { replicas } = situation;
  const foreignWrites = foreignWritesOf(facts, situation);
  const handover = handoverOf(facts);
  const recount = recountOf(facts);
  const departure = departureOf(facts, situation);
  const path = pathOf(facts, situation, departure.isHandedBack);
  const waits = {
    noWriteUntilMs: foreignWrites ? restoreAtMs(foreignWrites) : -Infinity,
    noRemovalUntilMs: facts.isViewCurrent ? Math.max(handover.endMs, recount.endMs) : Infinity,
    lastPodMayGoAtMs: path.lastPodMayGoAtMs,
  };
  const { scale, againAtMs } = stepOf(situation, waits, nowMs);

  const notices = [
    ...podsRefused(workload),
    ...(foreignWrites ? [foreignWriterNotice(foreignWrites)] : []),
    ...foreignEndpoints(facts.services),
    ...(memory.sliceRefusal === undefined ? [] : [sliceRefused(memory.sliceRefusal)]),
    ...handover.notices,
    ...recount.notices,
  ];
  const record = recordOf(facts, [...situation.constraints, ...notices], path.mayProxy, situation.hasRun);
  const troubles = troublesOf({ ...record, decision: facts.delivery?.decision, whyLastPodStays: path.whyLastPodStays });
  const forgetAtMs = (foreignWrites?.lastAtMs ?? Infinity) + FORGET_AFTER_MS;
  const deadlinesMs = [
    againAtMs,
    path.isHeadingDown ? nowMs + POLL_MS : path.stoppingEndMs,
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
      kind: workload.custom && formatKind(workload.custom.kind),
      ports: facts.ports,
      sleptAtGeneration: sleptAtGeneration(facts, situation, scale?.replicas === 0),
      shadowed: handover.isShadowed || undefined,
    },
    record,
    slices: path.writes,
    scale,
    troubles: situation.isLeaving ? [] : troubles,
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
