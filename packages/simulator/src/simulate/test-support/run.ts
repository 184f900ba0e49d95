import { Simulation } from '../../model/simulation.ts';
import { enter } from '../contender.ts';

export function runScenario(scenario, kind, { untilPods = Infinity, seed = 1 } = {}) {
  const { policy, controller } = enter({ kind, changes: {} }, scenario);
  const simulation = new Simulation(scenario, policy, controller, seed);
  while (!simulation.done && simulation.step().desiredReplicas < untilPods);
  return simulation.outcome;
}
