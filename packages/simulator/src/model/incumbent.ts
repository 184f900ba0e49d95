import type { Stat } from '@tidegate/core';
import { Behavior, type BehaviorRules } from './behavior.ts';
import type { Controller, ModelFleet } from './controller.ts';
import { podsForRatio, SYNC_MS, TOLERANCE } from './hpa.ts';
import { RateMeter } from './rate-meter.ts';

interface RequestTrigger {
  target: number;
  /** The target is for each pod (`AverageValue`), and not for the value as it stands (`Value`). */
  perPod: boolean;
  /** KEDA takes the workload for active above this. */
  activation: number;
}

export type Trigger =
  | { kind: 'cpu'; coresPerPod: number }
  | ({ kind: 'rps'; windowMs: number } & RequestTrigger)
  | ({ kind: 'concurrency' } & RequestTrigger)
  | { kind: 'cron'; replicasAt(nowMs: number): number };

export interface IncumbentSettings {
  minReplicas: number;
  maxReplicas: number;
  behavior: BehaviorRules;
  triggers: Trigger[];
  pausedReplicas?: number;
  /** KEDA's part: it takes the workload to its idle size and back, and leaves all else to an HPA. */
  sleep?: { idleReplicas: number; pollingMs: number; cooldownMs: number };
  /** The HTTP add-on's interceptor holds a request while there is no pod, and tells KEDA at once. */
  intercepts?: boolean;
}

/** What a trigger says at one moment. */
interface Reading {
  pods: number;
  isActive: boolean;
}

type Gauge = (fleet: ModelFleet, nowMs: number) => Reading;

function requestReading(value: number, { target, perPod, activation }: RequestTrigger, fleet: ModelFleet): Reading {
  const needed = (value / target) * (perPod ? 1 : fleet.readyReplicas);
  const ratio = value / target / (perPod ? fleet.replicas : 1);
  return { pods: Math.abs(ratio - 1) <= TOLERANCE ? fleet.replicas : Math.ceil(needed), isActive: value > activation };
}

function gaugeOf(trigger: Trigger, cores: number): Gauge {
  if (trigger.kind === 'concurrency') return (fleet) => requestReading(fleet.inFlight, trigger, fleet);
  if (trigger.kind === 'rps') {
    const meter = new RateMeter(trigger.windowMs);
    return (fleet, nowMs) => requestReading(meter.read(fleet.arrivals, nowMs), trigger, fleet);
  }
  if (trigger.kind === 'cron') {
    return (_, nowMs) => ({ pods: trigger.replicasAt(nowMs), isActive: trigger.replicasAt(nowMs) > 0 });
  }
  // Of all pods together, or one that became ready just now would be charged with the load of the few before it.
  let samples: { atMs: number; cores: number }[] = [];
  return (fleet, nowMs) => {
    if (fleet.readyReplicas === 0) return { pods: fleet.replicas, isActive: false };
    samples = [
      ...samples.filter(({ atMs }) => nowMs - atMs < SYNC_MS),
      { atMs: nowMs, cores: fleet.cpuUtilization * cores * fleet.readyReplicas },
    ];
    const used = samples.reduce((sum, sample) => sum + sample.cores, 0) / samples.length;
    return { pods: podsForRatio(used / fleet.readyReplicas / trigger.coresPerPod, fleet), isActive: false };
  };
}

/** A model of the autoscaler that a workload has today: an HPA, alone or under KEDA. It sees its metrics with no delay. */
export class Incumbent implements Controller {
  readonly followsClock: boolean;
  readonly #settings: IncumbentSettings;
  readonly #gauges: Gauge[];
  readonly #behavior: Behavior;
  #syncedMs: number | undefined;
  #polledMs = -Infinity;
  #activeMs: number | undefined;
  #isAsleep = false;

  /** @param cores Those of one pod. */
  constructor(settings: IncumbentSettings, cores: number) {
    this.#settings = settings;
    this.#gauges = settings.triggers.map((trigger) => gaugeOf(trigger, cores));
    this.#behavior = new Behavior(settings.behavior);
    this.followsClock = settings.triggers.some(({ kind }) => kind === 'cron');
  }

  observe({ surge }: Partial<Stat>): 'urgent' | undefined {
    return surge && this.#settings.intercepts ? 'urgent' : undefined;
  }

  decide(fleet: ModelFleet, nowMs: number) {
    return { desiredReplicas: this.#settings.pausedReplicas ?? this.#desired(fleet, nowMs), routing: 'SERVE' as const };
  }

  #desired(fleet: ModelFleet, nowMs: number): number {
    const { sleep, minReplicas, maxReplicas } = this.#settings;
    const readings = this.#gauges.map((gauge) => gauge(fleet, nowMs));
    this.#poll(readings, fleet, nowMs);
    if (sleep && this.#isAsleep) return sleep.idleReplicas;

    const bounded = (replicas: number) => Math.min(Math.max(replicas, minReplicas, 1), maxReplicas);
    if (fleet.replicas !== bounded(fleet.replicas)) return bounded(fleet.replicas);
    if (nowMs - (this.#syncedMs ?? -Infinity) < SYNC_MS) return fleet.replicas;
    const isFirst = this.#syncedMs === undefined;
    this.#syncedMs = nowMs;
    const proposed = isFirst ? fleet.replicas : Math.max(0, ...readings.map(({ pods }) => pods));
    return this.#behavior.apply(proposed, fleet.replicas, nowMs, bounded);
  }

  #poll(readings: Reading[], fleet: ModelFleet, nowMs: number): void {
    const { sleep, intercepts } = this.#settings;
    if (!sleep) return;
    if (this.#activeMs === undefined) [this.#activeMs, this.#isAsleep] = [nowMs, fleet.replicas === 0];
    const isDue = nowMs - this.#polledMs >= sleep.pollingMs;
    if (isDue) this.#polledMs = nowMs;
    const isActive = readings.some((reading) => reading.isActive) || (intercepts && fleet.inFlight > 0);
    if (isActive && (isDue || intercepts)) [this.#activeMs, this.#isAsleep] = [nowMs, false];
    else if (isDue && nowMs - this.#activeMs > sleep.cooldownMs) this.#isAsleep = true;
  }
}
