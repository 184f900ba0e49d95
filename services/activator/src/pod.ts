import { isIP } from 'node:net';
import type { PodRecord } from '@tidegate/protocol';
import { type Exchange, Upstream } from '@tidegate/proxy';
import { pause } from '@tidegate/runtime';
import type { Candidate } from './balancer.ts';
import { Health } from './health.ts';

/** A pod that has gone may answer nothing at all. This allows for one lost SYN. */
const CONNECT_TIMEOUT_MS = 1500;

/** A new pod is given this many requests at once, and twice as many each second, so a backlog does not bury it. */
const FIRST_SHARE = 100;
const SHARE_DOUBLES_MS = 1000;

/** After handing a request back, a pod gets none for a moment, and is then the last choice for a while. */
const REST_MS = 10;
const LAST_CHOICE_MS = 1000;

const QUICK_PROBE_MS = 20;
const QUICK_PROBES = 250;
const SLOW_PROBE_MS = 250;

export const isHost = (text: string): boolean => isIP(text) !== 0 || /^[\w.-]{1,253}$/.test(text);

export class PodPort extends Upstream {
  constructor(
    readonly pod: Pod,
    port: number,
  ) {
    super({ host: pod.host, port }, CONNECT_TIMEOUT_MS);
  }
}

/** A ready pod, as one activator sees it. */
export class Pod implements Candidate {
  readonly host: string;
  readonly health = new Health();
  /** By route. */
  readonly ports = new Map<string, PodPort>();
  /** Of this activator's requests. */
  inFlight = 0;
  reachable = true;
  /** The latest request that it was given while it was failing, until that has been judged. */
  trial: Exchange | undefined = undefined;
  #readySinceMs = performance.now();
  #handedBackMs = -Infinity;
  #removed = false;

  constructor({ host }: PodRecord) {
    this.host = host;
  }

  setPorts(ports: PodRecord['ports']): void {
    for (const [route, upstream] of this.ports) {
      if (ports[route] === upstream.address.port) continue;
      upstream.close();
      this.ports.delete(route);
    }
    for (const [route, port] of Object.entries(ports)) {
      if (port > 0 && port <= 65_535 && !this.ports.has(route)) this.ports.set(route, new PodPort(this, port));
    }
  }

  serves(route: string | undefined): boolean {
    return this.reachable && (route === undefined || this.ports.has(route));
  }

  hasRoom(slots: number, nowMs: number): boolean {
    if (!this.reachable || this.inFlight >= slots || nowMs - this.#handedBackMs < REST_MS) return false;
    return (
      this.inFlight < FIRST_SHARE ||
      this.inFlight < FIRST_SHARE * 2 ** ((nowMs - this.#readySinceMs) / SHARE_DOUBLES_MS)
    );
  }

  rank(slots: number, nowMs: number): number {
    return this.inFlight + (nowMs - this.#handedBackMs < LAST_CHOICE_MS ? slots : 0);
  }

  handedBack(): void {
    this.#handedBackMs = performance.now();
  }

  /** Takes the pod out of use until the port that refused a connection accepts one. */
  async suspend(port: PodPort): Promise<void> {
    this.reachable = false;
    const isCurrent = () => !this.#removed && [...this.ports.values()].includes(port);
    for (let probes = 0; isCurrent(); probes++) {
      await pause(probes < QUICK_PROBES ? QUICK_PROBE_MS : SLOW_PROBE_MS);
      if (await port.accepts()) break;
    }
    this.reachable = true;
    this.#readySinceMs = performance.now();
  }

  /** Requests that it is running go on. */
  remove(): void {
    this.#removed = true;
    for (const port of this.ports.values()) port.close();
  }
}
