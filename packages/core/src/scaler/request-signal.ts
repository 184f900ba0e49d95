import { count, figure, listSome, SECOND_MS } from '@tidegate/base';
import type { Algorithm, LoadSecond, PresentLoad, Recommendation } from '../algorithms/algorithm.ts';
import { algorithms } from '../algorithms/index.ts';
import type { PodLoad } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import { Ledger } from '../ledger/ledger.ts';
import type { RollCall } from '../ledger/roll-call.ts';
import { hasLoad, type Stat } from '../ledger/stat.ts';
import type { Policy } from '../policy/policy.ts';
import { podTotal } from '../policy/targets.ts';
import type { Sections } from '../snapshot.ts';
import type { Blindness, Sizer, Sizing } from './signal.ts';
import type { Receipt } from './types.ts';

/** Under this share of silent pods, one broken sidecar does not freeze a large fleet. */
const FEW_SILENT_SHARE = 0.1;
/** The latest finished second is shown as the current load for this long. */
const CURRENT_SECONDS = 3;
/** A request takes up to this long to pass through the ledger and the algorithm's step. A wake cannot wait for that. */
const WAKING_MS = 5 * SECOND_MS;

function blindnessOf({ silentPods, silentActivators }: RollCall, fleet: Fleet): Blindness | undefined {
  if (silentActivators.length > 0) {
    const names = () => listSome(silentActivators.map(({ name }) => name));
    return { reason: 'missing-data', describe: () => `activator ${names()} stopped reporting while it had requests` };
  }
  if (silentPods === 0) return undefined;
  return {
    reason: 'missing-data',
    fewSilentPods: silentPods < FEW_SILENT_SHARE * fleet.readyReplicas ? silentPods : undefined,
    describe: () => `no report from ${silentPods} of ${count(fleet.readyReplicas, 'ready pod')}`,
  };
}

/** Sizes a revision on its requests: the ledger, and the policy's algorithm. */
export class RequestSizer implements Sizer {
  readonly algorithm: Policy['algorithm'];
  readonly metric: Policy['metric'];
  readonly historyMs: number;
  readonly #policy: Policy;
  readonly #algorithm: Algorithm;
  readonly #ledger: Ledger;
  #latest: Pick<LoadSecond, 'second' | 'concurrency' | 'rps'>;
  /** When a report last showed requests. */
  #loadSeenMs: number;
  #missedSeconds: number;
  #silentPods = 0;

  constructor(policy: Policy, saved: Sections) {
    this.algorithm = policy.algorithm;
    this.metric = policy.metric;
    this.historyMs = policy.windowMs;
    this.#policy = policy;
    this.#algorithm = algorithms[policy.algorithm](policy, saved[policy.algorithm]?.numbers);
    this.#ledger = new Ledger(policy.windowMs, (load) => this.#record(load), saved.ledger);
    const [second = -Infinity, concurrency = 0, rps = 0, loadSeenMs = -Infinity, missedSeconds = 0] =
      saved.requests?.numbers.latest ?? [];
    this.#latest = { second, concurrency, rps };
    this.#loadSeenMs = loadSeenMs;
    this.#missedSeconds = missedSeconds;
  }

  #record(load: LoadSecond): void {
    this.#algorithm.record(load);
    this.#latest = load;
    this.#missedSeconds += load.missedSeconds ?? 0;
  }

  observe(stat: Stat, nowMs: number): Receipt {
    if (stat.source === 'QUEUE') return 'invalid';
    const receipt = this.#ledger.observe(stat, nowMs);
    if (receipt === 'accepted' && hasLoad(stat)) this.#loadSeenMs = nowMs;
    return receipt;
  }

  size(fleet: Fleet, nowMs: number): Sizing {
    const roll = this.#ledger.settle(fleet, nowMs);
    const { present, silentPods } = roll;
    const { settledSecond } = this.#ledger;
    this.#silentPods = silentPods;
    // Until a second is complete, the reports that happen to be in are only a part of the running pods' load.
    const unknown = this.#latest.second === -Infinity && silentPods > 0;
    const answer = unknown ? undefined : this.#algorithm.recommend({ fleet, present, nowMs, settledSecond });
    // With no finished second, an average would read as no load.
    const recommended =
      answer && this.#latest.second === -Infinity
        ? { ...answer, observedConcurrency: present.concurrency, observedRps: present.rps }
        : answer;
    const asleep = recommended ? recommended.replicas === 0 : fleet.replicas <= this.#policy.activationScale;
    const waking = asleep && nowMs - this.#loadSeenMs < WAKING_MS;
    const current = nowMs / SECOND_MS - this.#latest.second <= CURRENT_SECONDS ? this.#latest : present;
    const missedMs = this.#missedSeconds * SECOND_MS;
    this.#missedSeconds = 0;
    return {
      recommendation: waking ? this.#wake(present) : recommended,
      blindness: blindnessOf(roll, fleet),
      missedMs,
      currentConcurrency: current.concurrency,
      currentRps: current.rps,
      queuedRequests: present.queued,
      describe: () =>
        `${figure(current.concurrency)} in flight and ${figure(current.rps)} requests a second in the last second, ` +
        `${figure(present.queued)} waiting now; ` +
        `${Math.max(0, fleet.readyReplicas - silentPods)} of ${count(fleet.readyReplicas, 'ready pod')} reporting`,
    };
  }

  #wake({ concurrency, rps, queued }: PresentLoad): Recommendation {
    return {
      replicas: this.#policy.activationScale,
      reason: 'wake',
      observedConcurrency: concurrency,
      observedRps: rps,
      burstLoad: this.metric === 'rps' ? rps : concurrency,
      podTarget: podTotal(this.#policy),
      panic: false,
      account: () => {
        const summary = queued > 0 ? `${count(queued, 'request')} waiting for a pod` : 'requests are arriving';
        return { summary, steps: [`${summary}, too recently for an average`], hints: [] };
      },
    };
  }

  podLoads(fleet: Fleet, nowMs: number): PodLoad[] {
    return this.#ledger.podLoads(fleet, this.#silentPods, nowMs);
  }

  podNames(nowMs: number): string[] {
    return this.#ledger.podNames(nowMs);
  }

  save(): Sections {
    const { second, concurrency, rps } = this.#latest;
    return {
      requests: { numbers: { latest: [second, concurrency, rps, this.#loadSeenMs, this.#missedSeconds] } },
      ledger: this.#ledger.save(),
      [this.algorithm]: { numbers: this.#algorithm.save() },
    };
  }
}
