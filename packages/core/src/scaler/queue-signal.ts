import { count, figure, SECOND_MS } from '@tidegate/base';
import { ArrivalRate } from '../algorithms/queue/arrival-rate.ts';
import { JobTime } from '../algorithms/queue/job-time.ts';
import { Readings } from '../algorithms/queue/readings.ts';
import { recommendWorkers } from '../algorithms/queue/workers.ts';
import { SlidingMaximum } from '../algorithms/windows/sliding-maximum.ts';
import type { Fleet } from '../fleet.ts';
import type { Stat } from '../ledger/stat.ts';
import type { Policy } from '../policy/policy.ts';
import type { Sections } from '../snapshot.ts';
import type { Sizer, Sizing } from './signal.ts';
import type { Receipt } from './types.ts';

/** Sizes workers on what queue watchers read from their queue. */
export class QueueSizer implements Sizer {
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
    const saved = sections.queue?.numbers ?? {};
    this.#policy = policy;
    this.#readings = new Readings(sections.readings);
    this.#arrivals = new ArrivalRate(policy.windowMs, () => (this.#jobSeconds ?? 0) * SECOND_MS, saved.arrivals);
    this.#jobTime = new JobTime(5 * policy.windowMs, saved.jobTime);
    this.#delay = new SlidingMaximum(policy.scaleDownDelayMs / SECOND_MS, saved.delay);
    this.#readyWorkers = saved.workers?.[0] ?? 0;
    this.#tellsArrivals = saved.tellsArrivals?.[0] === 1;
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

  size({ replicas, readyReplicas }: Fleet, nowMs: number): Sizing {
    this.#readyWorkers = readyReplicas;
    const problem = this.#readings.problem(nowMs);
    const { ready, inFlight } = problem ? { ready: 0, inFlight: 0 } : this.#readings.last;
    const arrivalsPerSecond = problem || !this.#tellsArrivals ? undefined : this.#arrivals.perSecond(ready, nowMs);
    const load = { ready, inFlight, arrivalsPerSecond, jobSeconds: this.#jobSeconds };
    const delayed = (workers: number) => this.#delay.record(Math.floor(nowMs / SECOND_MS), workers);
    const arriving = () =>
      arrivalsPerSecond === undefined ? '' : `, with ${figure(arrivalsPerSecond)} arriving a second`;
    return {
      recommendation: problem ? undefined : recommendWorkers(load, replicas, this.#policy, delayed),
      blindness: problem ? { reason: 'queue-unavailable', describe: () => problem } : undefined,
      missedMs: 0,
      currentConcurrency: ready + inFlight,
      currentRps: arrivalsPerSecond ?? 0,
      queuedRequests: ready,
      describe: () => problem ?? `${count(ready, 'message')} ready and ${figure(inFlight)} in flight${arriving()}`,
    };
  }

  podLoads = () => [];
  podNames = () => [];

  save(): Sections {
    const numbers = {
      arrivals: this.#arrivals.save(),
      jobTime: this.#jobTime.save(),
      delay: this.#delay.save(),
      workers: [this.#readyWorkers],
      tellsArrivals: [+this.#tellsArrivals],
    };
    return { queue: { numbers }, readings: this.#readings.save() };
  }
}
