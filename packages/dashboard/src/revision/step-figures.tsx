import { figure, formatDuration, formatLatency, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { HistoryStep, PastDecision } from '@tidegate/client';
import { lacksTime } from '@tidegate/client/past';
import { roughly } from '@tidegate/client/wording';
import { Card, Empty, Table } from '../parts/basics.tsx';
import { formatPeriod, timeOf } from '../time/format.ts';
import { describeMark } from './marks.ts';
import { loadIn, loadUnitIn } from './steps.ts';

type Measure = [label: string, mean: number | undefined, peak: number | undefined, format?: (value: number) => string];

function measuresOf(step: HistoryStep, metric: PastDecision['decision']['metric']): Measure[] {
  const load = loadIn(step, metric);
  const other: Measure =
    metric === 'rps'
      ? ['In flight', step.concurrency, step.peakConcurrency]
      : ['Arrivals a second', step.rps, step.peakRps];
  const all: Measure[] = [
    [`Load, ${loadUnitIn([step], metric)}`, load.mean, load.peak],
    other,
    ['Waiting', undefined, step.peakQueued],
    ['Failed a second', step.failedRps, step.peakFailedRps],
    ['Refused a second', step.refusedRps, step.peakRefusedRps],
    ...(step.latency ?? []).map(
      (each): Measure => [`Latency, p${each.percentile}`, each.meanMs, each.peakMs, formatLatency],
    ),
    ['Ready pods', step.meanReadyReplicas, step.readyReplicas],
    ['Desired pods', step.meanDesiredReplicas, step.desiredReplicas],
  ];
  return all.filter(([, , peak]) => peak !== undefined);
}

/** The figures of the minute around a moment, or of its ten minutes. */
export function StepFigures({ past: { step, stepMs, decision } }: { past: PastDecision }) {
  const period = { fromMs: timeOf(step), toMs: timeOf(step) + stepMs };
  const measures = measuresOf(step, decision.metric);
  const { knownSeconds = 0, states = [] } = step;
  const known = step.known ? `known for ${formatDuration(knownSeconds * SECOND_MS)} of it` : 'unknown';
  const remarks = [
    ...(lacksTime(knownSeconds, stepMs) ? [`The load is ${known}.`] : []),
    ...(states.length > 0 ? [`Marked: ${states.map((state) => describeMark(state).label).join(', ')}.`] : []),
  ];
  const title = stepMs === MINUTE_MS ? 'That minute' : `Those ${figure(stepMs / MINUTE_MS)} minutes`;

  return (
    <Card title={title} aside={formatPeriod(period)}>
      {measures.length === 0 ? (
        <Empty>No figures are stored for this time.</Empty>
      ) : (
        <>
          {remarks.length > 0 && <p class="muted">{remarks.join(' ')}</p>}
          <Table headings={['Figure', '#Mean', '#Peak']} look="dense">
            {measures.map(([label, mean, peak, format = roughly]) => (
              <tr key={label}>
                <th scope="row">{label}</th>
                <td class="number">{mean === undefined ? '' : format(mean)}</td>
                <td class="number">{peak === undefined ? '' : format(peak)}</td>
              </tr>
            ))}
          </Table>
        </>
      )}
    </Card>
  );
}
