import { SECOND_MS } from '@tidegate/base';
import { STORAGE_FAULTS, type StorageProblem } from '@tidegate/bus/shard';
import type { Decision, ObjectiveStatus, SignalClaim } from '@tidegate/core';
import type { Historian } from '@tidegate/history/recording';
import { Counter, Gauge, type Metrics } from '@tidegate/runtime';
import type { Shard } from './shard.ts';

const PREFIX = 'tidegate_aggregator_';

const REVISION_GAUGES: [name: string, field: keyof Decision, help: string][] = [
  ['replicas', 'replicas', 'Pods that the revision has been asked to run.'],
  ['ready_replicas', 'readyReplicas', 'Its pods that are ready.'],
  ['recommended_replicas', 'recommendedReplicas', 'The largest claim.'],
  ['desired_replicas', 'desiredReplicas', "The result after the guard's rules."],
  ['observed_concurrency', 'observedConcurrency', 'Its requests in flight, averaged over the window.'],
  ['queued_requests', 'queuedRequests', 'Its requests that are waiting now.'],
  ['panic', 'panic', '1 while the algorithm is answering a jump in load.'],
  ['held', 'held', '1 while scale is kept because data is missing or cannot be trusted.'],
  ['shadow', 'shadow', '1 where decisions are not applied.'],
];

/** Where a figure is absent, it is unknown. */
const CLAIM_GAUGES: [name: string, read: (claim: SignalClaim) => number | undefined, help: string][] = [
  [
    'claim_replicas',
    ({ known, replicas }) => (known || replicas > 0 ? replicas : undefined),
    'The pods that a signal asks for.',
  ],
  ['claim_load', ({ known, load }) => (known ? load : undefined), 'What it measures, over all pods.'],
  ['claim_known', ({ known }) => Number(known), '1 while all of it can be read.'],
  ['claim_won', ({ won }) => Number(won), '1 for the claim that is the recommendation.'],
];

const inSeconds = (timeMs: number | undefined) => (timeMs === undefined ? undefined : timeMs / SECOND_MS);

/** Only for revisions with a latency objective. Where a figure is absent, it is unknown. */
const OBJECTIVE_GAUGES: [name: string, read: (objective: ObjectiveStatus) => number | undefined, help: string][] = [
  ['objective_seconds', ({ objectiveMs }) => inSeconds(objectiveMs), "The revision's latency objective."],
  [
    'objective_allowed_slow_ratio',
    ({ percentile }) => Number((1 - percentile / 100).toPrecision(10)),
    'The share of requests that may take longer.',
  ],
  [
    'objective_latency_seconds',
    ({ latencyMs }) => inSeconds(latencyMs),
    "The objective's percentile of the recent requests.",
  ],
  ['objective_slow_ratio', ({ slowShare }) => slowShare, 'The share of them that took longer than the objective.'],
  [
    'objective_budget_left_ratio',
    ({ budgetLeft }) => budgetLeft,
    'The share of the allowed slow requests that is unspent; negative when overspent.',
  ],
  [
    'objective_learned_target',
    ({ learnedTarget }) => learnedTarget,
    "The load that a pod carries within the objective, in the unit of the policy's metric.",
  ],
  [
    'objective_reachable_seconds',
    ({ reachableMs }) => inSeconds(reachableMs),
    'While the objective is out of reach, the lowest percentile that more pods could bring.',
  ],
];

