import { withoutSignature } from '@tidegate/bus/signature';
import type { Stat } from '@tidegate/core';
import { decodeReport, type Glance, type Report, type RevisionName, revisionId } from '@tidegate/protocol';
import type { Log } from '@tidegate/runtime';
import type { Decider } from './decider.ts';
import { mayBeSurge, ReportQueue } from './report-queue.ts';
import { SignatureCheck, type SignatureSettings } from './signature-check.ts';
import type { DropReason, Tally } from './tally.ts';

const MOST_REPORT_BYTES = 8192;
const MOST_EARLY_REPORTS = 4096;
const EARLY_REPORTS_MS = 3000;

export interface IntakeContext {
  tally: Tally;
  log: Log;
  /** Without them, signatures are not looked at. */
  signatures?: SignatureSettings;
}

/** Checks and counts one revision's reports, and gives them to its decider. */
export class Intake {
  /** Reports have been accepted since this was last cleared. */
  hasNews = false;
  readonly #queue = new ReportQueue();
  /** What arrives while another shard still holds the revision, so that a handover loses no report. */
  #early: { stat: Stat; atMs: number }[] = [];
  readonly #revision: RevisionName;
  readonly #signatures: SignatureCheck | undefined;
  readonly #tally: Tally;
  readonly #log: Log;

  constructor(revision: RevisionName, { tally, log, signatures }: IntakeContext) {
    this.#revision = revision;
    this.#signatures = signatures && new SignatureCheck(signatures, revision.namespace);
    this.#tally = tally;
    this.#log = log;
  }

  /** Gives the report in a message, unless its signature rules it out. Nothing that is ruled out is ever queued. */
  admit(message: Uint8Array, atMs: number): Uint8Array | false {
    if (message.length > MOST_REPORT_BYTES) return this.#drop('too-large');
    const report = withoutSignature(message);
    const check = this.#signatures;
    if (!check) return report;
    const verdict = check.judge(message);
    if (verdict === 'signed') return report;
    if (verdict === 'forged') return this.#drop(verdict);
    const stat = this.#decode(report);
    if (typeof stat === 'string') return this.#drop(stat);
    check.noteOutdated(stat.podName, atMs);
    return verdict === 'unsigned' && check.isRequired ? this.#drop(verdict) : report;
  }

  countOutdatedSenders(nowMs: number): number {
    return this.#signatures?.countOutdated(nowMs) ?? 0;
  }

  /** Puts a report off until `catchUp`. Gives false for one that must be read now. */
  defer(report: Uint8Array, atMs: number): boolean {
    return !mayBeSurge(report) && this.#queue.add(report, atMs);
  }

  /** At the reports that have been put off since the last call. */
  glance(): (Glance | undefined)[] {
    return this.#queue.glance();
  }

  catchUp(decider: Decider | undefined): void {
    this.#queue.drain((report, atMs) => this.read(report, atMs, decider, false));
  }

  /** Gives true where the report is worth a decision at once. */
  read(report: Uint8Array, atMs: number, decider: Decider | undefined, isEarly: boolean): boolean {
    const stat = this.#decode(report);
    if (typeof stat === 'string') return this.#drop(stat);
    if (isEarly) this.#keepEarly(stat, atMs);
    const receipt = decider?.observe(stat, atMs) ?? 'accepted';
    if (receipt !== 'accepted' && receipt !== 'urgent') return this.#drop(receipt);
    this.#tally.reports++;
    this.hasNews = true;
    return receipt === 'urgent';
  }

  /** Gives the early reports from `sinceMs` on to a decider that lacks them, and forgets them all. */
  replayEarly(decider: Decider, sinceMs: number): void {
    for (const { stat, atMs } of this.#early) if (atMs >= sinceMs) decider.observe(stat, atMs);
    this.#early = [];
  }

  #decode(bytes: Uint8Array): Stat | DropReason {
    let report: Report;
    try {
      report = decodeReport(bytes);
    } catch {
      return 'undecodable';
    }
    const { namespace, name } = this.#revision;
    return report.name === name && report.namespace === namespace ? report.stat : 'wrong-subject';
  }

  /** One line for each cause, since a broken sender repeats itself every second. */
  #drop(reason: DropReason): false {
    const isFirst = this.#tally.dropped[reason]++ === 0;
    if (isFirst && reason !== 'duplicate')
      this.#log.warn({ revision: revisionId(this.#revision), reason }, 'dropped a report');
    return false;
  }

  #keepEarly(stat: Stat, atMs: number): void {
    const early = this.#early;
    while (early.length >= MOST_EARLY_REPORTS || (early[0] && early[0].atMs < atMs - EARLY_REPORTS_MS)) early.shift();
    early.push({ stat, atMs });
  }
}
