import { HOUR_MS, SECOND_MS } from '@tidegate/base';
import type { Decision } from '@tidegate/client';
import { loadOf } from '@tidegate/client/wording';

const MOST_SAMPLES = 10_000;
const MOST_PUBLISHED = 2000;
const LONGEST_SLOPE_MS = 5 * SECOND_MS;

/** What the charts draw of one decision. A null is unknown, and leaves a gap. */
export interface Sample {
  timeMs: number;
  current: number | null;
  average: number | null;
  capacity: number | null;
  latencyMs: number | null;
  objectiveMs: number | null;
  desired: number;
  ready: number;
  panic: boolean;
  held: boolean;
}

export interface Period {
  fromMs: number;
  toMs: number;
}

/** Inserts in order of time, unless that instant is there already, and keeps the newest `most`. */
function insert<T>(items: T[], item: T, timeOf: (item: T) => number, most: number): void {
  const before = items.findLastIndex((other) => timeOf(other) <= timeOf(item));
  const neighbour = items[before];
  if (neighbour && timeOf(neighbour) === timeOf(item)) return;
  items.splice(before + 1, 0, item);
  if (items.length > most) items.shift();
}

function outcomeOf(decision: Decision): string {
  const { replicas, readyReplicas, desiredReplicas, routing, reason, panic, held, shard, conditions } = decision;
  return [replicas, readyReplicas, desiredReplicas, routing, reason, panic, held, shard, conditions].join();
}

/** One revision's past, merged from its published decisions and from fresh ones asked for each second. */
export class Timeline {
  readonly #samples: Sample[] = [];
  readonly #published: Decision[] = [];

  addFresh(decision: Decision): void {
    const timeMs = Date.parse(decision.time);
    if (Number.isNaN(timeMs)) return;
    const { desiredReplicas: desired, readyReplicas: ready, panic, held } = decision;
    const load = loadOf(decision) ?? { current: null, average: null, capacity: null };
    const { latencyMs = null, objectiveMs = null } = decision.objective ?? {};
    const sample = { timeMs, ...load, latencyMs, objectiveMs, desired, ready, panic, held };
    insert(this.#samples, sample, (each) => each.timeMs, MOST_SAMPLES);
    while ((this.#samples[1]?.timeMs ?? timeMs) < timeMs - HOUR_MS) this.#samples.shift();
  }

  addPublished(decision: Decision): void {
    this.addFresh(decision);
    insert(this.#published, decision, ({ time }) => Date.parse(time), MOST_PUBLISHED);
  }

  /**
   * With the last sample before `fromMs`, so that lines come in from the left edge. Across a gap the earlier
   * figures are kept, since a slope would show load arriving long before it did.
   */
  since(fromMs: number): Sample[] {
    const first = this.#samples.findLastIndex(({ timeMs }) => timeMs <= fromMs);
    return this.#samples.slice(Math.max(0, first)).flatMap((sample, index, samples) => {
      const nextMs = samples[index + 1]?.timeMs ?? sample.timeMs;
      return nextMs - sample.timeMs > LONGEST_SLOPE_MS ? [sample, { ...sample, timeMs: nextMs - SECOND_MS }] : [sample];
    });
  }

  /** Published decisions, newest first, without the heartbeats that repeat the one before. */
  changes(most: number): Decision[] {
    const isChange = (decision: Decision, index: number) => {
      const previous = this.#published[index - 1];
      return !previous || outcomeOf(previous) !== outcomeOf(decision);
    };
    return this.#published.filter(isChange).slice(-most).reverse();
  }
}

/** Each lasts from the first sample with the mark to the first without it. */
export function periodsOf(samples: Sample[], mark: 'panic' | 'held'): Period[] {
  const periods: Period[] = [];
  let open: Period | undefined;
  for (const sample of samples) {
    if (open) open.toMs = sample.timeMs;
    if (!sample[mark]) {
      open = undefined;
    } else if (!open) {
      open = { fromMs: sample.timeMs, toMs: sample.timeMs };
      periods.push(open);
    }
  }
  return periods;
}
