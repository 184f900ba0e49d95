import type { Upstream } from '@tidegate/proxy';
import { formatAddress, pause } from '@tidegate/runtime';

/** Inside a probe's usual timeout of 1 s, and so nearly its period that the next one takes over. */
const FIRST_LISTEN_PATIENCE_MS = 900;
const POLL_MS = 20;
const SLOWEST_POLL_MS = 500;
/** A closed port refuses at once. An attempt that fails later has timed out, as on an overloaded node. */
const REFUSAL_MS = 500;
/** The injected probe comes each second. After this long with none, nobody is probing that often. */
const PROBE_OVERDUE_MS = 1250;

/** Whether the app accepts connections, and when the kubelet last asked. */
export class Readiness {
  #hasListened = false;
  #probedMs = -Infinity;
  readonly #upstreams: readonly Pick<Upstream, 'accepts' | 'address'>[];

  constructor(upstreams: readonly Pick<Upstream, 'accepts' | 'address'>[]) {
    this.#upstreams = upstreams;
  }

  noteProbe(): void {
    this.#probedMs = performance.now();
  }

  /**
   * The kubelet probes until it has taken the whole pod down, and warns of each probe that finds a container gone. So
   * the time to stop is just after one.
   */
  isBetweenProbes(withinMs: number): boolean {
    const sinceMs = performance.now() - this.#probedMs;
    return sinceMs <= withinMs || sinceMs > PROBE_OVERDUE_MS;
  }

  /** A starting app is waited for, so that its pod is ready when it listens and not a probe later. */
  async whyNotReady(isStopping = false): Promise<string | undefined> {
    const deadlineMs = performance.now() + (isStopping ? 0 : FIRST_LISTEN_PATIENCE_MS);
    for (;;) {
      const closed = this.#upstreams[(await this.#accepted()).indexOf(false)];
      this.#hasListened ||= !closed;
      if (this.#hasListened || performance.now() >= deadlineMs) {
        return closed && `the app does not accept connections on ${formatAddress(closed.address)}`;
      }
      await pause(POLL_MS);
    }
  }

  /** Waits until the app has closed all its ports. One that takes its time is asked less and less often. */
  async whenClosed(timeoutMs: number): Promise<void> {
    const startMs = performance.now();
    for (let waitedMs = 0; waitedMs < timeoutMs; waitedMs = performance.now() - startMs) {
      const askedMs = performance.now();
      const isOpen = (await this.#accepted()).includes(true);
      if (!isOpen && performance.now() - askedMs < REFUSAL_MS) return;
      await pause(Math.min(POLL_MS + waitedMs / 4, SLOWEST_POLL_MS));
    }
  }

  #accepted(): Promise<boolean[]> {
    return Promise.all(this.#upstreams.map((upstream) => upstream.accepts()));
  }
}
