import { MINUTE_MS, messageOf, SECOND_MS } from '@tidegate/base';
import { createClient, type Decision, GatewayError, type ShardOverview, type WatchEvent } from '@tidegate/client';
import { revisionId } from '@tidegate/protocol';
import { GatewayClock } from './clock.ts';
import { poll } from './polling.ts';
import { SavingsCache } from './savings-cache.ts';

/** The gateway speaks every 5 s, so this is two missed heartbeats. */
const SILENCE_LIMIT_MS = 12_000;
const SHARDS_INTERVAL_MS = 3000;
const RETRY_INTERVAL_MS = 2000;
/** After a longer break, the present state is less to read than all that was decided in between. */
const LONGEST_RESUMED_BREAK_MS = MINUTE_MS;

export type Connection =
  { state: 'connecting' | 'live' } | { state: 'lost' | 'locked' | 'refused'; message: string; sinceMs: number };

export interface Row {
  id: string;
  /** Empty if no shard owns it; undefined until that is known. */
  shard: string | undefined;
  decision: Decision | undefined;
}

function failureOf(error: unknown): 'lost' | 'locked' | 'refused' {
  const code = error instanceof GatewayError ? error.code : undefined;
  return code === 'unauthenticated' ? 'locked' : code === 'forbidden' ? 'refused' : 'lost';
}

/** A live copy of every revision's latest decision, and of who owns what. It outlasts the connection. */
export class System {
  readonly clock = new GatewayClock();
  readonly client: ReturnType<typeof createClient>;
  readonly savings: SavingsCache;
  readonly decisionListeners = new Set<(decision: Decision) => void>();
  connection: Connection = { state: 'connecting' };
  overview: ShardOverview | undefined;
  /** Why `overview` is missing or out of date. */
  overviewProblem: string | undefined;
  /** The first full state has arrived. */
  loaded = false;
  /** Rises when decisions may have been missed, so that views read their past again. */
  epoch = 0;

  #latest = new Map<string, Decision>();
  /** A state that is still arriving. It replaces the former one whole, which may be another installation's. */
  #arriving: Map<string, Decision> | undefined;
  #owners = new Map<string, string>();
  #missing = new Set<string>();
  #overviewAtMs = 0;
  readonly #changed: (isUrgent?: boolean) => void;

  constructor(token: string, changed: (isUrgent?: boolean) => void) {
    this.#changed = changed;
    this.client = createClient({
      url: new URL('.', location.origin + location.pathname),
      token,
      timeoutMs: SILENCE_LIMIT_MS,
      fetch: (target, options) => this.clock.setBy(fetch(target, options)),
    });
    this.savings = new SavingsCache(this.client);
  }

  /** What is shown is from before the connection was lost. */
  get isStale(): boolean {
    return 'sinceMs' in this.connection;
  }

  /** The gateway's time. It stands still while the gateway is lost, so that the last state stays in view. */
  get nowMs(): number {
    return 'sinceMs' in this.connection ? this.connection.sinceMs : this.clock.now();
  }

  rows(): Row[] {
    return [...new Set([...this.#owners.keys(), ...this.#latest.keys()])].map((id) => ({
      id,
      shard: this.#owners.get(id),
      decision: this.#latest.get(id),
    }));
  }

  startOfShard(id: string): number | undefined {
    const shard = this.overview?.shards.find((each) => each.id === id);
    return shard && this.#overviewAtMs - shard.uptimeSeconds * SECOND_MS;
  }

  /** Any refusal is tried again: a proxy may have answered in the gateway's place, and a token may become right. */
  run(signal: AbortSignal): void {
    void poll(SHARDS_INTERVAL_MS, signal, () => this.#readShards(signal));
    void poll(RETRY_INTERVAL_MS, signal, () =>
      this.#follow(signal).catch((error) => this.#fail(failureOf(error), messageOf(error))),
    );
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const startAfresh = new AbortController();
    let heardAtMs = Date.now();
    const onEvent = (event: WatchEvent) => {
      if (event.type === 'reset') {
        this.#arriving = new Map();
      } else if (event.type === 'interrupted') {
        this.#fail('lost', event.message);
        // On the browser's wall clock, which alone goes on while a laptop sleeps.
        if (Date.now() - heardAtMs > LONGEST_RESUMED_BREAK_MS) startAfresh.abort();
      } else {
        heardAtMs = Date.now();
        this.#catchUp(signal);
      }
    };
    this.#arriving = new Map();
    for await (const decision of this.client.watch({
      signal: AbortSignal.any([signal, startAfresh.signal]),
      onEvent,
    })) {
      (this.#arriving ?? this.#latest).set(revisionId(decision), decision);
      if (this.#arriving) continue;
      for (const listener of this.decisionListeners) listener(decision);
      this.#changed();
    }
  }

  #catchUp(signal: AbortSignal): void {
    const [wasStale, isFirst] = [this.isStale, !this.loaded];
    if (this.#arriving && this.loaded) this.epoch++;
    this.#latest = this.#arriving ?? this.#latest;
    this.#arriving = undefined;
    this.connection = { state: 'live' };
    this.loaded = true;
    if (wasStale) void this.#readShards(signal);
    this.#changed(isFirst);
  }

  #fail(state: 'lost' | 'locked' | 'refused', message: string): void {
    this.connection = { state, message, sinceMs: this.nowMs };
    this.overviewProblem = undefined;
    this.#changed();
  }

  async #readShards(signal: AbortSignal): Promise<void> {
    const isFirst = !this.overview;
    try {
      this.#takeOverview(await this.client.listShards({ signal }));
    } catch (error) {
      if (!signal.aborted && !this.isStale) this.overviewProblem = messageOf(error);
    }
    this.#changed(isFirst);
  }

  /** The overview names every registered revision, so it also tells which were deleted. */
  #takeOverview(overview: ShardOverview): void {
    [this.overview, this.overviewProblem, this.#overviewAtMs] = [overview, undefined, this.clock.now()];
    const groups = [{ id: '', revisions: overview.unowned }, ...overview.shards];
    this.#owners = new Map(groups.flatMap(({ id, revisions }) => revisions.map((revision) => [revision, id])));
    // It may miss the very newest, and a run takes its revision away as it stops. So one goes when it is missed twice.
    for (const id of this.#missing) if (!this.#owners.has(id)) this.#latest.delete(id);
    this.#missing = new Set([...this.#latest.keys()].filter((id) => !this.#owners.has(id)));
  }
}
