import type { FollowStart } from '@tidegate/bus';
import { isoOf } from '@tidegate/runtime';
import type { HubListener } from './hub.ts';
import type { SubscriberOptions, Update } from './subscriber.ts';

type Options = Omit<SubscriberOptions, 'maxLag'> & { untilMs: number };

/**
 * One watch with an end. It reads from a consumer of its own at the pace of its connection, so it has no backlog and
 * is never too slow. From the hub it takes only the heartbeat.
 */
export class BoundedSubscriber {
  /** Every decision up to this sequence has been sent. Undefined until it has caught up. */
  #position: number | undefined;
  #abandonWrite: (() => void) | undefined;
  readonly #stop = new AbortController();
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Resolves at the end and after `end()`, and rejects with the reason after `end(reason)`. */
  async run(start: FollowStart): Promise<void> {
    const { hub } = this.#options;
    const { signal } = this.#stop;
    const listener: HubListener = { heartbeat: () => this.#sendHeartbeat() };
    hub.listeners.add(listener);
    try {
      await this.#sendRange(start);
    } finally {
      hub.listeners.delete(listener);
    }
    if (!signal.aborted) await this.#send({ type: 'end' });
    else if (signal.reason) throw signal.reason;
  }

  end(reason: Error | null = null): void {
    this.#stop.abort(reason);
    this.#abandonWrite?.();
  }

  async #sendRange(start: FollowStart): Promise<void> {
    const { stream, filter, untilMs } = this.#options;
    const since = start.from === 'time' ? isoOf(start.timeMs) : undefined;
    await this.#send({ type: 'range', since, until: isoOf(untilMs) });
    for await (const event of stream.followUntil(filter, start, untilMs, this.#stop.signal)) {
      if (event.kind === 'decision') {
        if (this.#position !== undefined) this.#position = event.decision.sequence;
        await this.#send({ type: 'decisions', decisions: [event.decision] });
      } else if (event.kind === 'caught-up') {
        this.#position = event.sequence;
        await this.#send({ type: 'caught-up', sequence: event.sequence });
      } else {
        this.#position = undefined;
        await this.#send({ type: 'gap', ...event.gap });
      }
    }
  }

  #sendHeartbeat(): void {
    const { hub, send } = this.#options;
    if (this.#abandonWrite || this.#stop.signal.aborted) return;
    if (!hub.isLive) send({ type: 'interrupted', message: hub.whyNotReady() ?? '' }, () => {});
    else if (this.#position !== undefined) send({ type: 'caught-up', sequence: this.#position }, () => {});
  }

  async #send(update: Update): Promise<void> {
    if (this.#stop.signal.aborted) return;
    await new Promise<void>((resolve) => {
      this.#abandonWrite = resolve;
      this.#options.send(update, resolve);
    });
    this.#abandonWrite = undefined;
  }
}
