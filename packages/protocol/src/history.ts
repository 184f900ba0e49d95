// The messages of `history.proto`, which gives the meaning of each field. Compression is left to the caller.
import { SECOND_MS } from '@tidegate/base';
import { type DecisionRecord, decodeDecision, encodeDecision } from './decision.ts';
import { checkFormatVersion, decodeAs } from './decoding.ts';
import { tidegate } from './generated/history.js';
import type { ShownSetting } from './settings.ts';

export { addToLevel, decodeRows, encodeRows, type Level, type Row, type RowChoice } from './row-table.ts';

const FORMAT_VERSION = 1;

export interface Section {
  startMs: number;
  rows: Uint8Array;
  decisions: Uint8Array;
  hasPolicyChange: boolean;
  isPlain: boolean;
}

export type ChangeKind = 'start' | 'scale' | 'policy' | 'conditions';

export interface PolicyChange {
  key: string;
  from?: string;
  to?: string;
}

export interface KeptDecision {
  decision: DecisionRecord;
  changes: ChangeKind[];
  settings: ShownSetting[];
  policyChanges: PolicyChange[];
  omittedAfter: number;
}

export function encodePage(page: readonly Section[]): Uint8Array {
  const sections = page.map(({ startMs, ...section }) => ({ start: startMs / SECOND_MS, ...section }));
  return tidegate.v1.HistoryPage.encode({ formatVersion: FORMAT_VERSION, sections }).finish();
}

/** @throws DecodeError */
export function decodePage(bytes: Uint8Array): Section[] {
  const wire = decodeAs('HistoryPage', tidegate.v1.HistoryPage, bytes);
  checkFormatVersion('HistoryPage', wire.formatVersion, FORMAT_VERSION);
  return (wire.sections as tidegate.v1.HistoryPage.Section[]).map(
    ({ start, rows, decisions, hasPolicyChange, isPlain }) => ({
      startMs: start * SECOND_MS,
      rows,
      decisions,
      hasPolicyChange,
      isPlain,
    }),
  );
}

export function encodeKeptDecisions(kept: readonly KeptDecision[]): Uint8Array {
  const entries = kept.map((entry) => ({ ...entry, decision: encodeDecision(entry.decision) }));
  return tidegate.v1.KeptDecisions.encode({ entries }).finish();
}

function policyChangeOf({ key, from, to }: tidegate.v1.KeptDecisions.PolicyChange): PolicyChange {
  return { key, ...(typeof from === 'string' && { from }), ...(typeof to === 'string' && { to }) };
}

/** @throws DecodeError */
export function decodeKeptDecisions(bytes: Uint8Array): KeptDecision[] {
  const { entries } = decodeAs('KeptDecisions', tidegate.v1.KeptDecisions, bytes);
  return (entries as tidegate.v1.KeptDecisions.Entry[]).map((entry) => ({
    decision: decodeDecision(entry.decision),
    changes: entry.changes as ChangeKind[],
    settings: (entry.settings as ShownSetting[]).map(({ key, value, origin }) => ({ key, value, origin })),
    policyChanges: (entry.policyChanges as tidegate.v1.KeptDecisions.PolicyChange[]).map(policyChangeOf),
    omittedAfter: entry.omittedAfter,
  }));
}
