import { SECOND_MS } from '@tidegate/base';
import type { Policy, Stat } from '@tidegate/core';
import { objectiveOf } from '@tidegate/core/policy';
import { noUsage } from '@tidegate/core/usage';
import { Agenda } from './agenda.ts';
import type { Arrival } from './arrivals.ts';
import { Cluster } from './cluster.ts';
import type { Controller } from './controller.ts';
import { ObjectiveScore } from './objective-score.ts';
import { Outcome, type SecondOutcome } from './outcome.ts';
import { createRandom, createSizes, type Random } from './random.ts';
import { type Scenario, startMsOf } from './scenario.ts';
import { Pod, type Request } from './station.ts';

/** Without a schedule, any Unix time would do. */
const EPOCH_MS = 1_800_000_000_000;
/** As often as a metrics server measures. */
const USAGE_PERIOD_SECONDS = 15;
/** A start-up takes its mean time, give or take this share. */
const STARTUP_SPREAD = 0.2;
/** From the end of one request to its client's next. */
const TURNAROUND_MS = 1;
/** A policy with no max-scale can ask for more pods than could be modelled. */
const MOST_PODS = 2000;

/** One workload, request by request, closed around a controller that sees only reports and pod counts. */
export class Simulation {
  readonly outcome: Outcome;
  readonly #scenario: Scenario;
  readonly #startMs: number;
  readonly #controller: Controller;
  readonly #cluster: Cluster;
  readonly #chores = new Agenda<() => void>();
  readonly #nextArrival: () => Arrival | undefined;
  readonly #nextSize: () => number;
  readonly #random: Random;
  #arrival: Arrival | undefined;
  #starting: symbol[] = [];
  #draining = 0;
  #desired: number;
  #waitingClients = 0;
  #podsNamed = 0;
  #arrivals = 0;
  #inFlight = 0;
  #cpuUtilization = 0;
  /** That of each second since the last report of it, where the policy has a use for one. */
  readonly #cpuHistory: number[] | undefined;
  #nowMs = 0;

