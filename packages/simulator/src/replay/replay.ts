import { InputError, SECOND_MS } from '@tidegate/base';
import type { TapEvent } from '@tidegate/bus';
import {
  type Annotations,
  createScaler,
  type Decision,
  type Policy,
  parsePolicy,
  type Reasoning,
  type Scaler,
} from '@tidegate/core';
import { withChanges } from '@tidegate/core/policy';
import { createTotalsScaler } from '@tidegate/core/totals-scaler';
import type { RevisionName } from '@tidegate/protocol';
import type { TotalsRow } from '../tables/totals.ts';

export interface Replayed extends RevisionName {
  /** The CSV's own second, or seconds since the recording began. */
  second: number;
  atMs: number;
  shard: string;
  verdict: Decision;
  explain(): Reasoning;
  /** What the live system decided. */
  recorded?: Decision;
}

/** Where a row has no pod counts, the fleet is taken to follow each decision at once. */
export function* replayTotals(rows: Iterable<TotalsRow>, policy: Policy): Generator<Replayed> {
  const scaler = createTotalsScaler(policy);
  let desiredReplicas = 0;
  for (const { second, load, replicas, ready } of rows) {
    const fleet = {
      replicas: replicas ?? ready ?? desiredReplicas,
      readyReplicas: ready ?? replicas ?? desiredReplicas,
    };
    if (load) scaler.record({ second, ...load }, fleet.readyReplicas);
    if (policy.algorithm === 'knative' && second % 2 !== 0) continue;
    const atMs = second * SECOND_MS;
    const verdict = scaler.decide(fleet, atMs);
    desiredReplicas = verdict.desiredReplicas;
    yield { namespace: 'default', name: 'replay', shard: 'replay', second, atMs, verdict, explain: scaler.explain };
  }
}

/** Makes the recorded calls again. Load and pods are as they were, whatever is decided now. */
export async function* replayRecording(
  events: AsyncIterable<{ revision: RevisionName; event: TapEvent; line: number }>,
  changes: Annotations,
): AsyncGenerator<Replayed> {
  const asRecorded = Object.keys(changes).length === 0;
  let scaler: Scaler | undefined;
  let startMs: number | undefined;
  let shard = '';
  for await (const { revision, event, line } of events) {
    startMs ??= event.atMs;
    if (event.kind === 'state') {
      const policy = parsePolicy(withChanges(event.annotations, changes), { defaults: event.defaults });
      // Under another policy, a later state would throw away what this replay has worked out.
      scaler = createScaler(policy, { snapshot: asRecorded || !scaler ? event.snapshot : scaler.snapshot() });
      shard = event.shard;
    } else if (!scaler) {
      throw new InputError(`line ${line}: a ${event.kind} comes before the scaler's state`);
    } else if (event.kind === 'report') {
      scaler.observe(event.stat, event.atMs);
    } else {
      const { atMs, fleet, verdict: recorded } = event;
      const second = Math.round(atMs - startMs) / SECOND_MS;
      const verdict = scaler.decide(fleet, atMs);
      yield { ...revision, shard, second, atMs, verdict, explain: scaler.explain.bind(scaler), recorded };
    }
  }
}
