// The sidecar's whole use of NATS. It imports nothing of the registry or the decision stream.
import type { Stat } from '@tidegate/core';
import { encodeReport, type RevisionName, statsSubject } from '@tidegate/protocol';
import { type Connection, Link, type LinkOptions } from '../connection/link.ts';
import type { NatsSettings } from '../connection/settings.ts';
import { reportKeyOf, signReport } from './signature.ts';

export * from '../connection/settings.ts';

/** Slower than a service's, because every pod sends them. */
const PING_INTERVAL_MS = 5000;

/** All that a sidecar needs, and all that its credential allows. */
export interface Reporter extends Connection {
  /** While NATS is away the report is dropped and this gives false: a stale report is worse than none. */
  report(revision: RevisionName, stat: Partial<Stat>): boolean;
}

export function reporterOn(link: Link): Reporter {
  const { reportKey, reportSecret } = link.settings;
  return {
    get connected() {
      return link.connected;
    },
    whenConnected: (timeoutMs) => link.whenConnected(timeoutMs),
    close: () => link.close(),
    report(revision, stat) {
      const key = reportSecret ? reportKeyOf(reportSecret, revision.namespace) : reportKey;
      const report = encodeReport(revision, stat);
      link.session?.nats.publish(statsSubject(revision), key ? signReport(report, key) : report);
      return link.connected;
    },
  };
}

/** @throws InputError where a file that the settings name cannot be read. */
export function connectReporter(settings: NatsSettings, options: LinkOptions): Reporter {
  return reporterOn(new Link(settings, options, PING_INTERVAL_MS));
}
