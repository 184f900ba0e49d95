import { HOUR_MS, SECOND_MS } from '@tidegate/base';
import { boolean, decimal, decimalWhere, duration, integer, oneOf, type ValueType } from '@tidegate/base/values';
import type { PolicyKeys } from './key.ts';

export interface Disruption {
  amount: number;
  unit: 'pods' | 'percent';
}

const disruption: ValueType<Disruption> = {
  placeholder: 'N|N%',
  expected: 'a number of pods such as 2, or a percentage from 0% to 100%',
  read(text) {
    const unit = text.endsWith('%') ? 'percent' : 'pods';
    const amount = unit === 'percent' ? decimal(0, 100).read(text.slice(0, -1)) : integer(0).read(text);
    return amount === undefined ? undefined : { amount, unit };
  },
};

const rate = decimalWhere('a number above 1', (value) => value > 1);

/** What the algorithms and the guard read. */
export const scalingKeys = {
  algorithm: {
    name: 'algorithm',
    type: oneOf(['adaptive', 'knative']),
    default: 'adaptive',
    help: "How load becomes a number of pods. adaptive sizes for offered load and learns what a pod can take; knative gives exactly Knative's answers.",
  },
  metric: {
    name: 'metric',
    type: oneOf(['concurrency', 'rps']),
    default: 'concurrency',
    help: 'What target counts: requests in flight at one time, or requests per second.',
    knative: ['metric'],
    flagAliases: ['scale-metric'],
  },
  target: {
    name: 'target',
    type: decimal(0.01, 1e9),
    whenUnset: 'the concurrency-limit, else 100; 200 for rps',
    help: 'The load that fills one pod. Pods are added before that; see target-utilization-percentage.',
    knative: ['target'],
    flagAliases: ['scale-target', 'concurrency-target'],
  },
  targetUtilizationPercentage: {
    name: 'target-utilization-percentage',
    type: decimal(1, 100),
    whenUnset: 'knative: 70; adaptive: chosen from the size of the fleet and the noise in its load',
    help: 'How full to keep pods. With target 10 and 70 here, there is a pod for every 7 requests in flight.',
    knative: ['target-utilization-percentage', 'targetUtilizationPercentage'],
    flagAliases: ['scale-utilization', 'concurrency-utilization'],
  },
  windowMs: {
    name: 'window',
    type: duration({ minMs: 6 * SECOND_MS, maxMs: HOUR_MS, wholeSeconds: true }),
    default: '60s',
    help: 'How far back load is averaged, not how often anything happens: decisions are made every second or two, and at once on a jump. Zero is reached once a whole window has passed with no request, unless adaptive has seen bursts recur.',
    knative: ['window'],
    flagAliases: ['scale-window', 'autoscale-window'],
  },
  minScale: {
    name: 'min-scale',
    type: integer(0),
    default: '0',
    help: 'The fewest pods. 0 allows scale to zero.',
    knative: ['min-scale', 'minScale'],
    flagAliases: ['scale-min'],
  },
  maxScale: {
    name: 'max-scale',
    type: integer(0),
    default: '0',
    help: 'The most pods. 0 means no limit.',
    knative: ['max-scale', 'maxScale'],
    flagAliases: ['scale-max'],
  },
  maxScaleLimit: {
    name: 'max-scale-limit',
    type: integer(0),
    default: '0',
    help: 'The largest max-scale that any revision may have. 0 means no limit.',
    placement: 'operator',
  },
  initialScale: {
    name: 'initial-scale',
    type: integer(0),
    default: '0',
    help: 'The fewest pods of a new revision, until that many have been ready once. An adopted workload starts from the number it has.',
    knative: ['initial-scale', 'initialScale'],
    flagAliases: ['scale-init'],
  },
  activationScale: {
    name: 'activation-scale',
    type: integer(1),
    default: '1',
    help: 'The fewest pods while there is any load.',
    knative: ['activation-scale'],
    flagAliases: ['scale-activation'],
  },
  targetBurstCapacity: {
    name: 'target-burst-capacity',
    type: decimalWhere('a number from 0, or -1', (value) => value >= 0 || value === -1),
    whenUnset: 'knative: 211; adaptive: 0, or -1 with a concurrency-limit',
    help: 'Requests go through the activator until the ready pods have this much room to spare. 0: only around zero. -1: always.',
    knative: ['target-burst-capacity', 'targetBurstCapacity'],
  },
  maxScaleUpRate: {
    name: 'max-scale-up-rate',
    type: rate,
    default: '1000',
    help: 'The most pods to ask for, as a multiple of the ready pods, in 2 seconds.',
  },
  maxScaleDownRate: {
    name: 'max-scale-down-rate',
    type: rate,
    default: '2',
    help: 'The ready pods are divided by at most this in 2 seconds.',
  },
  scaleDownDelayMs: {
    name: 'scale-down-delay',
    type: duration({ maxMs: HOUR_MS, wholeSeconds: true }),
    default: '0s',
    help: 'Keep the highest number of pods recommended in this much time.',
    knative: ['scale-down-delay', 'scaleDownDelay'],
  },
  cooldownMs: {
    name: 'scale-down-delay-after-last-scale-activity',
    type: duration({ maxMs: 24 * HOUR_MS }),
    whenUnset: '0s; 10m with a queue-uri',
    help: 'Remove no pod for this long after any change of scale.',
  },
  maxDisruption: {
    name: 'max-disruption',
    type: disruption,
    default: '100%',
    help: 'The most pods to remove in any disruption-period: a count, or a percentage rounded up.',
  },
  disruptionPeriodMs: {
    name: 'disruption-period',
    type: duration({ minMs: SECOND_MS, maxMs: 24 * HOUR_MS }),
    default: '60s',
    help: 'The time that max-disruption applies to.',
  },
  scaleToZeroGracePeriodMs: {
    name: 'scale-to-zero-grace-period',
    type: duration({ minMs: 1, maxMs: HOUR_MS }),
    default: '30s',
    help: 'How long the activator must have been in the path before the last pod goes, so that every node routes to it. Local processes do not wait for it.',
  },
  scaleToZeroPodRetentionPeriodMs: {
    name: 'scale-to-zero-pod-retention-period',
    type: duration({ maxMs: HOUR_MS }),
    default: '0s',
    help: 'Keep the last pod for this long after the load says zero.',
    knative: ['scale-to-zero-pod-retention-period', 'scaleToZeroPodRetentionPeriod'],
  },
  panicWindowPercentage: {
    name: 'panic-window-percentage',
    type: decimal(1, 100),
    default: '10',
    help: 'knative only: the short window that detects a jump, as a percentage of window.',
    knative: ['panic-window-percentage', 'panicWindowPercentage'],
  },
  panicThresholdPercentage: {
    name: 'panic-threshold-percentage',
    type: decimal(110, 1000),
    default: '200',
    help: 'knative only: panic when the short window needs this percentage of the ready pods. No pod is removed in a panic, which lasts a window.',
    knative: ['panic-threshold-percentage', 'panicThresholdPercentage'],
  },
  metricAggregationAlgorithm: {
    name: 'metric-aggregation-algorithm',
    type: oneOf(['linear', 'weighted-exponential'], { '': 'linear', weightedExponential: 'weighted-exponential' }),
    default: 'linear',
    help: 'knative only: whether every second of a window counts the same, or recent ones count more.',
    knative: ['metric-aggregation-algorithm', 'metricAggregationAlgorithm'],
  },
  mode: {
    name: 'mode',
    type: oneOf(['enforce', 'shadow']),
    default: 'enforce',
    help: 'shadow decides and publishes, but never scales.',
  },
  paused: {
    name: 'paused',
    type: boolean,
    default: 'false',
    help: 'Leave the number of pods alone.',
  },
  pausedReplicas: {
    name: 'paused-replicas',
    type: integer(0),
    help: 'Hold this number of pods, whatever the load.',
  },
} satisfies PolicyKeys;
