import { Link, type LinkOptions } from './connection/link.ts';
import type { NatsSettings } from './connection/settings.ts';
import { decisionsOn } from './decisions/decisions.ts';
import { registryOn } from './registry/registry.ts';
import { reporterOn } from './reports/reporter.ts';
import { explain, shardOverview } from './shards/questions.ts';
import { tap } from './shards/tap.ts';
import type { Bus } from './types.ts';

const PING_INTERVAL_MS = 2000;

export const serviceLink = (settings: NatsSettings, options: LinkOptions): Link =>
  new Link(settings, { ...options, pingIntervalMs: PING_INTERVAL_MS });

/**
 * Returns at once, and connects in the background.
 * @throws InputError where a file that the settings name cannot be read.
 */
export function connectBus(settings: NatsSettings, options: LinkOptions): Bus {
  const link = serviceLink(settings, options);
  return Object.assign(reporterOn(link), {
    registry: registryOn(link),
    decisions: decisionsOn(link),
    shards: () => shardOverview(link),
    explain: (revision) => explain(link, revision),
    tap: (revision, signal) => tap(link, revision, signal),
  } satisfies Partial<Bus>);
}
