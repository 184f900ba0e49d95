import { count, figure, formatDuration } from '@tidegate/base';
import type { Routing } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { Policy } from '../policy/policy.ts';
import { countsRequests } from '../policy/signals.ts';
import { burstCapacity, podTotal } from '../policy/targets.ts';
import { type Part, restore } from '../snapshot/saved.ts';

/** Why requests take the path that they do. */
export type RoutingCause = 'fixed' | 'zero' | 'always' | 'short' | 'settling' | 'selector' | 'enough';

export interface Route {
  routing: Routing;
  cause: RoutingCause;
  excessBurstCapacity: number;
  burstLoad: number;
  /** How long the activator has been in the path. */
  proxiedForMs: number;
}

/** Puts the activator in the path at once when room runs short, and takes it out only after a window with enough. */
export class Router {
  readonly #policy: Policy;
  readonly #state;

  constructor(policy: Policy, saved?: Part) {
    this.#policy = policy;
    this.#state = restore(
      {
        // When room was last short while pods were serving.
        shortAtMs: -Infinity,
        // Infinity while requests go straight to the pods.
        proxiedSinceMs: Infinity,
      },
      saved,
    );
  }

  route(fleet: Fleet, burstLoad: number, leaving: boolean, nowMs: number): Route {
    const reserve = burstCapacity(this.#policy);
    const room = fleet.readyReplicas * podTotal(this.#policy) - reserve - burstLoad;
    const excessBurstCapacity = reserve > 0 ? Math.floor(room) : reserve;
    if (reserve > 0 && room < 0 && fleet.readyReplicas > 0) this.#state.shortAtMs = nowMs;

    const [routing, cause] = this.#choose(fleet, excessBurstCapacity, leaving, nowMs);
    this.#state.proxiedSinceMs = routing === 'PROXY' ? Math.min(this.#state.proxiedSinceMs, nowMs) : Infinity;
    return {
      routing,
      cause,
      excessBurstCapacity,
      burstLoad,
      proxiedForMs: Math.max(0, nowMs - this.#state.proxiedSinceMs),
    };
  }

  #choose(fleet: Fleet, excess: number, leaving: boolean, nowMs: number): [Routing, RoutingCause] {
    const { routingControl, readyReplicas } = fleet;
    if (routingControl === 'NEVER_PROXY' || !countsRequests(this.#policy)) return ['SERVE', 'fixed'];
    if (routingControl === 'ALWAYS_PROXY') return ['PROXY', 'fixed'];
    if (leaving || readyReplicas === 0) return ['PROXY', 'zero'];
    if (routingControl === 'AROUND_ZERO') return ['SERVE', 'selector'];
    const reserve = burstCapacity(this.#policy);
    if (excess < 0) return ['PROXY', reserve < 0 ? 'always' : 'short'];
    if (reserve > 0 && nowMs - this.#state.shortAtMs < this.#policy.windowMs) return ['PROXY', 'settling'];
    return ['SERVE', 'enough'];
  }

  save(): Part {
    return { ...this.#state };
  }
}

export function describeRoute({ routing, cause, burstLoad }: Route, { readyReplicas }: Fleet, policy: Policy): string {
  const [total, reserve] = [podTotal(policy), burstCapacity(policy)];
  const unit = policy.metric === 'rps' ? 'requests a second' : 'in flight';
  const sum =
    `${count(readyReplicas, 'ready pod')} × ${figure(total)} − ${figure(reserve)} reserved − ` +
    `${figure(burstLoad)} ${unit} = ${figure(readyReplicas * total - reserve - burstLoad)}`;
  const needed = count(Math.ceil((reserve + burstLoad) / total), 'ready pod');
  const spare = Math.ceil(readyReplicas * total - burstLoad);

  const causes: Record<RoutingCause, string> = {
    fixed: routing === 'PROXY' ? 'it is the only way in' : 'no activator is used for this workload',
    zero: readyReplicas === 0 ? 'no pod is ready' : 'the last pod is about to go',
    always: `it gives each request to a pod with a free slot; a target-burst-capacity of 0 would serve directly`,
    short: `${sum}; serving directly needs ${needed}, or a target-burst-capacity ${spare > 1 ? `under ${figure(spare)}` : 'of 0'}`,
    settling: `${sum}, but room was short within the last ${formatDuration(policy.windowMs)}`,
    selector: `the Service has a selector, so the activator is used only around zero${policy.concurrencyLimit > 0 ? ', and requests past the limit wait in each pod' : ''}`,
    enough: reserve > 0 ? sum : 'target-burst-capacity is 0, so the activator is used only around zero',
  };
  return `${routing === 'PROXY' ? 'through the activator' : 'straight to the pods'}: ${causes[cause]}`;
}
