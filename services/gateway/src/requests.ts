// Checks what callers ask for, the same way for both protocols.

import { InputError, quote, readValue } from '@tidegate/base';
import type { FollowStart } from '@tidegate/bus';
import { readWatchRange, sequenceNumber } from '@tidegate/client/start-values';
import { isNamespace, isRevisionName, type RevisionFilter, type RevisionName } from '@tidegate/protocol';

export interface WatchRequest {
  filter: RevisionFilter;
  start: FollowStart;
  untilMs?: number;
}

export function readNamespace(namespace: string | undefined): string | undefined {
  if (namespace && !isNamespace(namespace)) throw new InputError(`${quote(namespace)} is not a valid namespace`);
  return namespace || undefined;
}

export function readRevision({ namespace = '', name = '' }: RevisionFilter): RevisionName {
  if (!readNamespace(namespace)) throw new InputError('a name needs a namespace');
  if (!isRevisionName({ namespace, name })) throw new InputError(`${quote(name)} is not a valid name for a revision`);
  return { namespace, name };
}

export const readFilter = (fields: RevisionFilter): RevisionFilter =>
  fields.name ? readRevision(fields) : { namespace: readNamespace(fields.namespace) };

export interface WatchFields extends RevisionFilter {
  afterSequence?: string;
  since?: string;
  until?: string;
}

function startOf(afterSequence: string | undefined, sinceMs: number | undefined): FollowStart {
  if (sinceMs !== undefined) return { from: 'time', timeMs: sinceMs };
  if (!afterSequence) return { from: 'current' };
  return { from: 'sequence', afterSequence: readValue(sequenceNumber, afterSequence, 'the sequence to resume after') };
}

export function readWatch(fields: WatchFields): WatchRequest {
  const { afterSequence, since, until } = fields;
  if (afterSequence && since) throw new InputError('give since or afterSequence, not both');
  const { sinceMs, untilMs } = readWatchRange({ since, until, isResumed: !!afterSequence }, Date.now());
  return { filter: readFilter(fields), start: startOf(afterSequence, sinceMs), untilMs };
}

export const matches = (filter: RevisionFilter, { namespace, name }: RevisionName): boolean =>
  (filter.namespace ?? namespace) === namespace && (filter.name ?? name) === name;
