// What the watcher reads for a revision, and how each reading becomes a report.
import type { Stat } from '@tidegate/core';
import { type Policy, queriesOf, queuesOf, withLabel } from '@tidegate/core/policy';
import type { AllowedServers } from './allowed-servers.ts';
import type { Reading } from './source.ts';
import { statOf } from './stat-of.ts';

/** One queue or query. */
export interface Subject {
  kind: 'queue' | 'query';
  /** As a decision's claims have it. */
  name: string;
  /** The same for as long as the same thing is to be read. */
  identity: string;
  intervalMs: number;
  /** The fields that each of its reports has. */
  heading: Partial<Stat>;
  read(): Promise<Partial<Stat>>;
  failure(cause: string): Partial<Stat>;
}

function queue(label: string, queueUri: string, servers: AllowedServers, intervalMs: number): Subject {
  let read: (() => Promise<Reading>) | undefined;
  let previous: { reading: Reading; atMs: number } | undefined;
  return {
    kind: 'queue',
    name: withLabel('queue', label),
    identity: JSON.stringify(['queue', label, queueUri]),
    intervalMs,
    heading: { source: 'QUEUE', label, periodMs: intervalMs },
    async read() {
      const before = previous;
      previous = undefined;
      read ??= await servers.queueReader(queueUri);
      previous = { reading: await read(), atMs: performance.now() };
      const periodMs = before ? Math.max(1, Math.round(previous.atMs - before.atMs)) : intervalMs;
      return statOf(previous.reading, before?.reading, periodMs);
    },
    failure: (queueError) => ({ queueError }),
  };
}

function query(label: string, policy: Policy, servers: AllowedServers, intervalMs: number): Subject {
  const [queryServer, text] = [policy.queryServer as string, policy.query as string];
  let read: (() => Promise<number>) | undefined;
  return {
    kind: 'query',
    name: withLabel('query', label),
    identity: JSON.stringify(['query', label, queryServer, text]),
    intervalMs,
    heading: { source: 'QUERY', label, periodMs: intervalMs },
    async read() {
      read ??= await servers.queryReader(queryServer, text);
      return { value: await read(), valueKnown: true };
    },
    failure: (valueError) => ({ valueError }),
  };
}

export function subjectsOf(policy: Policy, servers: AllowedServers, intervalsMs: Record<Subject['kind'], number>) {
  return [
    ...queuesOf(policy).map((view) => queue(view.label, view.policy.queueUri as string, servers, intervalsMs.queue)),
    ...queriesOf(policy).map((view) => query(view.label, view.policy, servers, intervalsMs.query)),
  ];
}
