import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Decision, HistoryChange } from '@tidegate/client';
import { loadOf } from '@tidegate/client/wording';
import type { Reading } from '../charts/reading.ts';
import { overlaps, type Period, within } from '../time/range.ts';
import { conditionMark, LOAD_UNKNOWN, UNOBSERVED } from './marks.ts';
import { claimField } from './steps.ts';

export const TIMELINE_KEPT_MS = HOUR_MS;
/** An unchanged decision is published again after 30 s, or after 5 minutes at zero. These allow for one that is late. */
export const LONGEST_SILENCE_MS = { busy: 40 * SECOND_MS, idle: 5 * MINUTE_MS + 15 * SECOND_MS };
/** Across more, a slope would show load arriving long before it did. */
const LONGEST_SLOPE_MS = 3 * SECOND_MS;
const MOST_SAMPLES = 10_000;

/** What the charts and the list of changes need of one decision. */
interface Sample extends Pick<Reading, 'values' | 'marks'> {
  timeMs: number;
  shard: string;
  standsMs: number;
  /** Only for one that was published. */
  change: Omit<HistoryChange, 'kinds'> | undefined;
}

function sampleOf(decision: Decision, isPublished: boolean): Sample {
  const { time, sequence, shard, replicas, readyReplicas, desiredReplicas, reason, explanation, objective } = decision;
  const [load, conditions] = [loadOf(decision), [...(decision.conditions ?? [])]];
  const claims = (decision.claims ?? []).map((claim) => [
    claimField(claim.signal),
    claim.known ? claim.replicas : undefined,
  ]);
  const outcome = { time, sequence, replicas, desiredReplicas, reason, explanation, conditions };
  return {
    timeMs: Date.parse(time),
    shard,
    standsMs: LONGEST_SILENCE_MS[replicas + readyReplicas + desiredReplicas === 0 ? 'idle' : 'busy'],
    values: {
      ...load,
      ready: readyReplicas,
      desired: desiredReplicas,
      latencyMs: objective?.latencyMs,
      objectiveMs: objective?.objectiveMs,
      ...Object.fromEntries(claims),
    },
    marks: [
      ...conditions.map(conditionMark),
      ...(['panic', 'held', 'shadow'] as const).filter((state) => decision[state]),
      ...(load ? [] : [LOAD_UNKNOWN]),
    ],
    change: isPublished ? { ...outcome, policyChanges: [], omittedAfter: 0 } : undefined,
  };
}

/** One revision's last hour, merged from its published decisions and from fresh ones asked for each second. */
export class Timeline {
  /** Rises with every change. */
  version = 0;
  #samples: Sample[] = [];
  /** When the gateway said that no shard answered. */
  readonly #outages: Period[] = [];

  get firstMs(): number | undefined {
    return this.#samples[0]?.timeMs;
  }

  addFresh(decision: Decision): void {
    this.#insert(sampleOf(decision, false));
  }

  addPublished(decision: Decision): void {
    this.#insert(sampleOf(decision, true));
  }

  addOutage(timeMs: number): void {
    const last = this.#outages.at(-1);
    if (last && timeMs - last.toMs <= LONGEST_SLOPE_MS) last.toMs = timeMs + 1;
    else this.#outages.push({ fromMs: timeMs, toMs: timeMs + 1 });
    this.version++;
  }

  forgetBefore(timeMs: number): void {
    this.#samples = this.#samples.filter((sample) => sample.timeMs >= timeMs);
    this.version++;
  }

  /**
   * A decision's figures are kept until the next one only where the silence between them means that nothing changed.
   * Any other silence is a gap.
   * @param doubts Periods in which, by other evidence, nobody was deciding for a while.
   */
  readings(period: Period, doubts: Period[]): Reading[] {
    const breaks = [...doubts, ...this.#outages];
    const gap = (fromMs: number, toMs: number): Reading => ({ fromMs, toMs, values: {}, marks: [UNOBSERVED] });
    const all = this.#samples.flatMap(({ timeMs: fromMs, shard, standsMs, values, marks }, index): Reading[] => {
      const next = this.#samples[index + 1];
      const toMs = next?.timeMs ?? Math.max(period.toMs, fromMs + 1);
      if (toMs - fromMs <= LONGEST_SLOPE_MS) return [{ fromMs, toMs, values, marks, isSample: true }];
      const silence = { fromMs: fromMs + SECOND_MS, toMs };
      const isBroken =
        toMs - fromMs > standsMs || (next && next.shard !== shard) || breaks.some((each) => overlaps(each, silence));
      if (!isBroken) return [{ fromMs, toMs, values, marks }];
      return [{ fromMs, toMs: silence.fromMs, values, marks }, gap(silence.fromMs, toMs)];
    });
    const firstMs = this.firstMs ?? period.toMs;
    if (firstMs > period.fromMs) all.unshift(gap(period.fromMs, firstMs));
    return all.flatMap((reading) => (overlaps(reading, period) ? { ...reading, ...within(reading, period) } : []));
  }

  /** The changes of scale and of conditions, in the history's form, for the time that it has not saved yet. */
  changesAfter(timeMs: number): HistoryChange[] {
    const published = this.#samples.flatMap(({ change }) => change ?? []);
    return published.flatMap((change, index) => {
      const before = published[index - 1] ?? change;
      const kinds = [
        ...(change.desiredReplicas === before.desiredReplicas ? [] : ['scale']),
        ...(String(change.conditions) === String(before.conditions) ? [] : ['conditions']),
      ];
      return kinds.length > 0 && Date.parse(change.time) > timeMs ? [{ ...change, kinds }] : [];
    });
  }

  #insert(sample: Sample): void {
    const samples = this.#samples;
    if (Number.isNaN(sample.timeMs)) return;
    const before = samples.findLastIndex(({ timeMs }) => timeMs <= sample.timeMs);
    const twin = samples[before]?.timeMs === sample.timeMs ? samples[before] : undefined;
    if (twin) twin.change ??= sample.change;
    else samples.splice(before + 1, 0, sample);
    const oldestMs = sample.timeMs - TIMELINE_KEPT_MS;
    while (samples.length > MOST_SAMPLES || (samples[1]?.timeMs ?? Infinity) < oldestMs) samples.shift();
    this.version++;
  }
}
