import { formatDuration, SECOND_MS } from '@tidegate/base';
import type { Claim, Recommendation } from '../algorithms/algorithm.ts';
import type { Gauge, Need } from '../algorithms/gauges/gauge.ts';
import { SlidingMaximum } from '../algorithms/windows/sliding-maximum.ts';
import type { Fleet } from '../fleet.ts';
import type { Receipt, WholeStat } from '../ledger/stat.ts';
import type { Observation } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import type { Sections } from '../snapshot/saved.ts';
import type { Signal } from './signal.ts';

/** A gauge as a signal. It claims the most that the gauge has needed lately, since one low reading proves little. */
export class GaugeSignal implements Signal {
  readonly name: string;
  readonly section: string;
  readonly canWake: boolean;
  readonly historyMs: number;
  readonly #policy: Policy;
  readonly #gauge: Gauge;
  #recent: SlidingMaximum;

  constructor(policy: Policy, gauge: Gauge, saved: Sections) {
    this.name = this.section = gauge.name;
    this.canWake = gauge.canWake;
    this.historyMs = policy.windowMs;
    this.#policy = policy;
    this.#gauge = gauge;
    this.#recent = new SlidingMaximum(this.#holdMs / SECOND_MS, saved[gauge.name]?.recent);
  }

  get #holdMs(): number {
    return Math.max(this.#policy.windowMs, this.#policy.scaleDownDelayMs, this.#gauge.leastHoldMs);
  }

  hears(stat: WholeStat): boolean {
    return this.#gauge.hears(stat);
  }

  observe(stat: WholeStat, nowMs: number): Receipt {
    return this.#gauge.observe(stat, nowMs);
  }

  recommend(fleet: Fleet, nowMs: number): [Observation, Recommendation | undefined] {
    const { need, blindness } = this.#gauge.measure(fleet, nowMs);
    const holdSeconds = this.#holdMs / SECOND_MS;
    // What pods needed before they all went must not bring them back.
    if (fleet.replicas === 0 && !this.canWake) this.#recent = new SlidingMaximum(holdSeconds);
    else if (this.#recent.width !== holdSeconds) this.#recent = new SlidingMaximum(holdSeconds, this.#recent.save());
    const observation: Observation = {
      blindness: blindness && { ...blindness, reason: 'signal-unknown' },
      missedMs: 0,
      currentConcurrency: 0,
      currentRps: 0,
      queuedRequests: 0,
      describe: () => [need?.describeLoad(), blindness?.describe()].filter(Boolean).join(', and '),
    };
    return [observation, need && this.#recommendationFor(need, nowMs)];
  }

  #recommendationFor(need: Need, nowMs: number): Recommendation {
    const { activationScale, scaleDownDelayMs } = this.#policy;
    const { reason } = this.#gauge;
    const holdMs = this.#holdMs;
    let raised: Claim | undefined;
    if (this.canWake && need.replicas > 0 && need.replicas < activationScale) {
      const describe = () => `activation-scale is ${activationScale}`;
      raised = { replicas: activationScale, reason: 'activation-scale', describe };
    }
    const present = raised?.replicas ?? need.replicas;
    const recent = this.#recent.record(Math.floor(nowMs / SECOND_MS), present);
    if (recent > present) {
      const describe = () => `it needed ${recent} within the last ${formatDuration(holdMs)}`;
      raised = { replicas: recent, reason: holdMs === scaleDownDelayMs ? 'scale-down-delay' : reason, describe };
    }
    return {
      replicas: recent,
      reason: raised?.reason ?? (recent === 0 ? 'idle' : reason),
      observedConcurrency: need.load,
      observedRps: 0,
      burstLoad: 0,
      podTarget: need.target,
      panic: false,
      account: () => ({
        summary: raised ? `${need.describe()}, but ${raised.describe()}` : need.describe(),
        steps: raised ? [need.describe(), raised.describe()] : [need.describe()],
        hints: recent > 0 ? [`a higher ${this.name.replace(/^[^.]*/, '$&-target')} would need fewer pods`] : [],
      }),
    };
  }

  podLoads = () => [];

  podNames(nowMs: number): string[] {
    return this.#gauge.podNames?.(nowMs) ?? [];
  }

  save(): Sections {
    return { [this.section]: { ...this.#gauge.save(), recent: this.#recent.save() } };
  }
}
