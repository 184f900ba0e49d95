import { count } from '@tidegate/base';
import type { Reason } from '../../decision.ts';
import type { Fleet } from '../../fleet.ts';
import type { Receipt, WholeStat } from '../../ledger/stat.ts';
import type { Blindness } from '../../load.ts';
import type { SavedState } from '../../snapshot/saved.ts';

/** A need within this share of the present number changes nothing, as in the HPA. */
export const TOLERANCE = 0.1;

/** The pods that a gauge needs at this moment. */
export interface Need {
  replicas: number;
  /** Over all pods. */
  load: number;
  /** How much of `load` one pod is for. */
  target: number;
  /** The load, and then the way from that to the pods. Each is in lower case, with no full stop. */
  describeLoad(): string;
  describe(): string;
}

/** With a need and a blindness, the need is of the part that is known. */
export interface Measurement {
  need?: Need;
  blindness?: Omit<Blindness, 'reason'>;
}

/** A signal that is one number, with pods in proportion to it. */
export interface Gauge {
  readonly name: string;
  readonly reason: Extract<Reason, 'query' | 'app-metric' | 'cpu' | 'memory'>;
  /** It can be read with no pod running. */
  readonly canWake: boolean;
  /** The least time for which a need is kept, because the next readings may not show its effect yet. */
  readonly leastHoldMs: number;
  hears(stat: WholeStat): boolean;
  observe(stat: WholeStat, nowMs: number): Receipt;
  measure(fleet: Fleet, nowMs: number): Measurement;
  podNames?(nowMs: number): string[];
  save(): SavedState;
}

/** Rounded first, because 0.1 × 30 is a hair above 3. */
export const wholePods = (pods: number): number => Math.ceil(Math.round(pods * 1e9) / 1e9);

/** A pod for each `target` of the load, as the HPA has it for an `AverageValue`. */
export function needFor(load: number, target: number, replicas: number, describeLoad: () => string): Need {
  const needed = load > 0 ? Math.max(1, wholePods(load / target)) : 0;
  const isNear = replicas > 0 && Math.abs(load / (target * replicas) - 1) <= TOLERANCE;
  const outcome = () =>
    isNear && needed !== replicas
      ? `is within 10% of what the ${count(replicas, 'pod')} there are can take`
      : `needs ${count(needed, 'pod')}`;
  return {
    replicas: isNear ? replicas : needed,
    load,
    target,
    describeLoad,
    describe: () => `${describeLoad()}, which at ${target} for each pod ${outcome()}`,
  };
}

/** For a gauge that is read from pods, while there are none. */
export const NO_PODS: Need = {
  replicas: 0,
  load: 0,
  target: 0,
  describeLoad: () => 'there is no pod to measure',
  describe: () => 'there is no pod to measure',
};
