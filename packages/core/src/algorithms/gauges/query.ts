import { figure } from '@tidegate/base';
import type { Fleet } from '../../fleet.ts';
import type { Receipt, WholeStat } from '../../ledger/stat.ts';
import { type Labelled, withLabel } from '../../policy/signals.ts';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import { Readings } from '../readings.ts';
import { type Gauge, type Measurement, needFor } from './gauge.ts';

/** The result of a Prometheus query, as queue watchers read it. */
export class QueryGauge implements Gauge {
  readonly name: string;
  readonly reason = 'query';
  readonly canWake = true;
  readonly leastHoldMs = 0;
  readonly #label: string;
  readonly #what: string;
  readonly #target: number;
  readonly #readings: Readings;
  readonly #result;

  constructor({ label, policy }: Labelled, former: SavedState = {}) {
    const asked = `${policy.queryServer} ${policy.query}`;
    // Another query's result, against this one's target, could ask for any number of pods.
    const saved = former.result?.asked === asked ? former : {};
    this.name = withLabel('query', label);
    this.#label = label;
    this.#what = label ? this.name : 'the query';
    this.#target = policy.queryTarget as number;
    this.#readings = new Readings({ what: this.#what, reader: 'queue watcher' }, saved.readings);
    this.#result = restore({ asked, value: 0 }, saved.result);
  }

  hears({ source, label }: WholeStat): boolean {
    return source === 'QUERY' && label === this.#label;
  }

  observe(stat: WholeStat, nowMs: number): Receipt {
    if (!stat.valueKnown && !stat.valueError) return 'invalid';
    if (this.#readings.isStale(stat)) return 'duplicate';
    this.#readings.note(stat, stat.valueError, nowMs);
    if (!stat.valueError) this.#result.value = stat.value;
    return 'accepted';
  }

  measure({ replicas }: Fleet, nowMs: number): Measurement {
    const problem = this.#readings.problem(nowMs);
    if (problem) return { blindness: { describe: () => problem } };
    const { value } = this.#result;
    return { need: needFor(value, this.#target, replicas, () => `${this.#what} gives ${figure(value)}`) };
  }

  save(): SavedState {
    return { readings: this.#readings.save(), result: { ...this.#result } };
  }
}
