import { checkFormatVersion, decodeAs, toNumber } from './decoding.ts';
import { tidegate } from './generated/shard.js';
import type { ShardStatus } from './shard-overview.ts';

// `shard.proto` gives the meaning of each field.

const FORMAT_VERSION = 1;

export interface InferredFleet {
  replicas: number;
  registeredReplicas: number;
  pods: string[];
}

export interface Checkpoint {
  holder: string;
  uid: string;
  savedAtMs: number;
  snapshot: Uint8Array;
  decision: Uint8Array;
  decisionSequence: number;
  fleet?: InferredFleet;
}

export interface Heartbeat {
  id: string;
  instance: string;
  maxRevisions: number;
  standby: boolean;
  beat: number;
  hears: string[];
}

export interface ShardReport extends ShardStatus {
  partial: boolean;
  members: string[];
}

export function encodeCheckpoint(checkpoint: Checkpoint): Uint8Array {
  return tidegate.v1.Checkpoint.encode({ formatVersion: FORMAT_VERSION, ...checkpoint }).finish();
}

/** @throws DecodeError */
export function decodeCheckpoint(bytes: Uint8Array): Checkpoint {
  const wire = decodeAs('Checkpoint', tidegate.v1.Checkpoint, bytes);
  checkFormatVersion('Checkpoint', wire.formatVersion, FORMAT_VERSION);
  const fleet = wire.fleet as tidegate.v1.InferredFleet | null;
  return {
    holder: wire.holder,
    uid: wire.uid,
    savedAtMs: wire.savedAtMs,
    // Copies, so that keeping one does not keep the whole network buffer that it arrived in.
    snapshot: new Uint8Array(wire.snapshot),
    decision: new Uint8Array(wire.decision),
    decisionSequence: toNumber(wire.decisionSequence),
    fleet: fleet
      ? { replicas: fleet.replicas, registeredReplicas: fleet.registeredReplicas, pods: [...fleet.pods] }
      : undefined,
  };
}

export const encodeHeartbeat = (heartbeat: Heartbeat): Uint8Array => tidegate.v1.Heartbeat.encode(heartbeat).finish();

/** @throws DecodeError */
export function decodeHeartbeat(bytes: Uint8Array): Heartbeat {
  const { id, instance, maxRevisions, standby, beat, hears } = decodeAs('Heartbeat', tidegate.v1.Heartbeat, bytes);
  return { id, instance, maxRevisions, standby, beat, hears: [...hears] };
}

export const encodeShardReport = (report: ShardReport): Uint8Array => tidegate.v1.ShardReport.encode(report).finish();

/** @throws DecodeError */
export function decodeShardReport(bytes: Uint8Array): ShardReport {
  const wire = decodeAs('ShardReport', tidegate.v1.ShardReport, bytes);
  const { id, maxRevisions, reportsPerSecond, uptimeSeconds, partial } = wire;
  const [revisions, members] = [[...wire.revisions], [...wire.members]];
  const { storageProblem, historyProblem } = wire;
  const problems = { ...(storageProblem && { storageProblem }), ...(historyProblem && { historyProblem }) };
  const outdated = Object.keys(wire.outdatedSenders).length > 0 ? { outdatedSenders: wire.outdatedSenders } : {};
  return { id, revisions, maxRevisions, reportsPerSecond, uptimeSeconds, partial, members, ...problems, ...outdated };
}