  /**
   * @param seed The same seed gives every controller the same requests.
   * @param objective What the run is judged against, which the controller need not follow.
   */
  constructor(scenario: Scenario, policy: Policy, controller: Controller, seed = 1, objective = objectiveOf(policy)) {
    this.#scenario = scenario;
    this.#startMs = policy.schedule?.length || controller.followsClock ? startMsOf(scenario) : EPOCH_MS;
    this.#controller = controller;
    this.#cpuHistory = policy.cpuTarget && [];
    this.outcome = new Outcome(scenario.lateAfterMs, objective && new ObjectiveScore(objective));
    this.#nextArrival = scenario.arrivals(createRandom(seed, 1));
    this.#nextSize = createSizes(createRandom(seed, 2), scenario.app.sizeDeviation);
    this.#cluster = new Cluster(policy, scenario.app, createRandom(seed, 3), (request, nowMs) =>
      this.#ended(request, nowMs),
    );
    this.#random = createRandom(seed, 4);
    this.#arrival = this.#nextArrival();
    this.#desired = scenario.replicas;
    for (let pod = 0; pod < scenario.replicas; pod++) this.#addPod();
    this.#reportEachSecond(() => this.#send(this.#cluster.activator.report(this.#nowMs)));
  }

  get done(): boolean {
    return this.#nowMs >= this.#scenario.durationMs;
  }

  get shareDone(): number {
    return this.#nowMs / this.#scenario.durationMs;
  }

  get #clientsWanted(): number {
    return this.#scenario.clients?.waitingAt?.(Math.floor(this.#nowMs / SECOND_MS)) ?? 0;
  }

  /** Runs one second, and gives the decision that ends it. */
  step(): ReturnType<Controller['decide']> {
    const { outcome } = this;
    const cluster = this.#cluster;
    const requestsBefore = outcome.requests;
    const second: SecondOutcome = { arrivals: 0, late: 0, desired: 0, ready: 0, reason: undefined };
    if (!this.#scenario.totalsOnly) outcome.timeline.push(second);
    // Clients that join do so over the second, or they would all send in step.
    for (; this.#waitingClients < this.#clientsWanted; this.#waitingClients++) {
      this.#chores.add(this.#nowMs + this.#random() * SECOND_MS, () => this.#ask(undefined, true));
    }
    this.#runUntil(this.#nowMs + SECOND_MS);
    cluster.expire(this.#nowMs);
    this.#measureCpu();
    outcome.podSeconds += cluster.ready.length + this.#starting.length + this.#draining;
    const decision = this.#decide();
    if (this.done) this.#finish();
    second.arrivals = outcome.requests - requestsBefore;
    second.desired = this.#desired;
    outcome.peakPods = Math.max(outcome.peakPods, this.#desired);
    second.ready = cluster.ready.length;
    second.reason = decision.reason;
    if (outcome.objective)
      outcome.objective.learnedTarget = decision.objective?.learnedTarget ?? outcome.objective.learnedTarget;
    return decision;
  }

  #runUntil(endMs: number): void {
    for (;;) {
      const [answerMs, choreMs] = [this.#cluster.answers.nextMs, this.#chores.nextMs];
      this.#nowMs = Math.min(endMs, answerMs, choreMs, this.#arrival?.atMs ?? Infinity);
      if (this.#nowMs === endMs) return;
      if (this.#nowMs === answerMs) this.#cluster.answer(answerMs);
      else if (this.#nowMs === choreMs) this.#chores.take()();
      else this.#admit(this.#arrival as Arrival);
    }
  }

  #admit({ serviceMs }: Arrival): void {
    this.#ask(serviceMs, false);
    this.#arrival = this.#nextArrival();
  }

  #ask(serviceMs: number | undefined, repeats: boolean): void {
    const { cpuMs, waitMs, slowdownAt, costAt } = this.#scenario.app;
    const size = serviceMs === undefined ? this.#nextSize() : serviceMs / (cpuMs + waitMs);
    this.outcome.requests++;
    const second = this.#nowMs / SECOND_MS;
    this.#attempt(cpuMs * size * (costAt?.(second) ?? 1), waitMs * size * (slowdownAt?.(second) ?? 1), 0, repeats);
  }

  #attempt(cpuMs: number, waitMs: number, attempt: number, repeats: boolean): void {
    const arrivedMs = this.#nowMs;
    this.#arrivals++;
    this.#inFlight++;
    const leavesMs = arrivedMs + (this.#scenario.clients?.timeoutMs ?? Infinity);
    this.#cluster.arrive(
      {
        arrivedMs,
        cpuMs,
        waitMs,
        leavesMs,
        attempt,
        repeats,
        fate: 'answered',
        proxied: false,
        startedMs: 0,
        pod: undefined,
      },
      arrivedMs,
    );
    const { activator, ready } = this.#cluster;
    if (ready.length === 0 && activator.queued === 1) this.#send({ ...activator.report(arrivedMs), surge: true });
  }

  #ended({ arrivedMs, cpuMs, waitMs, attempt, repeats, fate }: Request, nowMs: number): void {
    this.#inFlight--;
    if (attempt === 0 && fate === 'answered') this.outcome.answered(arrivedMs, nowMs - arrivedMs - cpuMs - waitMs);
    else if (attempt === 0) this.outcome.lost(arrivedMs);
    if (attempt === 0) this.outcome.objective?.add(fate === 'answered' ? nowMs - arrivedMs : Infinity, cpuMs + waitMs);

    if (fate !== 'answered' && attempt < (this.#scenario.clients?.retries ?? 0)) {
      this.#chores.add(nowMs + TURNAROUND_MS, () => this.#attempt(cpuMs, waitMs, attempt + 1, repeats));
    } else if (repeats && this.#waitingClients > this.#clientsWanted) {
      this.#waitingClients--;
    } else if (repeats) {
      this.#chores.add(nowMs + TURNAROUND_MS, () => this.#ask(undefined, true));
    }
  }

  /** Requests still in the system count by the delay that they have had, or will have. */
  #finish(): void {
    const { answers, activator, ready } = this.#cluster;
    for (const station of [activator, ...ready]) {
      while (station.oldest) {
        const { arrivedMs, cpuMs, waitMs, attempt } = station.dequeue(this.#nowMs);
        if (attempt > 0) continue;
        this.outcome.answered(arrivedMs, this.#nowMs - arrivedMs);
        this.outcome.objective?.add(this.#nowMs - arrivedMs + cpuMs + waitMs, cpuMs + waitMs);
      }
    }
    while (answers.nextMs < Infinity) this.#cluster.answer(answers.nextMs);
  }

  #measureCpu(): void {
    const { ready } = this.#cluster;
    const fullMs = this.#scenario.app.cores * SECOND_MS;
    let usedMs = 0;
    for (const pod of ready) {
      const spentMs = Math.min(pod.cpuUsedMs, fullMs);
      pod.cpuUsedMs -= spentMs;
      usedMs += spentMs;
    }
    this.#cpuUtilization = ready.length > 0 ? usedMs / fullMs / ready.length : 0;
    if (this.#cpuHistory?.push(this.#cpuUtilization) === USAGE_PERIOD_SECONDS)
      this.#reportUsage(this.#cpuHistory.splice(0));
  }

  #reportUsage(utilizations: number[]): void {
    const { cores, requestedCores = cores } = this.#scenario.app;
    const [measuredPods, unreadyPods] = [this.#cluster.ready.length, this.#starting.length];
    const utilization = utilizations.reduce((sum, each) => sum + each) / utilizations.length;
    const measured = {
      used: utilization * cores * measuredPods,
      measuredPods,
      measuredRequested: requestedCores * measuredPods,
    };
    const usage = { ...noUsage(), ...measured, unreadyPods, unreadyRequested: requestedCores * unreadyPods };
    this.#send({ source: 'RESOURCE', label: 'cpu', periodMs: USAGE_PERIOD_SECONDS * SECOND_MS, usage });
  }

  #send(stat: Partial<Stat>): void {
    if (this.#controller.observe(stat, this.#startMs + this.#nowMs) === 'urgent') this.#decide();
  }

  /** At a phase of its own, for as long as `report` does not give false. */
  #reportEachSecond(report: () => unknown, firstMs = this.#nowMs + this.#random() * SECOND_MS): void {
    this.#chores.add(firstMs, () => report() === false || this.#reportEachSecond(report, firstMs + SECOND_MS));
  }

  #decide() {
    const { ready } = this.#cluster;
    const readyPods = ready.map(({ name }) => name);
    const fleet = {
      replicas: this.#desired,
      readyReplicas: ready.length,
      readyPods,
      cpuUtilization: this.#cpuUtilization,
      arrivals: this.#arrivals,
      inFlight: this.#inFlight,
    };
    const decision = this.#controller.decide(fleet, this.#startMs + this.#nowMs);
    this.#cluster.routing = decision.routing;
    this.#desired = decision.desiredReplicas;
    this.#resize(Math.min(this.#desired, this.#scenario.app.roomAt?.(this.#nowMs / SECOND_MS) ?? MOST_PODS));
    return decision;
  }

  #resize(pods: number): void {
    const { ready } = this.#cluster;
    while (ready.length + this.#starting.length < pods) this.#startPod();
    // Pods that are still starting go first, and then the idlest.
    this.#starting.length = Math.max(0, Math.min(this.#starting.length, pods - ready.length));
    if (ready.length <= pods) return;
    for (const pod of ready.sort((a, b) => b.running - a.running).splice(pods)) {
      pod.draining = true;
      this.#draining++;
    }
  }

  #startPod(): void {
    const start = Symbol();
    this.#starting.push(start);
    this.outcome.podStarts++;
    const startupMs = this.#scenario.app.startupMs * (1 + STARTUP_SPREAD * (2 * this.#random() - 1));
    this.#chores.add(this.#nowMs + startupMs, () => {
      if (!this.#starting.includes(start)) return;
      this.#starting = this.#starting.filter((other) => other !== start);
      this.#addPod();
      this.#cluster.release(this.#nowMs);
    });
  }

  #addPod(): void {
    const pod = new Pod(`pod-${++this.#podsNamed}`, this.#scenario.app.cores, this.#nowMs);
    this.#cluster.ready.push(pod);
    const report = () => {
      this.#send({ ...pod.report(this.#nowMs), draining: pod.draining });
      const gone = pod.draining && pod.running === 0;
      if (gone) this.#draining--;
      return !gone;
    };
    // A sidecar reports as soon as it connects, which is before its pod is ready.
    this.#controller.observe(pod.report(this.#nowMs), this.#startMs + this.#nowMs);
    this.#reportEachSecond(report);
  }
}
