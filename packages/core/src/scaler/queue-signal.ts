import { count, figure, SECOND_MS } from '@tidegate/base';
import type { Recommendation } from '../algorithms/algorithm.ts';
import { ArrivalRate } from '../algorithms/queue/arrival-rate.ts';
import { JobTime } from '../algorithms/queue/job-time.ts';
import { recommendWorkers } from '../algorithms/queue/workers.ts';
import { Readings } from '../algorithms/readings.ts';
import { SlidingMaximum } from '../algorithms/windows/sliding-maximum.ts';
import type { Fleet } from '../fleet.ts';
import type { Receipt, Stat } from '../ledger/stat.ts';
import type { Observation } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import { type Labelled, withLabel } from '../policy/signals.ts';
import { restore, type Sections } from '../snapshot/saved.ts';
import type { Signal } from './signal.ts';

/** A job queue as a signal: what queue watchers read from it, and the workers for that. */
export class QueueSignal implements Signal {
  readonly name: string;
  readonly section: string;
  readonly canWake = true;
  readonly flow = { algorithm: 'queue', metric: 'messages' } as const;
  /** One reading tells the whole backlog. */
  readonly historyMs = 0;
  readonly #label: string;
  readonly #policy: Policy;
  readonly #readings: Readings;
  /** The last that was known, however old. */
  readonly #backlog;
  readonly #arrivals: ArrivalRate;
  readonly #jobTime: JobTime;
  readonly #delay: SlidingMaximum;
  #readyWorkers: number;
  /** Some reading has had an arrival rate. */
  #tellsArrivals: boolean;

  constructor({ label, policy }: Labelled, sections: Sections) {
    this.name = this.section = withLabel('queue', label);
    const saved = sections[this.section] ?? {};
    const reading = sections[withLabel('readings', label)]?.reading;
    this.#label = label;
    this.#policy = policy;
    this.#readings = new Readings({ what: label ? this.name : 'the queue', reader: 'queue watcher' }, reading);
    this.#backlog = restore({ ready: 0, inFlight: 0 }, reading);
    this.#arrivals = new ArrivalRate(policy.windowMs, () => (this.#jobSeconds ?? 0) * SECOND_MS, saved.arrivals);
    this.#jobTime = new JobTime(5 * policy.windowMs, saved.jobTime);
    this.#delay = new SlidingMaximum(policy.scaleDownDelayMs / SECOND_MS, saved.delay);
    this.#readyWorkers = Number(saved.workers?.readyWorkers ?? 0);
    this.#tellsArrivals = Boolean(saved.tellsArrivals?.tellsArrivals);
  }

  get #jobSeconds(): number | undefined {
    return this.#policy.secondsToProcessOneJob ?? this.#jobTime.seconds;
  }

  hears({ source, label }: Stat): boolean {
    return source === 'QUEUE' && label === this.#label;
  }

  observe(stat: Stat, nowMs: number): Receipt {
    if (this.#readings.isStale(stat)) return 'duplicate';
    const readyBefore = this.#backlog.ready;
    const sinceMs = this.#readings.note(stat, stat.queueError, nowMs);
    if (stat.queueError) return 'accepted';
    this.#backlog.ready = stat.queuedRequests;
    this.#backlog.inFlight = stat.runningRequests;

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
    const { ready, inFlight } = problem ? { ready: 0, inFlight: 0 } : this.#backlog;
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
    const reading = { ...this.#backlog, ...this.#readings.save() };
    return { [this.section]: queue, [withLabel('readings', this.#label)]: { reading } };
  }
}
