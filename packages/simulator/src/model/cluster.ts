import { SECOND_MS } from '@tidegate/base';
import type { Policy, Routing } from '@tidegate/core';
import { Agenda } from './agenda.ts';
import type { Random } from './random.ts';
import type { App } from './scenario.ts';
import { type Pod, type Request, Station } from './station.ts';

/** With no concurrency limit, a sidecar sheds past this many requests. */
const MOST_UNLIMITED = 10_000;
/** How long an app that fails fast takes to do so. */
const FAILURE_MS = 1;

/** The data path: an activator in front of ready pods. It knows nothing of scaling. */
export class Cluster {
  readonly activator = new Station('activator', 'ACTIVATOR', 0);
  readonly answers = new Agenda<Request>();
  ready: Pod[] = [];
  routing: Routing = 'SERVE';
  readonly #policy: Policy;
  readonly #app: App;
  /** When each of the app's shared slots is next free. */
  readonly #sharedSlots = new Agenda<undefined>();
  readonly #onEnd: (request: Request, nowMs: number) => void;
  readonly #random: Random;

  constructor(policy: Policy, app: App, random: Random, onEnd: (request: Request, nowMs: number) => void) {
    this.#policy = policy;
    this.#app = app;
    this.#onEnd = onEnd;
    for (let slot = 0; slot < (app.sharedSlots ?? 0); slot++) this.#sharedSlots.add(0, undefined);
    this.#random = random;
  }

  arrive(request: Request, nowMs: number): void {
    const { concurrencyLimit, queueDepth = 10 * concurrencyLimit, maxHeldRequests } = this.#policy;
    if (this.routing === 'PROXY' || this.ready.length === 0) {
      this.activator.countArrival(request);
      if (this.activator.queued < maxHeldRequests) this.activator.enqueue(request, nowMs);
      else this.#refuse(this.activator, request, nowMs);
      this.release(nowMs);
      return;
    }
    const pod = this.#anyPod();
    pod.countArrival(request);
    if (this.#hasSlot(pod)) this.#run(pod, request, nowMs);
    else if (pod.queued < queueDepth) pod.enqueue(request, nowMs);
    else this.#refuse(pod, request, nowMs);
  }

  /** Answers the request that is due. */
  answer(nowMs: number): void {
    const request = this.answers.take();
    const pod = request.pod as Pod;
    pod.finish(request, nowMs);
    if (request.fate !== 'failed') (request.proxied ? this.activator : pod).countLatency(request, nowMs);
    this.#onEnd(request, nowMs);
    if (pod.oldest) this.#run(pod, pod.dequeue(nowMs), nowMs);
    else this.release(nowMs);
  }

  /** Gives held requests to pods with a free slot. */
  release(nowMs: number): void {
    while (this.activator.oldest && this.ready.length > 0) {
      const [one, other] = [this.#anyPod(), this.#anyPod()];
      const lessBusy = one.running <= other.running ? one : other;
      const pod = this.#hasSlot(lessBusy) ? lessBusy : this.ready.find((each) => this.#hasSlot(each));
      if (!pod) return;
      const request = this.activator.dequeue(nowMs);
      request.proxied = true;
      pod.countArrival(request);
      this.#run(pod, request, nowMs);
    }
  }

  expire(nowMs: number): void {
    for (const station of [this.activator, ...this.ready]) {
      const patienceMs = station === this.activator ? this.#policy.holdTimeoutMs : this.#policy.timeoutMs;
      while (station.oldest && nowMs > Math.min(station.oldest.arrivedMs + patienceMs, station.oldest.leavesMs)) {
        const request = station.dequeue(nowMs);
        if (request.leavesMs < request.arrivedMs + patienceMs) station.countLatency(request, nowMs);
        this.#refuse(station, request, nowMs);
      }
    }
  }

  #anyPod(): Pod {
    return this.ready[Math.floor(this.#random() * this.ready.length)] as Pod;
  }

  #hasSlot({ running }: Pod): boolean {
    return running < (this.#policy.concurrencyLimit || MOST_UNLIMITED);
  }

  #run(pod: Pod, request: Request, nowMs: number): void {
    pod.start(nowMs);
    request.pod = pod;
    request.startedMs = nowMs;
    const fails = this.#app.failsAt?.(nowMs / SECOND_MS);
    const answerMs = fails ? nowMs + FAILURE_MS : this.#work(pod, request, nowMs);
    request.fate = answerMs > request.leavesMs ? 'abandoned' : fails ? 'failed' : 'answered';
    this.answers.add(Math.max(nowMs, Math.min(answerMs, request.leavesMs)), request);
  }

  /** Gives the time of the answer. A request whose client has left by its turn takes no shared slot. */
  #work(pod: Pod, { cpuMs, waitMs, leavesMs }: Request, nowMs: number): number {
    const { warmUp, sharedSlots } = this.#app;
    const isCold = warmUp && pod.startedMs > 0 && nowMs < pod.startedMs + warmUp.durationMs;
    const computedMs = pod.compute(isCold ? cpuMs * warmUp.slowdown : cpuMs, nowMs);
    if (!sharedSlots) return computedMs + waitMs;
    const turnMs = Math.max(computedMs, this.#sharedSlots.nextMs);
    if (turnMs > leavesMs) return Infinity;
    this.#sharedSlots.add(turnMs + waitMs, this.#sharedSlots.take());
    return turnMs + waitMs;
  }

  #refuse(station: Station, request: Request, nowMs: number): void {
    station.countRejection();
    request.fate = 'refused';
    this.#onEnd(request, nowMs);
  }
}
