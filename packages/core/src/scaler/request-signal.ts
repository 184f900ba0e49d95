import { count, figure, listSome, percent, SECOND_MS } from '@tidegate/base';
import type { Algorithm, Recommendation } from '../algorithms/algorithm.ts';
import { algorithms } from '../algorithms/index.ts';
import type { PodLoad } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import { Failures } from '../ledger/failures.ts';
import { Ledger } from '../ledger/ledger.ts';
import type { RollCall } from '../ledger/roll-call.ts';
import { hasLoad, type Receipt, type Stat } from '../ledger/stat.ts';
import { type Blindness, FEW_SILENT_SHARE, type LoadSecond, type Observation, type PresentLoad } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import { objectiveOf, podTotal } from '../policy/targets.ts';
import { restore, type Sections } from '../snapshot/saved.ts';
import type { Signal } from './signal.ts';

/** The latest finished second is shown as the current load for this long. */
const CURRENT_SECONDS = 3;
/** A request takes up to this long to pass through the ledger and the algorithm's step. A wake cannot wait for that. */
const WAKING_MS = 5 * SECOND_MS;

/** All that owe a report. */
const readyPodsOf = ({ readyReplicas, readyPods = [] }: Fleet) => Math.max(readyReplicas, readyPods.length);

function blindnessOf({ silentPods, silentActivators }: RollCall, fleet: Fleet): Blindness | undefined {
  if (silentActivators.length > 0) {
    const names = () => listSome(silentActivators.map(({ name }) => name));
    return { reason: 'missing-data', describe: () => `activator ${names()} stopped reporting while it had requests` };
  }
  if (silentPods === 0) return undefined;
  return {
    reason: 'missing-data',
    fewSilentPods: silentPods < FEW_SILENT_SHARE * fleet.readyReplicas ? silentPods : undefined,
    describe: () => `no report from ${silentPods} of ${count(readyPodsOf(fleet), 'ready pod')}`,
  };
}

/** A revision's requests as a signal: the ledger, and the policy's algorithm. */
export class RequestSignal implements Signal {
  readonly name = 'requests';
  readonly section: string;
  readonly canWake = true;
  readonly flow: Signal['flow'];
  readonly historyMs: number;
  readonly #policy: Policy;
  readonly #algorithm: Algorithm;
  readonly #ledger: Ledger;
  readonly #failures: Failures;
  readonly #latest;
  #silentPods = 0;

  constructor(policy: Policy, saved: Sections, onSecond?: (load: LoadSecond) => void) {
    this.section = policy.algorithm;
    this.flow = { algorithm: policy.algorithm, metric: policy.metric };
    this.historyMs = policy.windowMs;
    this.#policy = policy;
    this.#algorithm = algorithms[policy.algorithm](policy, saved[policy.algorithm]);
    this.#ledger = new Ledger(
      policy.windowMs,
      (load) => {
        this.#record(load);
        onSecond?.(load);
      },
      saved.ledger,
      objectiveOf(policy) !== undefined,
    );
    this.#failures = new Failures(saved.requests?.failures);
    // The latest finished second, when a report last showed requests, and the seconds missed since the last decision.
    this.#latest = restore(
      { second: -Infinity, concurrency: 0, rps: 0, loadSeenMs: -Infinity, missedSeconds: 0 },
      saved.requests?.latest,
    );
  }

  #record(load: LoadSecond): void {
    this.#algorithm.record(load);
    this.#failures.record(load);
    this.#latest.second = load.second;
    this.#latest.concurrency = load.concurrency;
    this.#latest.rps = load.rps;
    this.#latest.missedSeconds += load.missedSeconds ?? 0;
  }

  hears({ source }: Stat): boolean {
    return source === 'SIDECAR' || source === 'ACTIVATOR';
  }

  observe(stat: Stat, nowMs: number): Receipt {
    const receipt = this.#ledger.observe(stat, nowMs);
    if (receipt === 'accepted' && hasLoad(stat)) this.#latest.loadSeenMs = nowMs;
    return receipt;
  }

  recommend(fleet: Fleet, nowMs: number): [Observation, Recommendation | undefined] {
    const roll = this.#ledger.settle(fleet, nowMs);
    const { present, silentPods } = roll;
    const { settledSecond } = this.#ledger;
    this.#silentPods = silentPods;
    // Nothing reports at zero pods, so nothing would end the failing there.
    const failedShare = this.#failures.isFailing && fleet.replicas > 0 ? this.#failures.share : 0;
    // Until a second is complete, the reports that happen to be in are only a part of the running pods' load.
    const unknown = this.#latest.second === -Infinity && silentPods > 0;
    const answer = unknown
      ? undefined
      : this.#algorithm.recommend({ fleet, present, nowMs, settledSecond, failedShare });
    // With no finished second, an average would read as no load.
    const recommended =
      answer && this.#latest.second === -Infinity
        ? { ...answer, observedConcurrency: present.concurrency, observedRps: present.rps }
        : answer;
    const asleep = recommended ? recommended.replicas === 0 : fleet.replicas <= this.#policy.activationScale;
    const waking = asleep && nowMs - this.#latest.loadSeenMs < WAKING_MS;
    const { concurrency, rps } = nowMs / SECOND_MS - this.#latest.second <= CURRENT_SECONDS ? this.#latest : present;
    const missedMs = this.#latest.missedSeconds * SECOND_MS;
    this.#latest.missedSeconds = 0;
    const observation: Observation = {
      isFailing: failedShare > 0,
      objective: this.#algorithm.objectiveAt?.(nowMs),
      blindness: blindnessOf(roll, fleet),
      missedMs,
      currentConcurrency: concurrency,
      currentRps: rps,
      queuedRequests: present.queued,
      describe: () =>
        `${figure(concurrency)} in flight and ${figure(rps)} requests a second in the last second, ` +
        `${figure(present.queued)} waiting now${failedShare > 0 ? `, and ${percent(failedShare)} failing` : ''}; ` +
        `${Math.max(0, readyPodsOf(fleet) - silentPods)} of ${count(readyPodsOf(fleet), 'ready pod')} reporting`,
    };
    return [observation, waking ? this.#wake(present) : recommended];
  }

  #wake({ concurrency, rps, queued }: PresentLoad): Recommendation {
    return {
      replicas: this.#policy.activationScale,
      reason: 'wake',
      observedConcurrency: concurrency,
      observedRps: rps,
      burstLoad: this.#policy.metric === 'rps' ? rps : concurrency,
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
    return {
      requests: { latest: { ...this.#latest }, failures: this.#failures.save() },
      ledger: this.#ledger.save(),
      [this.section]: this.#algorithm.save(),
    };
  }
}
