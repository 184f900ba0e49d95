import { count, figure, SECOND_MS } from '@tidegate/base';
import type { Recommendation } from '../algorithms/algorithm.ts';
import { ArrivalRate } from '../algorithms/queue/arrival-rate.ts';
import { JobTime } from '../algorithms/queue/job-time.ts';
import { RecentJobs } from '../algorithms/queue/recent-jobs.ts';
import { recommendWorkers } from '../algorithms/queue/workers.ts';
import { Readings } from '../algorithms/readings.ts';
import { SlidingMaximum } from '../algorithms/windows/sliding-maximum.ts';
import type { Fleet } from '../fleet.ts';
import { completeQueueState, type QueueState, type Receipt, type Stat } from '../ledger/stat.ts';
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
  #state: QueueState;
  /** When a queue that tells no rate last said that a job had come or gone. */
  #changedAtMs: number;
  readonly #recentJobs: RecentJobs;
  readonly #mostReady: SlidingMaximum;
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
    this.#readings = new Readings({ what: label ? this.name : undefined, reader: 'queue watcher' }, reading);
    this.#backlog = restore({ ready: 0, inFlight: 0 }, reading);
    this.#state = restore(completeQueueState(), saved.state);
    this.#changedAtMs = Number(saved.change?.changedAtMs ?? -Infinity);
    this.#recentJobs = new RecentJobs(saved.recentJobs);
    this.#mostReady = new SlidingMaximum(policy.windowMs / SECOND_MS + 1, saved.mostReady);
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
    const before = { ...this.#backlog };
    const sinceMs = this.#readings.note(stat, stat.queueError, nowMs);
    if (stat.queueError) return 'accepted';
    this.#backlog.ready = stat.queuedRequests;
    this.#backlog.inFlight = stat.runningRequests;
    this.#state = stat.queueState ?? completeQueueState();
    // A worker may ask ahead all through a long job, and only the job time tells when that must be over.
    if (this.#policy.secondsToProcessOneJob === undefined) this.#state = { ...this.#state, idleWorkers: 0 };
    if (this.#state.changed) this.#changedAtMs = nowMs;

    const periodMs = stat.periodMs || SECOND_MS;
    // With two watchers, half of each period is already told.
    const newMs = Math.min(periodMs, sinceMs);
    this.#noteTakenJobs(before, (stat.completedCount * newMs) / SECOND_MS, newMs / periodMs, nowMs);
    const { requestCount, completedCount, meanServiceSeconds } = stat;
    this.#tellsArrivals ||= stat.queueArrivalsKnown || requestCount > 0;
    // A sender need not mark its zeros as known, and without them one burst would read as a lasting rate.
    // Only a first reading is passed over, since a rate takes two.
    if (this.#tellsArrivals || sinceMs < Infinity) this.#arrivals.record(requestCount, periodMs, nowMs);

    // While every worker has a job waiting, completions are all that they can do, one job at a time or many.
    const workers = Math.min(this.#readyWorkers, this.#state.limit ? this.#state.mostWorkers : Infinity);
    const saturated = Math.min(before.ready, stat.queuedRequests) >= workers;
    const busyWorkers = completedCount * meanServiceSeconds || (saturated ? workers : 0);
    if (busyWorkers > 0) this.#jobTime.record(busyWorkers, completedCount, newMs);
    return 'accepted';
  }

  /** @param newShare The part of the reading's period that no other reading has covered. */
  #noteTakenJobs(before: { ready: number; inFlight: number }, completed: number, newShare: number, nowMs: number) {
    const { inFlightHidden, inFlightMayWait, changed, ackWaitMs } = this.#state;
    const { windowMs, secondsToProcessOneJob } = this.#policy;
    if (inFlightHidden) {
      const fall = before.ready - this.#backlog.ready;
      // A change that leaves no more waiting is a job taken.
      const taken = Math.max(fall, changed && fall >= 0 ? newShare : 0);
      const spanMs = (secondsToProcessOneJob ?? 0) * SECOND_MS;
      this.#recentJobs.record(spanMs > 0 ? taken : 0, spanMs, nowMs);
    } else {
      const taken = inFlightMayWait ? this.#backlog.inFlight - before.inFlight + completed : 0;
      this.#recentJobs.record(taken, Math.max(windowMs, ackWaitMs, (this.#jobSeconds ?? 0) * SECOND_MS), nowMs);
    }
  }

  /**
   * With no job time to end them, every job of a steady trickle would keep a worker. So only what the queue has lost
   * over the window is then taken to be in hand, as after a burst.
   */
  #jobsInHand(nowMs: number): number {
    if (!this.#state.inFlightHidden || this.#policy.secondsToProcessOneJob !== undefined) return this.#recentJobs.count;
    return this.#mostReady.record(Math.floor(nowMs / SECOND_MS), this.#backlog.ready) - this.#backlog.ready;
  }

  recommend(fleet: Fleet, nowMs: number): [Observation, Recommendation | undefined] {
    this.#readyWorkers = fleet.readyReplicas;
    // No worker of ours has them.
    if (fleet.replicas === 0) this.#recentJobs.forget();
    const problem = this.#readings.problem(nowMs);
    const { ready, inFlight } = problem ? { ready: 0, inFlight: 0 } : this.#backlog;
    const arrivalsPerSecond = problem || !this.#tellsArrivals ? undefined : this.#arrivals.perSecond(ready, nowMs);
    const isFlowing = Boolean(arrivalsPerSecond) || nowMs - this.#changedAtMs < this.#policy.windowMs;
    const feed = { inFlight, recentJobs: this.#jobsInHand(nowMs), state: this.#state };
    const load = { ...feed, ready, arrivalsPerSecond, isFlowing, jobSeconds: this.#jobSeconds };
    const taken = () => (feed.state.inFlightHidden ? 'an unknown number' : figure(inFlight));
    const delayed = (workers: number) => this.#delay.record(Math.floor(nowMs / SECOND_MS), workers);
    const arriving = () =>
      arrivalsPerSecond === undefined ? '' : `, with ${figure(arrivalsPerSecond)} arriving a second`;
    const observation: Observation = {
      blindness: problem ? { reason: 'queue-unavailable', describe: () => problem } : undefined,
      missedMs: 0,
      currentConcurrency: ready + inFlight,
      currentRps: arrivalsPerSecond ?? 0,
      queuedRequests: ready,
      describe: () => problem ?? `${count(ready, 'message')} ready and ${taken()} in flight${arriving()}`,
    };
    return [observation, problem ? undefined : recommendWorkers(load, fleet, this.#policy, delayed)];
  }

  podLoads = () => [];
  podNames = () => [];

  save(): Sections {
    const queue = {
      state: { ...this.#state },
      change: { changedAtMs: this.#changedAtMs },
      recentJobs: this.#recentJobs.save(),
      mostReady: this.#mostReady.save(),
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
