import { count, figure, formatDuration, formatLatency, SECOND_MS } from '@tidegate/base';
import type { HistoryStep, PastDecision } from '@tidegate/client';
import { everyClaim, signalUnitOf } from '@tidegate/client/claims';
import { conditionsOf } from '@tidegate/client/conditions';
import { lacksTime } from '@tidegate/client/past';
import { roughly } from '@tidegate/client/wording';
import { revisionId } from '@tidegate/protocol';
import { printable, wrap } from '@tidegate/runtime';
import { bullets, formatSettings, INDENT, reasoning, section } from './explanation.ts';
import { formatCondition, formatReason } from './format.ts';
import { formatTable } from './table.ts';
import { formatExactly, formatRange } from './time.ts';

function headline({ at, decision }: PastDecision): string {
  const { desiredReplicas, replicas, readyReplicas, shadow } = decision;
  const wanted = `${shadow ? 'would have had' : 'was to have'} ${count(desiredReplicas, 'pod')}`;
  const had = `When that was decided it had ${figure(replicas)}, with ${figure(readyReplicas)} ready.`;
  return `At ${formatExactly(at)}, ${revisionId(decision)} ${wanted}. ${had}`;
}

function provenance({ at, decision: { time, shard } }: PastDecision): string {
  const ageMs = Date.parse(at) - Date.parse(time);
  const age = formatDuration(ageMs < SECOND_MS ? ageMs : ageMs - (ageMs % SECOND_MS));
  return `Decided at ${ageMs > 0 ? `${formatExactly(time)}, ${age} earlier,` : 'that very moment'} by shard ${shard}.`;
}

function caveats({ observed, abridged, omittedChanges, decision, step, stepMs }: PastDecision): string[] {
  const hasGap = lacksTime(step.knownSeconds ?? 0, stepMs);
  const lacks = decision.steps.length > 0 ? 'its list of pods' : 'its steps and its list of pods';
  return [
    !observed &&
      'Nobody was observing: no shard was deciding for it then, because none was running or the revision had been deleted. This is the last decision that is kept from before.',
    observed &&
      abridged &&
      hasGap &&
      `Some or all of the ${formatDuration(stepMs)} around it is unknown, so nobody may have been observing at that very moment.`,
    abridged &&
      `It is abridged: it comes from the history, which keeps each change and a few samples between them, with figures to three digits and without ${lacks}.`,
    omittedChanges > 0 &&
      `The revision was past its cap, so the history lacks the next ${count(omittedChanges, 'change')}. A later decision may have been in force.`,
  ].filter((sentence) => sentence !== false);
}

type Row = [label: string, mean: number | undefined, peak: number | undefined, format?: (value: number) => string];

function rowsOf(step: HistoryStep, metric: PastDecision['decision']['metric']): Row[] {
  const isQueue = metric === 'messages';
  const claims = (step.claims ?? []).flatMap(({ signal, meanReplicas, replicas, load, peakLoad }): Row[] => {
    const { unit, size } = signalUnitOf(signal, metric);
    const inUnit = (value: number) => `${roughly(value / size)}${unit.startsWith('of ') ? '' : ` ${unit}`}`;
    return [
      [`Load of ${signal}`, load, peakLoad, inUnit],
      [`Pods claimed by ${signal}`, meanReplicas, replicas],
    ];
  });
  return [
    [isQueue ? 'Messages' : 'Requests in flight', step.concurrency, step.peakConcurrency],
    ['Arrivals a second', step.rps, step.peakRps],
    ['Waiting', undefined, step.peakQueued],
    ['Failed a second', step.failedRps, step.peakFailedRps],
    ['Refused a second', step.refusedRps, step.peakRefusedRps],
    ...(step.latency ?? []).map(
      (each): Row => [`Latency, p${each.percentile}`, each.meanMs, each.peakMs, formatLatency],
    ),
    ...claims,
    ['Pods decided', step.meanDesiredReplicas, step.desiredReplicas],
    ['Pods ready', step.meanReadyReplicas, step.readyReplicas],
  ];
}

function figures({ step, stepMs, decision }: PastDecision): string[] {
  const rows = rowsOf(step, decision.metric).flatMap(([label, mean, peak, format = roughly]) =>
    peak === undefined ? [] : [[label, mean === undefined ? '-' : format(mean), format(peak)]],
  );
  if (rows.length === 0) return [`${INDENT}The history has nothing for this time.`];
  const knownMs = (step.knownSeconds ?? 0) * SECOND_MS;
  const coverage = step.known ? `The load is known for ${formatDuration(knownMs)} of it.` : 'The load is unknown.';
  return [...formatTable([['', 'MEAN', 'PEAK'], ...rows], INDENT), ...(knownMs < stepMs ? [INDENT + coverage] : [])];
}

function policy({ settings, abridged, step, decision }: PastDecision): string[] {
  // The policy is kept only in the history, so where that has nothing, no settings does not mean the defaults.
  const isUnknown = settings.length === 0 && !abridged && step.desiredReplicas === undefined;
  if (isUnknown) return [`${INDENT}The history names no key that was set.`];
  const invalid =
    decision.reason === 'invalid-policy' ? [`${INDENT}It could not be used. The last valid one was:`] : [];
  return [...invalid, ...formatSettings(settings)];
}

export function formatPastExplanation(past: PastDecision): string {
  const { decision, step, stepMs } = past;
  const opening = [
    headline(past),
    `${formatReason(decision)}: ${decision.explanation}`,
    provenance(past),
    ...caveats(past),
  ];
  return [
    opening.map((sentence) => wrap(printable(sentence))).join('\n'),
    ...section('Conditions', bullets(conditionsOf(decision).map(formatCondition))),
    ...reasoning(decision, everyClaim(decision), 'What would have changed it'),
    ...section(`From ${formatRange(step.time, Date.parse(step.time) + stepMs)}`, figures(past)),
    ...section('Policy then', policy(past)),
  ].join('\n\n');
}
