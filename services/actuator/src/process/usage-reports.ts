import { randomUUID } from 'node:crypto';
import { messageOf, SECOND_MS } from '@tidegate/base';
import type { Policy, Stat } from '@tidegate/core';
import { type Resource, resourcesOf } from '@tidegate/core/policy';
import { type PodUsage, usageOf } from '@tidegate/core/usage';
import { type ChildUsage, UsageMeter } from '@tidegate/processes';
import { pause } from '@tidegate/runtime';
import type { Life, Replica } from './replica.ts';

const PERIOD_MS = SECOND_MS;
/** The kernel counts CPU in hundredths of a second, and work comes in bursts, so one period alone would be noise. */
const AVERAGED_PERIODS = 5;
/** A process has no resource requests, so a percentage of CPU is of one core. */
const REQUESTED_CORES = 1;

interface Reading extends ChildUsage {
  atMs: number;
}

export interface UsageReportsOptions {
  replicas(): readonly Pick<Replica, 'pod' | 'life'>[];
  policy(): Policy;
  report(stat: Partial<Stat>): void;
  meter?: Pick<UsageMeter, 'read'>;
}

/** @param readings Oldest first. */
function sampleOf(readings: readonly Reading[], resource: Resource): PodUsage['sample'] {
  const [first, last] = [readings[0], readings.at(-1)];
  if (!first || !last) return undefined;
  if (resource === 'memory') return { used: last.memoryBytes, fromMs: last.atMs };
  // By the time that a new replica has a whole average, the others' averages show the load that it took from them.
  if (readings.length <= AVERAGED_PERIODS) return undefined;
  return { used: ((last.cpuSeconds - first.cpuSeconds) * SECOND_MS) / (last.atMs - first.atMs), fromMs: first.atMs };
}

/** Reports the replicas' use of CPU and memory, while the policy has a target for them. */
export class UsageReports {
  /** The latest few, by the command's process id. */
  #readings = new Map<number, Reading[]>();
  #sequence = 0;
  readonly #instanceId = randomUUID();
  readonly #options: UsageReportsOptions;
  readonly #meter: Pick<UsageMeter, 'read'>;

  constructor(options: UsageReportsOptions) {
    this.#options = options;
    this.#meter = options.meter ?? new UsageMeter();
  }

  async follow(signal: AbortSignal): Promise<void> {
    for (await pause(PERIOD_MS, signal); !signal.aborted; await pause(PERIOD_MS, signal)) await this.send();
  }

  /** Takes one reading, and reports on it. */
  async send(): Promise<void> {
    const { replicas, policy, report } = this.#options;
    const resources = replicas().length > 0 ? resourcesOf(policy()) : [];
    if (resources.length === 0) return this.#readings.clear();
    const valueError = await this.#read(resources.includes('memory')).catch((error) => {
      return `${messageOf(error)}; /proc must be mounted and readable`;
    });
    const sender = { source: 'RESOURCE', podName: 'actuator', instanceId: this.#instanceId } as const;
    for (const label of resources) {
      const pods = replicas().map(({ pod, life }) => this.#usageOf(life, pod.ready, label));
      const figures = valueError ? { valueError } : { usage: usageOf(pods, label, performance.now()) };
      report({ ...sender, ...figures, label, periodMs: PERIOD_MS, sequence: ++this.#sequence });
    }
  }

  async #read(withMemory: boolean): Promise<void> {
    const pids = this.#options.replicas().flatMap(({ life }) => life?.pid ?? []);
    const [usages, atMs] = [await this.#meter.read(pids, { withMemory }), performance.now()];
    const earlier = (pid: number) => this.#readings.get(pid)?.slice(-AVERAGED_PERIODS) ?? [];
    this.#readings = new Map([...usages].map(([pid, usage]) => [pid, [...earlier(pid), { ...usage, atMs }]]));
  }

  #usageOf(life: Life | undefined, isReady: boolean, resource: Resource): PodUsage {
    return {
      isPending: false,
      startedAtMs: life?.startedAtMs,
      readiness: life && { isUnready: !isReady, sinceMs: life.readinessSinceMs },
      requested: resource === 'cpu' && this.#options.policy().cpuTarget?.isPercentage ? REQUESTED_CORES : 0,
      sample: life && sampleOf(this.#readings.get(life.pid) ?? [], resource),
    };
  }
}
