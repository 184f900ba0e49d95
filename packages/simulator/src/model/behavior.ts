import { MINUTE_MS, SECOND_MS } from '@tidegate/base';

/** One direction of an HPA's `behavior`. */
export interface ScalingRules {
  stabilizationMs: number;
  select: 'Max' | 'Min' | 'Disabled';
  policies: readonly { type: 'Pods' | 'Percent'; value: number; periodMs: number }[];
}

export interface BehaviorRules {
  up: ScalingRules;
  down: ScalingRules;
}

const DOUBLE_OR_ALL = { type: 'Percent', value: 100, periodMs: 15 * SECOND_MS } as const;

export const DEFAULT_BEHAVIOR: BehaviorRules = {
  up: { stabilizationMs: 0, select: 'Max', policies: [DOUBLE_OR_ALL, { ...DOUBLE_OR_ALL, type: 'Pods', value: 4 }] },
  down: { stabilizationMs: 5 * MINUTE_MS, select: 'Max', policies: [DOUBLE_OR_ALL] },
};

/** The API server allows no longer window or period. */
const LONGEST_MEMORY_MS = 60 * MINUTE_MS;

/** What an HPA makes of the pods that its metrics ask for: it stabilizes them, and then limits the rate of change. */
export class Behavior {
  readonly #rules: BehaviorRules;
  readonly #syncs: { atMs: number; proposed: number; change: number }[] = [];

  constructor(rules: BehaviorRules) {
    this.#rules = rules;
  }

  /** @param bounded Applies the HPA's least and most replicas. */
  apply(proposed: number, replicas: number, nowMs: number, bounded: (replicas: number) => number): number {
    const { up, down } = this.#rules;
    const proposals = (rules: ScalingRules) => this.#since(nowMs - rules.stabilizationMs).map((sync) => sync.proposed);
    const stable = Math.min(
      Math.max(replicas, Math.min(proposed, ...proposals(up))),
      Math.max(proposed, ...proposals(down)),
    );
    const direction = Math.sign(stable - replicas);
    const room = direction === 0 ? 0 : this.#room(direction > 0 ? up : down, direction, replicas, nowMs);
    const desired = bounded(replicas + direction * Math.min(Math.abs(stable - replicas), room));

    this.#syncs.push({ atMs: nowMs, proposed, change: desired - replicas });
    if (nowMs - (this.#syncs[0]?.atMs ?? nowMs) > LONGEST_MEMORY_MS) this.#syncs.shift();
    return desired;
  }

  #since(fromMs: number) {
    return this.#syncs.slice(this.#syncs.findLastIndex(({ atMs }) => atMs <= fromMs) + 1);
  }

  /** How many pods may be added or removed now. Each policy counts from the fleet at the start of its period. */
  #room({ select, policies }: ScalingRules, direction: number, replicas: number, nowMs: number): number {
    if (select === 'Disabled') return 0;
    const rooms = policies.map(({ type, value, periodMs }) => {
      const atStart = this.#since(nowMs - periodMs).reduce((pods, { change }) => pods - change, replicas);
      const step = type === 'Pods' ? value : Math.ceil((atStart * value) / 100);
      return step - direction * (replicas - atStart);
    });
    return Math.max(0, select === 'Max' ? Math.max(...rooms) : Math.min(...rooms));
  }
}
