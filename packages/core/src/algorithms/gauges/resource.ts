import { MINUTE_MS } from '@tidegate/base';
import type { Fleet } from '../../fleet.ts';
import type { Receipt, WholeStat } from '../../ledger/stat.ts';
import type { Policy } from '../../policy/policy.ts';
import type { ResourceTarget } from '../../policy/signal-keys.ts';
import { type Resource, resourceTargetOf } from '../../policy/signals.ts';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import { Readings } from '../readings.ts';
import { type Gauge, type Measurement, NO_PODS } from './gauge.ts';
import { noUsage } from './pod-usage.ts';
import { needForUsage } from './usage-need.ts';

/** A metrics server takes up to two of its scrapes, often a minute apart, to measure a new pod. */
const FIRST_FIGURES_MS = 2 * MINUTE_MS;
/** After a pod has gone, the others' figures show their larger share only this many readings later. */
const LAGGING_READINGS = 4;

/** The pods' use of CPU or of memory, as their actuator reads it. */
export class ResourceGauge implements Gauge {
  readonly name: Resource;
  readonly reason: Resource;
  readonly canWake = false;
  readonly #what: string;
  readonly #target: ResourceTarget;
  readonly #readings: Readings;
  readonly #usage;
  readonly #state;

  constructor(resource: Resource, policy: Policy, saved: SavedState = {}) {
    this.name = this.reason = resource;
    this.#what = resource === 'cpu' ? 'the use of CPU' : 'the use of memory';
    this.#target = resourceTargetOf(policy, resource) as ResourceTarget;
    this.#readings = new Readings({ what: this.#what, reader: 'actuator' }, saved.readings);
    this.#usage = restore(noUsage(), saved.usage);
    // `replicas` is the fleet's size when the reading came, or -1 until the next decision has told it.
    this.#state = restore({ replicas: -1, periodMs: 0, unmeasuredSinceMs: Infinity }, saved.state);
  }

  get leastHoldMs(): number {
    return LAGGING_READINGS * this.#state.periodMs;
  }

  hears({ source, label }: WholeStat): boolean {
    return source === 'RESOURCE' && label === this.name;
  }

  observe(stat: WholeStat, nowMs: number): Receipt {
    if (!stat.usage && !stat.valueError) return 'invalid';
    if (this.#readings.isStale(stat)) return 'duplicate';
    this.#readings.note(stat, stat.valueError, nowMs);
    if (stat.valueError) return 'accepted';
    Object.assign(this.#usage, stat.usage);
    this.#state.replicas = -1;
    this.#state.periodMs = stat.periodMs;
    return 'accepted';
  }

  measure({ replicas }: Fleet, nowMs: number): Measurement {
    const [state, usage] = [this.#state, this.#usage];
    if (replicas === 0) {
      Object.assign(usage, noUsage());
      state.unmeasuredSinceMs = Infinity;
      return { need: NO_PODS };
    }
    const problem = this.#problem(nowMs);
    state.unmeasuredSinceMs = problem ? Math.min(state.unmeasuredSinceMs, nowMs) : Infinity;
    if (problem) {
      const isExpected = !this.#readings.hasFailed && nowMs - state.unmeasuredSinceMs < FIRST_FIGURES_MS;
      return { blindness: { isExpected, describe: () => problem } };
    }
    // The same figures against a fleet that has followed them would ask for the same change again.
    if (state.replicas < 0) state.replicas = replicas;
    return { need: needForUsage({ ...usage }, this.name, this.#target, state.replicas) };
  }

  #problem(nowMs: number): string | undefined {
    const { measuredPods, measuredRequested } = this.#usage;
    const problem = this.#readings.problem(nowMs);
    if (problem) return problem;
    if (measuredPods === 0) return `${this.#what} has not been measured in any ready pod`;
    const lacksRequests = this.#target.isPercentage && measuredRequested < 0.001;
    return lacksRequests ? `${this.name}-target is a percentage, but the pods request no ${this.name}` : undefined;
  }

  save(): SavedState {
    return { readings: this.#readings.save(), usage: { ...this.#usage }, state: { ...this.#state } };
  }
}
