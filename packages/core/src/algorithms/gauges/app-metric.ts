import { count, figure } from '@tidegate/base';
import type { Fleet } from '../../fleet.ts';
import type { Receipt, WholeStat } from '../../ledger/stat.ts';
import { FEW_SILENT_SHARE } from '../../load.ts';
import type { Policy } from '../../policy/policy.ts';
import { restoreRows, type SavedState, saveRows } from '../../snapshot/saved.ts';
import { validityMs } from '../readings.ts';
import { type Gauge, type Measurement, NO_PODS, needFor } from './gauge.ts';

/** Bounds what made-up names can take. A ready pod is heard however many there are. */
const MOST_OTHER_PODS = 1000;
const NOT_ROLLED = 'its sidecar was started without app-metric; put the key on the pod template';

/** Each pod's error is kept and saved. */
const LONGEST_ERROR = 400;

/** `error` is empty where the value is known. */
const noReading = () => ({ pod: '', value: 0, error: '', validUntilMs: 0 });

/** A decision is also written as JSON, which has no infinity. */
const finite = (value: number): number => Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE));

/** A gauge of the app's own, which each sidecar reads from its pod. */
export class AppMetricGauge implements Gauge {
  readonly name = 'app-metric';
  readonly reason = 'app-metric';
  readonly canWake = false;
  readonly leastHoldMs = 0;
  readonly #metric: string;
  readonly #target: number;
  readonly #readings: Map<string, ReturnType<typeof noReading>>;
  #readyPods: readonly string[] = [];

  constructor({ appMetric, appMetricTarget }: Policy, saved: SavedState = {}) {
    this.#metric = appMetric as string;
    this.#target = appMetricTarget as number;
    this.#readings = new Map(restoreRows(noReading, saved.readings).map((reading) => [reading.pod, reading]));
  }

  hears({ source }: WholeStat): boolean {
    return source === 'SIDECAR';
  }

  observe({ podName: pod, value, valueKnown, valueError, periodMs, draining }: WholeStat, nowMs: number): Receipt {
    const isFull = this.#readings.size >= this.#readyPods.length + MOST_OTHER_PODS;
    if (isFull && !this.#readings.has(pod) && !this.#readyPods.includes(pod)) return 'too-many-senders';
    const error = valueError.slice(0, LONGEST_ERROR) || (valueKnown ? '' : NOT_ROLLED);
    if (draining) this.#readings.delete(pod);
    else this.#readings.set(pod, { pod, value, error, validUntilMs: nowMs + validityMs(periodMs) });
    return 'accepted';
  }

  measure({ replicas, readyReplicas, readyPods }: Fleet, nowMs: number): Measurement {
    for (const { pod, validUntilMs } of this.#readings.values()) if (validUntilMs < nowMs) this.#readings.delete(pod);
    this.#readyPods = readyPods ?? [];
    if (replicas === 0) return { need: NO_PODS };
    const readings = readyPods?.flatMap((pod) => this.#readings.get(pod) ?? []) ?? [...this.#readings.values()];
    const known = readings.filter(({ error }) => !error);
    const owing = Math.max(readyReplicas, readyPods?.length ?? 0);
    if (owing === 0 && known.length === 0) {
      return { blindness: { isExpected: true, describe: () => `no pod is ready to tell ${this.#metric}` } };
    }

    const sum = known.reduce((total, { value }) => finite(total + value), 0);
    const describeLoad = () => `${this.#metric} is ${figure(sum)} over ${count(known.length, 'pod')}`;
    const need = known.length > 0 ? needFor(sum, this.#target, replicas, describeLoad) : undefined;
    const missing = owing - known.length;
    if (missing <= 0) return { need };
    const failed = readings.find(({ error }) => error);
    const cause = failed ? ` (${failed.pod}: ${failed.error})` : '';
    const blindness = {
      fewSilentPods: missing < FEW_SILENT_SHARE * owing ? missing : undefined,
      describe: () => `${this.#metric} is unknown for ${missing} of ${count(owing, 'ready pod')}${cause}`,
    };
    return { need, blindness };
  }

  podNames(nowMs: number): string[] {
    return [...this.#readings.values()].flatMap(({ pod, validUntilMs }) => (validUntilMs < nowMs ? [] : [pod]));
  }

  save(): SavedState {
    return { readings: saveRows([...this.#readings.values()], noReading()) };
  }
}
