// Each estimator of `adaptive`, and how to turn it off. They are patched from outside, so the product has no switch.
import { Crowd } from '../../../packages/core/src/algorithms/adaptive/crowd.ts';
import { DeadBand } from '../../../packages/core/src/algorithms/adaptive/dead-band.ts';
import { Experiment } from '../../../packages/core/src/algorithms/adaptive/experiment.ts';
import { Hindsight } from '../../../packages/core/src/algorithms/adaptive/hindsight.ts';
import { InFlight } from '../../../packages/core/src/algorithms/adaptive/in-flight.ts';
import { Level } from '../../../packages/core/src/algorithms/adaptive/level.ts';
import { PodCapacity } from '../../../packages/core/src/algorithms/adaptive/pod-capacity.ts';
import { PodModel } from '../../../packages/core/src/algorithms/adaptive/pod-model.ts';
import { Retries } from '../../../packages/core/src/algorithms/adaptive/retries.ts';
import { Rhythm } from '../../../packages/core/src/algorithms/adaptive/rhythm.ts';
import { ServiceTime } from '../../../packages/core/src/algorithms/adaptive/service-time.ts';
import { Trend } from '../../../packages/core/src/algorithms/adaptive/trend.ts';
import { WarmUp } from '../../../packages/core/src/algorithms/adaptive/warm-up.ts';
import { Workload } from '../../../packages/core/src/algorithms/adaptive/workload.ts';
import { StartupTime } from '../../../packages/core/src/algorithms/startup-time.ts';

/** A member of a class, and what it gives instead. */
export const SWITCHES = {
  trend: [Trend, 'slope', () => 0],
  rhythm: [Rhythm, 'hasBeat', () => false],
  reserve: [Hindsight, 'reservePods', () => 0],
  capacity: [PodCapacity, 'rps', () => undefined],
  descent: [PodCapacity, 'fewestToTry', () => 0],
  'dead band': [DeadBand, 'settle', (needed) => Math.ceil(needed - 1e-6)],
  hold: [Workload, 'heldPods', () => 0],
  surge: [Level, 'wouldJumpTo', () => false],
  crowd: [Crowd, 'record', () => {}],
  experiment: [Experiment, 'ceiling', () => Infinity],
  retries: [Retries, 'rps', () => 0],
  'warm-up': [WarmUp, 'isUnderWay', () => false],
  'in flight': [InFlight, 'demand', () => 0],
  'queue in the app': [ServiceTime, 'congested', () => false],
  'own queues': [PodModel, 'hasOwnQueues', () => false],
  'room for chance': [PodModel, 'roomForChance', () => 0],
  'start-up time': [StartupTime, 'measured', () => false],
};

/** Gives the function that turns it on again. */
export function turnOff(name) {
  const [{ prototype }, member, instead] = SWITCHES[name];
  const original = Object.getOwnPropertyDescriptor(prototype, member);
  if (!original) throw new Error(`the switch "${name}" names a member that is gone: ${member}`);
  Object.defineProperty(prototype, member, original.get ? { get: instead } : { value: instead });
  return () => Object.defineProperty(prototype, member, original);
}
