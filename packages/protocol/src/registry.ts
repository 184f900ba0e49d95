import {
  type Annotations,
  type Constraint,
  type Fleet,
  type Policy,
  parsePolicy,
  type RoutingControl,
} from '@tidegate/core';
import { checkFormatVersion, decodeAs, enumName } from './decoding.ts';
import { tidegate } from './generated/registry.js';
import type { RevisionName } from './revision-name.ts';

const FORMAT_VERSION = 1;
const MANAGERS = ['NONE', 'PROCESS', 'KUBERNETES'] as const;
const ROUTING_CONTROLS = ['FULL', 'AROUND_ZERO', 'ALWAYS_PROXY', 'NEVER_PROXY'] as const;
const CONSTRAINT_KINDS = ['HOLD', 'FLOOR', 'SHADOW', 'NOTICE'] as const;

export interface PodRecord {
  name: string;
  ready: boolean;
  host: string;
  /** The sidecar's port for each route, by the route's name. */
  ports: Record<string, number>;
  problem: string;
  /** It runs on top of `replicas`, as a blue-green's preview does, and is no part of the capacity that they give. */
  extra?: boolean;
}

export interface Route {
  name: string;
  activatorPort: number;
}

/** A revision's entry in the registry. `registry.proto` gives the meaning of each field. */
export interface RevisionRecord extends RevisionName {
  uid: string;
  manager: (typeof MANAGERS)[number];
  annotations: Annotations;
  defaults: Annotations;
  replicas: number;
  pods: PodRecord[];
  routes: Route[];
  routingControl: RoutingControl;
  constraints: Constraint[];
  hasRun: boolean;
  sidecarShare?: number;
}

/** A record of an unmanaged revision with no pods, but for the fields given. */
export function revisionRecord(fields: RevisionName & Partial<RevisionRecord>): RevisionRecord {
  const empty = { annotations: {}, defaults: {}, pods: [], routes: [], constraints: [] };
  return { uid: '', manager: 'NONE', replicas: 0, routingControl: 'FULL', hasRun: false, ...empty, ...fields };
}

/** @throws PolicyError */
export const policyOf = ({ annotations, defaults }: RevisionRecord): Policy => parsePolicy(annotations, { defaults });

export function fleetOf({ replicas, pods, routingControl, constraints, hasRun }: RevisionRecord): Fleet {
  const readyPods = pods.filter(({ ready }) => ready).map(({ name }) => name);
  const troubledPods = pods.filter(({ problem }) => problem).map(({ name, problem }) => ({ name, problem }));
  return {
    replicas,
    readyReplicas: pods.filter(({ ready, extra }) => ready && !extra).length,
    readyPods,
    troubledPods,
    routingControl,
    constraints,
    hasRun,
  };
}

export function encodeRevision(record: RevisionRecord): Uint8Array {
  return tidegate.v1.Revision.encode({
    ...record,
    formatVersion: FORMAT_VERSION,
    manager: MANAGERS.indexOf(record.manager),
    routingControl: ROUTING_CONTROLS.indexOf(record.routingControl),
    constraints: record.constraints.map((each) => ({ ...each, kind: CONSTRAINT_KINDS.indexOf(each.kind) })),
  }).finish();
}

/** @throws DecodeError */
export function decodeRevision(bytes: Uint8Array): RevisionRecord {
  const wire = decodeAs('Revision', tidegate.v1.Revision, bytes);
  checkFormatVersion('Revision', wire.formatVersion, FORMAT_VERSION);
  return {
    namespace: wire.namespace,
    name: wire.name,
    uid: wire.uid,
    manager: enumName('manager', MANAGERS, wire.manager),
    annotations: { ...wire.annotations },
    defaults: { ...wire.defaults },
    replicas: wire.replicas,
    pods: (wire.pods as tidegate.v1.Pod[]).map(({ name, ready, host, ports, problem, extra }) => ({
      name,
      ready,
      host,
      ports: { ...ports },
      problem,
      ...(extra && { extra }),
    })),
    routes: (wire.routes as tidegate.v1.Route[]).map(({ name, activatorPort }) => ({ name, activatorPort })),
    routingControl: enumName('routing control', ROUTING_CONTROLS, wire.routingControl),
    constraints: (wire.constraints as tidegate.v1.Constraint[]).map(({ kind, code, message }) => ({
      kind: enumName('constraint kind', CONSTRAINT_KINDS, kind),
      code,
      message,
    })),
    hasRun: wire.hasRun,
    ...(typeof wire.sidecarShare === 'number' && { sidecarShare: wire.sidecarShare }),
  };
}
