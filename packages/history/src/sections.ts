// Packs rows and decisions into the sections of a page, and unpacks them.
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompressSync, constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import { messageOf } from '@tidegate/base';
import { DecodeError } from '@tidegate/protocol';
import {
  decodeKeptDecisions,
  decodePage,
  decodeRows,
  encodeKeptDecisions,
  encodeRows,
  type KeptDecision,
  type Row,
  type RowChoice,
  type Section,
} from '@tidegate/protocol/history';
import { thin, withoutWorking } from './kept-decisions.ts';
import { digitsOf } from './series.ts';

/** The cap on a day's decisions. Seven such days and their rows stay well within NATS's usual `max_payload` of 1 MB. */
export const MOST_DECISION_BYTES = 64 * 1024;
/** The share of the cap that thinning aims for, so that one round is enough and the next changes fit too. */
const THINNED_TO = 0.8;
/** Far more than any section that Tidegate writes, so that a damaged one cannot take all memory. */
const MOST_UNPACKED_BYTES = 64 * 2 ** 20;
const NOTHING = new Uint8Array();

/** On sentences it saves a fifth over DEFLATE, at a quality that is as quick. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 18 } };
const compress = promisify(brotliCompress);

// Copies, since zlib's result is a view of a buffer that is many times its size.
const packRows = (rows: readonly Row[]) => new Uint8Array(deflateRawSync(encodeRows(rows, digitsOf)));
/** On another thread, since a flapping revision has a megabyte of them. */
const packDecisions = async (kept: KeptDecision[]) => new Uint8Array(await compress(encodeKeptDecisions(kept), BROTLI));

function unpack(bytes: Uint8Array, expand: typeof inflateRawSync | typeof brotliDecompressSync): Uint8Array {
  try {
    return bytes.length === 0 ? NOTHING : expand(bytes, { maxOutputLength: MOST_UNPACKED_BYTES });
  } catch (cause) {
    throw new DecodeError(`not a valid HistoryPage message: ${messageOf(cause)}`, { cause });
  }
}

/** A page that was never stored has none. */
export const sectionsOf = (stored: { data: Uint8Array } | undefined): Section[] =>
  stored ? decodePage(stored.data) : [];

export const emptySection = (startMs = 0): Section => ({
  startMs,
  rows: NOTHING,
  decisions: NOTHING,
  hasPolicyChange: false,
  isPlain: false,
});

/** For the few rows and decisions of one save, which compression would cost more time than it spares room. */
export const plainSection = (rows: readonly Row[], decisions: readonly KeptDecision[]): Section => ({
  ...emptySection(),
  rows: encodeRows(rows, digitsOf),
  decisions: encodeKeptDecisions(decisions),
  isPlain: true,
});

export const rowsIn = ({ rows, isPlain }: Section, choice?: RowChoice): Row[] =>
  decodeRows(isPlain ? rows : unpack(rows, inflateRawSync), choice);

export const decisionsIn = ({ decisions, isPlain }: Section): KeptDecision[] =>
  decodeKeptDecisions(isPlain ? decisions : unpack(decisions, brotliDecompressSync));

export const withRows = (section: Section, rows: readonly Row[]): Section => ({
  ...section,
  rows: rows.length === 0 ? NOTHING : packRows(rows),
});

/** Past the cap, decisions lose their steps and hints, and after that the least telling ones go. */
export async function withDecisions(
  section: Section,
  all: KeptDecision[],
  mostBytes = MOST_DECISION_BYTES,
): Promise<Section> {
  let [kept, decisions] = [all, await packDecisions(all)];
  while (decisions.length > mostBytes && kept.length > 2) {
    kept = kept === all ? all.map(withoutWorking) : thin(kept, (THINNED_TO * mostBytes) / decisions.length);
    decisions = await packDecisions(kept);
  }
  return {
    ...section,
    decisions,
    hasPolicyChange: kept.some(({ changes }) => changes.includes('policy') || changes.includes('start')),
  };
}
