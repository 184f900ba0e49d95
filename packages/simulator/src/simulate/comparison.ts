import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { count, figure, formatDuration, HOUR_MS, percent, SECOND_MS } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import { objectiveOf } from '@tidegate/core/policy';
import { DateTime } from 'luxon';
import type { Outcome } from '../model/outcome.ts';
import { type Scenario, startMsOf } from '../model/scenario.ts';
import { Simulation } from '../model/simulation.ts';
import { type Contender, enter, objectiveFor } from './contender.ts';

export interface Result {
  label: string;
  policy: Policy;
  outcome: Outcome;
}

export interface Comparison {
  scenario: Scenario;
  seed: number;
  results: Result[];
}

export interface Watcher {
  /** Called a few times a second on long runs. */
  progress(label: string, share: number): void;
  signal: AbortSignal;
}

const SLICE_MS = 200;

export async function compare(
  scenario: Scenario,
  contenders: Contender[],
  seed: number,
  watcher?: Watcher,
): Promise<Comparison> {
  // Every policy is read first, so that a mistake in the last does not wait for the others to run.
  const entered = contenders.map((contender) => ({
    label: contender.label,
    objective: objectiveFor(contender, scenario),
    ...enter(contender, scenario),
  }));
  if (
    scenario.dateDoubt &&
    entered.some(({ policy, controller }) => policy.schedule?.length || controller.followsClock)
  )
    throw scenario.dateDoubt;
  const results: Result[] = [];
  for (const { label, policy, controller, objective } of entered) {
    const simulation = new Simulation(scenario, policy, controller, seed, objective);
    let sliceEndMs = performance.now() + SLICE_MS;
    while (!simulation.done) {
      simulation.step();
      if (performance.now() < sliceEndMs) continue;
      watcher?.progress(label, simulation.shareDone);
      await yieldToEvents();
      if (watcher?.signal.aborted) throw new Error('interrupted');
      sliceEndMs = performance.now() + SLICE_MS;
    }
    results.push({ label, policy, outcome: simulation.outcome });
  }
  return { scenario, seed, results };
}

const podHoursOf = ({ podSeconds }: Outcome): number => (podSeconds * SECOND_MS) / HOUR_MS;

export function summaryOf({ label, policy, outcome }: Result) {
  const { requests, late, failed, p99DelayMs, podSeconds, podStarts, peakPods } = outcome;
  return {
    policy: label,
    requests,
    late,
    failed,
    p99DelayMs,
    podSeconds,
    podHours: podHoursOf(outcome),
    podStarts,
    peakPods,
    ...(outcome.objective && {
      objective: { ...outcome.objective.result, followed: objectiveOf(policy) !== undefined },
    }),
  };
}

/** A heading, and a row for each policy. */
export function tableOf({ results }: Comparison): string[][] {
  const rows = results
    .map(summaryOf)
    .map((summary) => [
      summary.policy,
      `${((100 * summary.late) / Math.max(1, summary.requests)).toFixed(2)}%`,
      figure(summary.failed),
      formatDuration(summary.p99DelayMs),
      figure(summary.podSeconds),
      figure(summary.podStarts),
      figure(summary.peakPods),
    ]);
  return [['Policy', 'Late', 'Failed', 'p99 delay', 'Pod-seconds', 'Pod starts', 'Most pods'], ...rows];
}

/** A sentence for each policy after the first, against the first. */
export function verdictsOf({ results: [first, ...others] }: Comparison): string[] {
  if (!first) return [];
  const before = first.outcome;
  return others.map(({ label, outcome }) => {
    const change = outcome.podSeconds / before.podSeconds - 1;
    const share =
      Number.isFinite(change) && change !== 0 ? ` (${percent(Math.abs(change))} ${change < 0 ? 'fewer' : 'more'})` : '';
    const hours = `${figure(podHoursOf(outcome))} pod-hours against ${figure(podHoursOf(before))}${share}`;
    return `Beside ${first.label}, ${label} takes ${hours}, with ${count(outcome.late, 'late request')} against ${figure(before.late)}.`;
  });
}

function describeStart(scenario: Scenario, results: Result[]): string[] {
  const policy = results.find((result) => result.policy.schedule?.length)?.policy;
  if (!policy) return [];
  const zone = policy.scheduleTimeZone ?? 'UTC';
  const start = DateTime.fromMillis(startMsOf(scenario), { zone, locale: 'en-US' }).toFormat('ccc yyyy-MM-dd HH:mm');
  const ignored = results.some(({ label }) => label.startsWith('hpa')) ? ', which the HPA does not have,' : '';
  return [`For the schedule${ignored} it starts on ${start} ${zone}; --start sets another time.`];
}

/** What was assumed, as sentences. */
export function assumptionsOf({ scenario, seed, results }: Comparison): string[] {
  const { app, annotations, replicas, lateAfterMs } = scenario;
  const policy = Object.entries(annotations).map(([name, value]) => `${name.split('/').at(-1)} ${value}`);
  return [
    `${count(results[0]?.outcome.requests ?? 0, 'request')} in ${formatDuration(scenario.durationMs)}.`,
    scenario.hasDurations
      ? `${figure((100 * app.cpuMs) / (app.cpuMs + app.waitMs))}% of a request's duration is CPU time.`
      : `A request takes ${figure(app.cpuMs)} ms of CPU and waits ${figure(app.waitMs)} ms, on average.`,
    `Pods: ${replicas} at first, ${figure(app.cores)}-core, ${formatDuration(app.startupMs)} to start.`,
    `Policy: ${policy.join(', ') || 'the defaults'}.`,
    ...describeStart(scenario, results),
    `Late means failed, or ${formatDuration(lateAfterMs)} slower than on an idle pod; the p99 delay leaves failed ones out.`,
    `This is a simulation (seed ${seed}): it has no network, and clients ${scenario.clients?.retries ? 'ask again at once' : 'never back off'}.`,
  ];
}
