import { messageOf } from '@tidegate/base';
import type { Reporter } from '@tidegate/bus';
import { activatorProofOf, reportKeyOf } from '@tidegate/bus/signature';
import { parsePolicy } from '@tidegate/core';
import { policyOf, type RevisionName, type RevisionRecord, revisionId } from '@tidegate/protocol';
import { accessLog, MemoryAccount, type MemoryBudget, whenDrained } from '@tidegate/proxy';
import type { Log } from '@tidegate/runtime';
import { RevisionGate } from './revision-gate.ts';

export interface RevisionsOptions {
  reporter: Pick<Reporter, 'report'>;
  activatorId: string;
  budget: MemoryBudget;
  /** False where it serves only one revision. */
  isShared: boolean;
  reportSecret: string | undefined;
  log: Log;
}

/** The gate of each revision that this activator serves. */
export class Revisions {
  readonly #byId = new Map<string, { revision: RevisionName; gate: RevisionGate }>();
  /** Of deleted revisions whose last requests are still running. */
  readonly #leaving = new Set<RevisionGate>();
  readonly #options: RevisionsOptions;

  constructor(options: RevisionsOptions) {
    this.#options = options;
  }

  get entries(): { revision: RevisionName; gate: RevisionGate }[] {
    return [...this.#byId.values()];
  }

  get gates(): RevisionGate[] {
    return [...this.entries.map(({ gate }) => gate), ...this.#leaving];
  }

  gateOf({ namespace, name }: RevisionName): RevisionGate {
    const revision = { namespace, name };
    const known = this.#byId.get(revisionId(revision));
    if (known) return known.gate;
    const { reporter, activatorId, budget, isShared, reportSecret, log } = this.#options;
    const gate = new RevisionGate(parsePolicy(), {
      podName: activatorId,
      send: (stat) => reporter.report(revision, stat),
      memory: new MemoryAccount(budget, { isShared }),
      proof: reportSecret && activatorProofOf(reportKeyOf(reportSecret, namespace)),
      logAccess: accessLog(log.child({ revision: revisionId(revision) })),
    });
    this.#byId.set(revisionId(revision), { revision, gate });
    return gate;
  }

  update(record: RevisionRecord): RevisionGate {
    const gate = this.gateOf(record);
    try {
      gate.settings = policyOf(record);
    } catch (error) {
      this.#options.log.warn(
        { revision: revisionId(record), error: messageOf(error) },
        'keeping the last valid policy',
      );
    }
    gate.setPods(record.pods);
    return gate;
  }

  /** Its pods may well outlive the record, so they are given what is already here. With none, waiting is in vain. */
  async remove(revision: RevisionName): Promise<void> {
    const gate = this.#byId.get(revisionId(revision))?.gate;
    if (!gate) return;
    this.#byId.delete(revisionId(revision));
    this.#leaving.add(gate);
    if (gate.hasPods) await whenDrained(() => [gate], { quietPeriodMs: 0, timeoutMs: gate.settings.drainTimeoutMs });
    gate.close();
    this.#leaving.delete(gate);
  }
}
