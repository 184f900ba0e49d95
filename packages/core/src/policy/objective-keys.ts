import { MINUTE_MS } from '@tidegate/base';
import { decimal, duration } from '@tidegate/base/values';
import type { PolicyKeys } from './key.ts';

export const objectiveKeys = {
  latencyObjectiveMs: {
    name: 'latency-objective',
    // Reports tell no times apart under 1 ms, or over about 12 minutes.
    type: duration({ minMs: 1, maxMs: 10 * MINUTE_MS }),
    help: 'Run the fewest pods on which latency-percentile of the requests get the first byte of their reply within this time. No target is needed, and one that is set is an upper bound. adaptive only.',
  },
  latencyPercentile: {
    name: 'latency-percentile',
    type: decimal(50, 99.99),
    whenUnset: '95',
    help: 'The percentage of requests that must meet latency-objective.',
  },
} satisfies PolicyKeys;