export function registerMetrics(
  metrics: Metrics,
  shard: Shard,
  isConnected: () => boolean,
  historian?: Historian,
): void {
  const { tally } = shard;
  const define = (Kind: typeof Counter | typeof Gauge, name: string, help: string, read: Reading, label?: string) =>
    new (Kind as typeof Counter)({
      name: PREFIX + name,
      help,
      labelNames: label ? [label] : [],
      registers: [metrics],
      collect() {
        const reading = read();
        this.reset();
        if (typeof reading === 'number') return this.inc(reading);
        for (const [value, amount] of reading) this.inc({ [label ?? '']: value }, amount);
      },
    });

  define(Counter, 'reports_total', 'Reports accepted.', () => tally.reports);
  define(Counter, 'dropped_reports_total', 'Reports dropped.', () => Object.entries(tally.dropped), 'reason');
  define(Counter, 'decisions_total', 'Decisions made.', () => tally.decisions);
  define(Counter, 'published_decisions_total', 'Decisions stored in the stream.', () => tally.published);
  define(Counter, 'checkpoints_total', 'Periodic checkpoints saved.', () => tally.checkpoints);
  define(
    Counter,
    'refused_writes_total',
    'Writes refused because another shard had written.',
    () => tally.refusedWrites,
  );
  define(Counter, 'failed_writes_total', 'Takeovers and writes that NATS did not complete.', () => tally.failedWrites);
  define(
    Counter,
    'history_writes_total',
    'Saves and filings of history, and those that failed.',
    () => Object.entries(historian?.counts ?? {}),
    'kind',
  );
  define(
    Counter,
    'takeovers_total',
    'Revisions taken, by where their state came from.',
    () => Object.entries(tally.takeovers),
    'from',
  );

  define(Gauge, 'nats_connected', '1 while connected to NATS.', () => Number(isConnected()));
  const faultsOf = (problem: StorageProblem | undefined): [string, number][] =>
    STORAGE_FAULTS.map((fault) => [fault, Number(fault === problem?.fault)]);
  const [storageFaults, historyFaults] = [() => faultsOf(shard.storageProblem), () => faultsOf(shard.historyProblem)];
  define(Gauge, 'storage_problem', '1 while decisions cannot be stored for this cause.', storageFaults, 'cause');
  define(Gauge, 'history_problem', '1 while history cannot be stored for this cause.', historyFaults, 'cause');
  define(Gauge, 'shards', 'Shards that take revisions, this one included.', () => shard.ownership.members.length);
  define(Gauge, 'max_revisions', "This shard's limit; 0 means none.", () => shard.self.maxRevisions);
  define(Gauge, 'owned_revisions', 'Revisions that this shard decides for.', () => shard.owned.length);
  define(
    Gauge,
    'registered_revisions',
    'Revisions in the registry. The same on every shard.',
    () => shard.registeredCount,
  );
  define(
    Gauge,
    'unowned_revisions',
    'Revisions that fit on no shard. The same on every shard.',
    () => shard.unownedCount,
  );
  define(
    Gauge,
    'outdated_senders',
    'Its senders that do not sign their reports with the present key. Absent where there are none.',
    () => shard.outdatedSenders,
    'revision',
  );

  for (const [name, field, help] of REVISION_GAUGES) {
    const read: Reading = () => shard.owned.flatMap(({ id, latest }) => (latest ? [[id, Number(latest[field])]] : []));
    define(Gauge, name, help, read, 'revision');
  }

  for (const [name, read, help] of OBJECTIVE_GAUGES) {
    new Gauge({
      name: PREFIX + name,
      help,
      labelNames: ['revision'],
      registers: [metrics],
      collect() {
        this.reset();
        for (const { id, latest } of shard.owned) {
          const value = latest?.objective && read(latest.objective);
          if (value !== undefined) this.set({ revision: id }, value);
        }
      },
    });
  }

  for (const [name, read, help] of CLAIM_GAUGES) {
    new Gauge({
      name: PREFIX + name,
      help,
      labelNames: ['revision', 'signal'],
      registers: [metrics],
      collect() {
        this.reset();
        for (const { id, latest } of shard.owned) {
          // The gauges above say it all for most revisions, which would otherwise have half as many series again.
          if (!latest || (latest.claims.length === 1 && latest.claims[0]?.signal === 'requests')) continue;
          for (const claim of latest.claims) {
            const value = read(claim);
            if (value !== undefined) this.set({ revision: id, signal: claim.signal }, value);
          }
        }
      },
    });
  }

  // Absent rather than 0, which would add a series for each condition to every healthy revision.
  new Gauge({
    name: `${PREFIX}condition`,
    help: "1 for each condition of the revision's latest decision. Absent otherwise.",
    labelNames: ['revision', 'condition'],
    registers: [metrics],
    collect() {
      this.reset();
      for (const { id, latest } of shard.owned) {
        for (const condition of latest?.conditions ?? []) this.set({ revision: id, condition }, 1);
      }
    },
  });
}

/** One number, or one for each value of a label. */
type Reading = () => number | [label: string, amount: number][];
