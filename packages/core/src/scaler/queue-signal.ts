import { count, figure, SECOND_MS } from '@tidegate/base';
import type { Recommendation } from '../algorithms/algorithm.ts';
import { ArrivalRate } from '../algorithms/queue/arrival-rate.ts';
import { JobTime } from '../algorithms/queue/job-time.ts';
import { Readings } from '../algorithms/queue/readings.ts';
import { recommendWorkers } from '../algorithms/queue/workers.ts';
import { SlidingMaximum } from '../algorithms/windows/sliding-maximum.ts';
import type { Fleet } from '../fleet.ts';
import type { Receipt, Stat } from '../ledger/stat.ts';
import type { Observation } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import type { Sections } from '../snapshot/saved.ts';
import type { Signal } from './signal.ts';

/** A job queue as a signal: what queue watchers read from it, and the workers for that. */
export class QueueSignal implements Signal {
  readonly algorithm = 'queue';
  readonly metric = 'messages';
  /** One reading tells the whole backlog. */
  readonly historyMs = 0;
  readonly #policy: Policy;
  readonly #readings: Readings;
  readonly #arrivals: ArrivalRate;
  readonly #jobTime: JobTime;
  readonly #delay: SlidingMaximum;
  #readyWorkers: number;
  /** Some reading has had an arrival rate. */
  #tellsArrivals: boolean;

  constructor(policy: Policy, sections: Sections) {
    const saved = sections.queue ?? {};
    this.#policy = policy;
    this.#readings = new Readings(sections.readings?.reading);
    this.#arrivals = new ArrivalRate(policy.windowMs, () => (this.#jobSeconds ?? 0) * SECOND_MS, saved.arrivals);
    this.#jobTime = new JobTime(5 * policy.windowMs, saved.jobTime);
    this.#delay = new SlidingMaximum(policy.scaleDownDelayMs / SECOND_MS, saved.delay);
    this.#readyWorkers = Number(saved.workers?.readyWorkers ?? 0);
    this.#tellsArrivals = Boolean(saved.tellsArrivals?.tellsArrivals);
  }

  get #jobSeconds(): number | undefined {
    return this.#policy.secondsToProcessOneJob ?? this.#jobTime.seconds;
  }

  observe(stat: Stat, nowMs: number): Receipt {
    if (stat.source !== 'QUEUE') return 'invalid';
    if (this.#readings.isStale(stat)) return 'duplicate';
    const readyBefore = this.#readings.last.ready;
    const sinceMs = this.#readings.note(stat, nowMs);
    if (stat.queueError) return 'accepted';

    const periodMs = stat.periodMs || SECOND_MS;
    const { requestCount, completedCount, meanServiceSeconds } = stat;
    this.#tellsArrivals ||= stat.queueArrivalsKnown || requestCount > 0;
    // A sender need not mark its zeros as known, and without them one burst would read as a lasting rate.
    // Only a first reading is passed over, since a rate takes two.
    if (this.#tellsArrivals || sinceMs < Infinity) this.#arrivals.record(requestCount, periodMs, nowMs);

    // While every worker has a job waiting, completions are all that they can do, one job at a time or many.
    const workers = this.#readyWorkers;
    const saturated = Math.min(readyBefore, stat.queuedRequests) >= workers;
    const busyWorkers = completedCount * meanServiceSeconds || (saturated ? workers : 0);
    if (busyWorkers > 0) this.#jobTime.record(busyWorkers, completedCount, Math.min(periodMs, sinceMs));
    return 'accepted';
  }

  recommend({ replicas, readyReplicas }: Fleet, nowMs: number): [Observation, Recommendation | undefined] {
    this.#readyWorkers = readyReplicas;
    const problem = this.#readings.problem(nowMs);
    const { ready, inFlight } = problem ? { ready: 0, inFlight: 0 } : this.#readings.last;
    const arrivalsPerSecond = problem || !this.#tellsArrivals ? undefined : this.#arrivals.perSecond(ready, nowMs);
    const load = { ready, inFlight, arrivalsPerSecond, jobSeconds: this.#jobSeconds };
    const delayed = (workers: number) => this.#delay.record(Math.floor(nowMs / SECOND_MS), workers);
    const arriving = () =>
      arrivalsPerSecond === undefined ? '' : `, with ${figure(arrivalsPerSecond)} arriving a second`;
    const observation: Observation = {
      blindness: problem ? { reason: 'queue-unavailable', describe: () => problem } : undefined,
      missedMs: 0,
      currentConcurrency: ready + inFlight,
      currentRps: arrivalsPerSecond ?? 0,
      queuedRequests: ready,
      describe: () => problem ?? `${count(ready, 'message')} ready and ${figure(inFlight)} in flight${arriving()}`,
    };
    return [observation, problem ? undefined : recommendWorkers(load, replicas, this.#policy, delayed)];
  }

  podLoads = () => [];
  podNames = () => [];

  save(): Sections {
    const queue = {
      arrivals: this.#arrivals.save(),
      jobTime: this.#jobTime.save(),
      delay: this.#delay.save(),
      workers: { readyWorkers: this.#readyWorkers },
      tellsArrivals: { tellsArrivals: this.#tellsArrivals },
    };
    return { queue, readings: { reading: this.#readings.save() } };
  }
}
