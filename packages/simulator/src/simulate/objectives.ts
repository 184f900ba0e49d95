// How the policies of a comparison fared against their latency objectives.
import { figure, finePercent, formatLatency } from '@tidegate/base';
import { objectiveOf } from '@tidegate/core/policy';
import type { ObjectiveResult } from '../model/objective-score.ts';
import type { Comparison, Result } from './comparison.ts';

const STATES: Record<ObjectiveResult['state'], string> = {
  met: 'met',
  missed: 'missed',
  unreachable: 'out of reach',
  'too-few-requests': 'no requests',
};

type Judged = Result & { score: ObjectiveResult };

const judgedIn = ({ results }: Comparison): Judged[] =>
  results.flatMap((result) =>
    result.outcome.objective ? [{ ...result, score: result.outcome.objective.result }] : [],
  );

const goalOf = ({ percentile, objectiveMs }: ObjectiveResult) => `p${percentile} ${formatLatency(objectiveMs)}`;

function rowOf({ label, policy, outcome, score }: Judged): string[] {
  const { state, latencyMs, slowShare, learnedTarget } = score;
  const unit = policy.metric === 'rps' ? 'req/s' : 'in flight';
  const noLatency = slowShare === undefined ? '-' : 'failed';
  return [
    label,
    goalOf(score),
    latencyMs === undefined ? noLatency : formatLatency(latencyMs),
    slowShare === undefined ? '-' : finePercent(slowShare),
    STATES[state],
    figure(outcome.podSeconds),
    figure(outcome.peakPods),
    learnedTarget === undefined ? '-' : `${figure(Number(learnedTarget.toPrecision(3)))} ${unit}`,
  ];
}

/** A heading, and a row for each policy that has an objective. Empty if none has. */
export function objectiveTableOf(comparison: Comparison): string[][] {
  const rows = judgedIn(comparison).map(rowOf);
  const heading = ['Policy', 'Objective', 'Reached', 'Slow', 'Result', 'Pod-seconds', 'Most pods', 'Learned target'];
  return rows.length > 0 ? [heading, ...rows] : [];
}

function describeUnfollowed(judged: Judged[]): string[] {
  const labels = judged.filter(({ policy }) => !objectiveOf(policy)).map(({ label }) => label);
  if (labels.length === 0) return [];
  return [
    `Only adaptive can follow an objective. These ran without it, and are judged against it all the same: ${labels.join(', ')}. The default target may not suit the app at all, so for a fair comparison tune them, as in --compare knative:target=10.`,
  ];
}

function describeUnreachable(judged: Judged[]): string[] {
  const sentences = judged.flatMap(({ score }) =>
    score.reachableMs === undefined
      ? []
      : [
          `With an idle pod for every request, p${score.percentile} would still be ${formatLatency(score.reachableMs)}.`,
        ],
  );
  return [...new Set(sentences)];
}

function describeCapacity({ scenario: { app } }: Comparison, judged: Judged[]): string {
  if (app.cpuMs > 0) return 'What a pod can carry follows from --cpu-time and --cores, so set them to match your app.';
  return judged.some(({ policy }) => policy.concurrencyLimit === 0)
    ? 'These requests take no CPU, so a pod never fills up and its latency does not rise with load. Give it a capacity with --cpu-time or --concurrency-limit.'
    : 'What a pod can carry follows from --concurrency-limit, so set it to match your app.';
}

/** Paragraphs to go with the table. */
export function objectiveNotesOf(comparison: Comparison): string[] {
  const judged = judgedIn(comparison);
  if (judged.length === 0) return [];
  const reading = 'Reached is the percentile over the whole run, and a request that failed counts as slow.';
  return [
    [reading, ...describeUnreachable(judged), describeCapacity(comparison, judged)].join(' '),
    ...describeUnfollowed(judged),
  ];
}
