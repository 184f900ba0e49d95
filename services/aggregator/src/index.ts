export { type Aggregator, type AggregatorOptions, startAggregator } from './aggregator.ts';
export { aggregatorCommand as command } from './command.ts';
