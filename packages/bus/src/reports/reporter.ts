// The sidecar's whole use of NATS. It imports nothing of the registry or the decision stream.
import { encodeReport, statsSubject } from '@tidegate/protocol';
import { Link, type LinkOptions } from '../connection/link.ts';
import type { NatsSettings } from '../connection/settings.ts';
import type { Reporter } from '../types.ts';

export * from '../connection/settings.ts';
export type { Connection, Reporter } from '../types.ts';

/** Slower than a service's, because every pod sends them. */
const PING_INTERVAL_MS = 5000;

export function reporterOn(link: Link): Reporter {
  return {
    get connected() {
      return link.connected;
    },
    whenConnected: (timeoutMs) => link.whenConnected(timeoutMs),
    close: () => link.close(),
    report(revision, stat) {
      if (!link.connected) return false;
      link.session?.nats.publish(statsSubject(revision), encodeReport(revision, stat));
      return true;
    },
  };
}

/** @throws InputError where a file that the settings name cannot be read. */
export function connectReporter(settings: NatsSettings, options: LinkOptions): Reporter {
  return reporterOn(new Link(settings, { ...options, pingIntervalMs: PING_INTERVAL_MS }));
}
