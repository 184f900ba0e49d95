import { messageOf } from '@tidegate/base';
import type { Reporter } from '@tidegate/bus';
import { parsePolicy } from '@tidegate/core';
import { policyOf, type RevisionName, type RevisionRecord, revisionId } from '@tidegate/protocol';
import { whenDrained } from '@tidegate/proxy';
import type { Log } from '@tidegate/runtime';
import { RevisionGate } from './revision-gate.ts';

/** The gate of each revision that this activator serves. */
export class Revisions {
  readonly #byId = new Map<string, { revision: RevisionName; gate: RevisionGate }>();
  /** Of deleted revisions whose last requests are still running. */
  readonly #leaving = new Set<RevisionGate>();
  readonly #reporter: Pick<Reporter, 'report'>;
  readonly #activatorId: string;
  readonly #log: Log;

  constructor(reporter: Pick<Reporter, 'report'>, activatorId: string, log: Log) {
    this.#reporter = reporter;
    this.#activatorId = activatorId;
    this.#log = log;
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
    const send = this.#reporter.report.bind(this.#reporter, revision);
    const gate = new RevisionGate(parsePolicy(), { podName: this.#activatorId, send });
    this.#byId.set(revisionId(revision), { revision, gate });
    return gate;
  }

  update(record: RevisionRecord): RevisionGate {
    const gate = this.gateOf(record);
    try {
      gate.settings = policyOf(record);
    } catch (error) {
      this.#log.warn({ revision: revisionId(record), error: messageOf(error) }, 'keeping the last valid policy');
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
