import type { RegistryWriter } from '@tidegate/bus';
import type { DecisionRecord, RevisionName } from '@tidegate/protocol';

/** A decision as it reached the actuator. */
export interface Delivery {
  decision: DecisionRecord;
  /** Whether it is recent enough to remove pods. Freshness lapses, so ask at the moment of acting. */
  isFresh(): boolean;
}

/** What the actuator lends to its backend. */
export interface BackendContext {
  /** For the record of each revision that the backend answers for. The actuator closes it. */
  registry: RegistryWriter;
  /** Counts a change of scale that took effect. */
  scaled(revision: RevisionName, from: number, to: number): void;
}

/**
 * Something that has pods: a Kubernetes cluster, or this machine.
 *
 * A backend keeps each revision's latest delivery, and asks `actionFor` what to do whenever that or the
 * workload changes. It has to work while NATS is away, when no decisions come and records wait to be written.
 */
export interface Backend {
  /** Called once, before any decision. Resolves when the backend knows its workloads. */
  start(context: BackendContext): Promise<void>;
  /** Every revision's decisions, in order, those of other backends included. It must return at once. */
  deliver(delivery: Delivery): void;
  /** No decision follows. Called also where `start` failed. */
  close(): Promise<void>;
}
