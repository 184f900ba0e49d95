// What each estimator of `adaptive` earns: the built-in scenarios are simulated with it turned off. It is a simulation.
//
// A run's price is pod-seconds × (1 + 20 × the share of requests that were late), which is the trade that the algorithm
// itself makes. Each figure is a ratio to the run with everything on, with the same requests, as a geometric mean over the
// seeds; over 1 means that the estimator helps. Errors that no number of pods prevents count as late in both runs.
//
// TIDEGATE_BENCH_SEEDS sets the number of seeds. TIDEGATE_BENCH_ESTIMATORS=trend,crowd tries only those.
import { Simulation } from '../../packages/simulator/src/model/simulation.ts';
import { enter } from '../../packages/simulator/src/simulate/contender.ts';
import { scenarios as builtIn } from '../../packages/simulator/src/simulate/scenarios.ts';
import { SWITCHES, turnOff } from './estimators/switches.ts';
import { printTable } from './proxy/rig.ts';

const SEEDS = Array.from({ length: Number(process.env.TIDEGATE_BENCH_SEEDS ?? 2) }, (_, index) => index + 1);
const NAMES = process.env.TIDEGATE_BENCH_ESTIMATORS?.split(',') ?? Object.keys(SWITCHES);
/** Under a latency objective the trade is another, so this price would not judge those scenarios. */
const scenarios = builtIn.filter(({ annotations }) => !('tidegate.dev/latency-objective' in annotations));
const LATE_WEIGHT = 20;
/** Added to each count of starts, so that 1 against 0 is not an infinite ratio. */
const FREE_STARTS = 5;

const geometricMean = (values: number[]) =>
  Math.exp(values.reduce((sum, each) => sum + Math.log(each), 0) / values.length);

function run(scenario, seed: number) {
  const { policy, controller } = enter({ label: '', kind: 'adaptive', changes: {} }, scenario);
  const simulation = new Simulation(scenario, policy, controller, seed);
  while (!simulation.done) simulation.step();
  const { podSeconds, late, requests, podStarts } = simulation.outcome;
  return { price: podSeconds * (1 + (LATE_WEIGHT * late) / requests), starts: podStarts + FREE_STARTS };
}

function runAll() {
  return scenarios.map((scenario) => {
    const runs = SEEDS.map((seed) => run(scenario, seed));
    return {
      price: geometricMean(runs.map(({ price }) => price)),
      starts: geometricMean(runs.map(({ starts }) => starts)),
    };
  });
}

const withAll = runAll();
const rows = NAMES.map((name) => {
  const turnOn = turnOff(name);
  const without = runAll();
  turnOn();
  const ratiosOf = (figure: 'price' | 'starts') => without.map((each, index) => each[figure] / withAll[index][figure]);
  const prices = ratiosOf('price');
  const worst = Math.max(...prices);
  const where = worst < 1.005 ? 'none' : `${worst.toFixed(2)} in \`${scenarios[prices.indexOf(worst)].name}\``;
  return [name, geometricMean(prices).toFixed(2), geometricMean(ratiosOf('starts')).toFixed(2), where];
});
printTable([['Turned off', 'Price', 'Pod starts', 'Largest rise in price'], ...rows]);
