import { createHash } from 'node:crypto';
import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { type RevisionName, revisionId } from '@tidegate/protocol';

const FILING_INTERVAL_MS = { least: 60 * MINUTE_MS, most: 120 * MINUTE_MS };

/**
 * How old an open page gets before it is filed. It differs between revisions, so that those made together are not
 * filed together, but not between shards, so that a new owner finds nothing overdue.
 */
export function filingIntervalMsOf(revision: RevisionName): number {
  const { least, most } = FILING_INTERVAL_MS;
  const share = createHash('sha256').update(revisionId(revision)).digest().readUInt32BE() / 2 ** 32;
  return least + (most - least) * share;
}

/**
 * The least time between a shard's filings. After an outage all are overdue, and filing them flat out would take a
 * third of a core from the decisions. This pace clears them in half an hour at most.
 */
export const filingGapMs = (revisions: number): number => Math.min(SECOND_MS, FILING_INTERVAL_MS.least / 2 / revisions);
