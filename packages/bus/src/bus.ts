import type { DecisionRecord, RevisionName, ShardOverview } from '@tidegate/protocol';
import { Link, type LinkOptions } from './connection/link.ts';
import type { NatsSettings } from './connection/settings.ts';
import { type Decisions, decisionsOn } from './decisions/decisions.ts';
import { HistoryPages } from './history/pages.ts';
import { type Registry, registryOn } from './registry/registry.ts';
import { type Reporter, reporterOn } from './reports/reporter.ts';
import { type Orders, ordersOn } from './runs/orders.ts';
import { explain, shardOverview, storageProblem } from './shards/questions.ts';
import { type TapEvent, tap } from './shards/tap.ts';

export interface Bus extends Reporter {
  readonly registry: Registry;
  readonly decisions: Decisions;
  readonly history: HistoryPages;
  readonly orders: Orders;
  shards(): Promise<ShardOverview>;
  /** Why some shard cannot store decisions, with the fix. Asking needs no JetStream. */
  storageProblem(): Promise<string | undefined>;
  /** A decision made now by the owner, with fresh figures; it is not published, and its sequence is the latest one's. */
  explain(revision: RevisionName): Promise<DecisionRecord | undefined>;
  /** Where an event was lost on the way, a new `state` follows. */
  tap(revision: RevisionName, signal: AbortSignal): AsyncIterable<TapEvent>;
}

/**
 * Returns at once, and connects in the background.
 * @throws InputError where a file that the settings name cannot be read.
 */
export function connectBus(settings: NatsSettings, options: LinkOptions): Bus {
  const link = new Link(settings, options);
  return Object.assign(reporterOn(link), {
    registry: registryOn(link),
    decisions: decisionsOn(link),
    history: new HistoryPages(link),
    orders: ordersOn(link),
    shards: () => shardOverview(link),
    storageProblem: () => storageProblem(link),
    explain: (revision) => explain(link, revision),
    tap: (revision, signal) => tap(link, revision, signal),
  } satisfies Partial<Bus>);
}
