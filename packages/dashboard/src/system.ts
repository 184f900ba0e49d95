import { messageOf } from '@tidegate/base';
import { type Client, createClient, type Decision, GatewayError, type ShardOverview } from '@tidegate/client';
import { revisionId } from '@tidegate/protocol';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { poll } from './polling.ts';

/** The gateway speaks every 5 s, so this is two missed heartbeats. */
const SILENCE_LIMIT_MS = 12_000;
const SHARDS_INTERVAL_MS = 3000;
const RENDER_INTERVAL_MS = 200;

export type Connection =
  { state: 'connecting' | 'live' } | { state: 'lost' | 'locked' | 'refused'; message: string; sinceMs: number };

export interface Row {
  id: string;
  /** Empty if no shard owns it; undefined until that is known. */
  shard: string | undefined;
  decision: Decision | undefined;
}

/** A live copy of every revision's latest decision, and of who owns what. */
export class System {
  readonly client: Client;
  readonly decisionListeners = new Set<(decision: Decision) => void>();
  connection: Connection = { state: 'connecting' };
  overview: ShardOverview | undefined;
  /** The first full state has arrived. */
  loaded = false;
  /** Rises when decisions may have been missed, so that views read their history again. */
  epoch = 0;

  readonly #latest = new Map<string, { decision: Decision; receivedAtMs: number }>();
  #owners = new Map<string, string>();
  #renderTimer: number | undefined;
  readonly #render: () => void;

  constructor(token: string, render: () => void) {
    this.#render = render;
    this.client = createClient({
      url: new URL('.', location.origin + location.pathname),
      token,
      timeoutMs: SILENCE_LIMIT_MS,
    });
  }

  rows(): Row[] {
    return [...new Set([...this.#owners.keys(), ...this.#latest.keys()])].map((id) => ({
      id,
      shard: this.#owners.get(id),
      decision: this.#latest.get(id)?.decision,
    }));
  }

  async run(signal: AbortSignal): Promise<void> {
    const refused = new AbortController();
    void poll(SHARDS_INTERVAL_MS, AbortSignal.any([signal, refused.signal]), () => this.#readShards(signal));
    try {
      await this.#follow(signal);
    } catch (error) {
      refused.abort();
      const state = error instanceof GatewayError && error.code === 'unauthenticated' ? 'locked' : 'refused';
      this.connection = { state, message: messageOf(error), sinceMs: Date.now() };
      this.#changed();
    }
  }

  async #follow(signal: AbortSignal): Promise<void> {
    let missedSome = this.loaded;
    const decisions = this.client.watch({
      signal,
      onEvent: (event) => {
        if (event.type === 'reset') {
          missedSome = true;
        } else if (event.type === 'interrupted') {
          const sinceMs = this.connection.state === 'lost' ? this.connection.sinceMs : Date.now();
          this.connection = { state: 'lost', message: event.message, sinceMs };
        } else {
          this.connection = { state: 'live' };
          this.loaded = true;
          if (missedSome) this.epoch++;
          missedSome = false;
        }
        this.#changed();
      },
    });
    for await (const decision of decisions) {
      this.#latest.set(revisionId(decision), { decision, receivedAtMs: performance.now() });
      for (const listener of this.decisionListeners) listener(decision);
      this.#changed();
    }
  }

  /** The overview names every registered revision, so it also tells which were deleted. It may miss the very newest. */
  async #readShards(signal: AbortSignal): Promise<void> {
    const askedAtMs = performance.now();
    this.overview = await this.client.listShards({ signal });
    const groups = [{ id: '', revisions: this.overview.unowned }, ...this.overview.shards];
    this.#owners = new Map(groups.flatMap(({ id, revisions }) => revisions.map((revision) => [revision, id])));
    for (const [id, { receivedAtMs }] of this.#latest) {
      if (!this.#owners.has(id) && receivedAtMs < askedAtMs - SHARDS_INTERVAL_MS) this.#latest.delete(id);
    }
    this.#changed();
  }

  #changed(): void {
    this.#renderTimer ??= setTimeout(() => {
      this.#renderTimer = undefined;
      this.#render();
    }, RENDER_INTERVAL_MS);
  }
}

/** A hidden tab lets go of its stream, because a browser allows only six connections to one HTTP/1.1 host. */
export function useSystem(token: string): System {
  const [, setRenders] = useState(0);
  const system = useMemo(() => new System(token, () => setRenders((renders) => renders + 1)), [token]);
  useEffect(() => {
    let stop = new AbortController();
    const restart = () => {
      stop.abort();
      stop = new AbortController();
      if (!document.hidden) void system.run(stop.signal);
    };
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      document.removeEventListener('visibilitychange', restart);
      stop.abort();
    };
  }, [system]);
  return system;
}
