// Which figures of a history are charted, and under what titles.
import { count, figure, formatLatency } from '@tidegate/base';
import type { History, HistoryStep } from '@tidegate/client';
import { signalUnitOf } from '@tidegate/client/claims';
import { roughly } from '@tidegate/client/wording';

export interface Panel {
  title: string;
  /** The peak of each step. Undefined where it is unknown. */
  peaks: (number | undefined)[];
  /** The figure at the full height, and its label. */
  top: number;
  topLabel: string;
  rows: number;
}

type Figure = (step: HistoryStep) => number | undefined;

const ROWS = { load: 5, pods: 3, other: 2 };
/** With more signals than this, each claim gets a single row. */
const MOST_TALL_CLAIMS = 3;
const CHARTED_PERCENTILE = 95;

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
/** Short enough for the chart's margin. */
const labelOf = (value: number): string => (value < 100_000 ? roughly(value) : compact.format(value));

const highest = (values: (number | undefined)[]): number =>
  values.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);

/** A shard was deciding, whether or not it saw the load. */
export const isObserved = (step: HistoryStep): boolean => step.known || step.desiredReplicas !== undefined;

/** The peak of what the revision is scaled on. */
export const loadOf = (step: HistoryStep, metric: History['metric']): number | undefined =>
  metric === 'rps' ? step.peakRps : step.peakConcurrency;

function panel(name: string, steps: HistoryStep[], peakOf: Figure, rows: number, format = roughly): Panel {
  const peaks = steps.map(peakOf);
  const top = highest(peaks);
  return { title: `${name}: peak ${format(top)}`, peaks, top, topLabel: labelOf(top), rows };
}

function withMean(base: Panel, steps: HistoryStep[], meanOf: Figure): Panel {
  const known = steps.filter((step) => meanOf(step) !== undefined && step.knownSeconds);
  const seconds = known.reduce((sum, { knownSeconds = 0 }) => sum + knownSeconds, 0);
  const total = known.reduce((sum, step) => sum + (meanOf(step) ?? 0) * (step.knownSeconds ?? 0), 0);
  return seconds > 0 ? { ...base, title: `${base.title}, mean ${roughly(total / seconds)}` } : base;
}

function loadPanels({ steps, metric }: History): Panel[] {
  if (steps.every(({ peakConcurrency }) => peakConcurrency === undefined)) return [];
  const [heldRows, rateRows] = metric === 'rps' ? [ROWS.other, ROWS.load] : [ROWS.load, ROWS.other];
  const name = metric === 'messages' ? 'Messages' : 'Requests in flight';
  const held = panel(name, steps, (step) => step.peakConcurrency, heldRows);
  const rate = panel('Arrivals a second', steps, (step) => step.peakRps, rateRows);
  const both = [withMean(held, steps, (step) => step.concurrency), withMean(rate, steps, (step) => step.rps)];
  return metric === 'rps' ? both.reverse() : both;
}

function troublePanels({ steps }: History): Panel[] {
  // A step with no request has no latency, which is not the same as one that nobody saw.
  const latencyOf: Figure = ({ latency, rps }) =>
    latency?.find(({ percentile }) => percentile === CHARTED_PERCENTILE)?.peakMs ?? (rps === 0 ? 0 : undefined);
  const latency = panel(`Latency, p${CHARTED_PERCENTILE}`, steps, latencyOf, ROWS.other, formatLatency);
  return [
    panel('Failed a second', steps, (step) => step.peakFailedRps, ROWS.other),
    panel('Refused a second', steps, (step) => step.peakRefusedRps, ROWS.other),
    { ...latency, topLabel: formatLatency(latency.top) },
  ].filter(({ top }) => top > 0);
}

/** On one scale, so that pods which were asked for and did not come can be seen. */
function podPanels({ steps }: History): Panel[] {
  const both = [
    panel('Pods decided', steps, (step) => step.desiredReplicas, ROWS.pods, figure),
    panel('Pods ready', steps, (step) => step.readyReplicas, ROWS.pods, figure),
  ];
  const top = highest(both.map((each) => each.top));
  return both.map((each) => ({ ...each, top, topLabel: labelOf(top) }));
}

function claimPanels({ steps, metric }: History): Panel[] {
  const signals = [...new Set(steps.flatMap(({ claims = [] }) => claims.map(({ signal }) => signal)))];
  const rows = signals.length > MOST_TALL_CLAIMS ? 1 : ROWS.other;
  return signals.map((signal) => {
    const claimOf = ({ claims }: HistoryStep) => claims?.find((claim) => claim.signal === signal);
    const { unit, size } = signalUnitOf(signal, metric);
    const load = highest(steps.map((step) => claimOf(step)?.peakLoad)) / size;
    const format = (pods: number) => count(pods, 'pod') + (load > 0 ? ` and ${roughly(load)} ${unit}` : '');
    return panel(`Claim of ${signal}`, steps, (step) => claimOf(step)?.replicas, rows, format);
  });
}

export const panelsOf = (history: History): Panel[] =>
  [loadPanels, troublePanels, claimPanels, podPanels].flatMap((panels) => panels(history));
