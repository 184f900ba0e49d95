import { Agenda } from '../model/agenda.ts';

/** Few enough that the times in a block usually lie within the 71 minutes that 32 bits of microseconds hold. */
const BLOCK_LENGTH = 4096;
/** Whole numbers, and numbers with three decimals, can be kept as integers. */
const SCALES = [1, 1000];

export interface Numbers {
  readonly length: number;
  at(index: number): number;
}

/** A value is `(base + offset) / scale`, unless its offset is the one that stands for NaN. */
interface Block {
  offsets: Uint16Array | Uint32Array | Float64Array;
  base: number;
  scale: number;
  missing: number;
}

function pack(values: Float64Array): Block {
  const scale = SCALES.find((each) => values.every((value) => Object.is(Math.round(value * each) / each, value)));
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < least) least = value;
    if (value > most) most = value;
  }
  const range = (most - least) * (scale ?? Infinity);
  if (!scale || range >= 2 ** 32 - 2) return { offsets: values.slice(), base: 0, scale: 1, missing: Number.NaN };

  const offsets = new (range < 2 ** 16 - 2 ? Uint16Array : Uint32Array)(values.length);
  const [base, missing] = [Math.round(least * scale), 2 ** (8 * offsets.BYTES_PER_ELEMENT) - 1];
  values.forEach((value, at) => {
    offsets[at] = Number.isNaN(value) ? missing : Math.round(value * scale) - base;
  });
  return { offsets, base, scale, missing };
}

/** A list that keeps most numbers in two or four bytes, with no loss. NaN stands for no value. */
export class NumberList implements Numbers {
  length = 0;
  readonly #blocks: Block[] = [];
  readonly #latest = new Float64Array(BLOCK_LENGTH);

  push(value: number): void {
    this.#latest[this.length++ % BLOCK_LENGTH] = value;
    if (this.length % BLOCK_LENGTH === 0) this.#blocks.push(pack(this.#latest));
  }

  at(index: number): number {
    const block = this.#blocks[Math.floor(index / BLOCK_LENGTH)];
    const offset = (block?.offsets ?? this.#latest)[index % BLOCK_LENGTH] as number;
    if (!block) return offset;
    return offset === block.missing ? Number.NaN : (block.base + offset) / block.scale;
  }
}

/** To the microsecond, which a `NumberList` keeps compactly. */
export const tidyMs = (timeMs: number): number => Math.round(timeMs * 1000) / 1000;

export function everyNumber(numbers: Numbers, holds: (value: number, index: number) => boolean): boolean {
  for (let index = 0; index < numbers.length; index++) if (!holds(numbers.at(index), index)) return false;
  return true;
}

/** The indexes of the least and the greatest of a stretch. */
export function extremesOf(numbers: Numbers, from = 0, to = numbers.length): [number, number] {
  let [leastAt, mostAt, least, most] = [from, from, Infinity, -Infinity];
  for (let index = from; index < to; index++) {
    const value = numbers.at(index);
    if (value < least) [leastAt, least] = [index, value];
    if (value > most) [mostAt, most] = [index, value];
  }
  return [leastAt, mostAt];
}

function sortStretch(numbers: Numbers, from: number, to: number): Uint16Array {
  const values: number[] = [];
  for (let index = from; index < to; index++) values.push(numbers.at(index));
  const order = values.map((_, at) => at).sort((a, b) => (values[a] as number) - (values[b] as number));
  return Uint16Array.from(order);
}

/**
 * The indexes in rising order of value. Each stretch is sorted only when its turn comes and then merged with the others,
 * so a list that is nearly in order, as a log is, takes linear time and no further memory.
 */
export function* risingOrder(numbers: Numbers): Generator<number> {
  const stretches = new Agenda<{ from: number; to: number; taken: number; order?: Uint16Array }>();
  for (let from = 0; from < numbers.length; from += BLOCK_LENGTH) {
    const to = Math.min(from + BLOCK_LENGTH, numbers.length);
    stretches.add(numbers.at(extremesOf(numbers, from, to)[0]), { from, to, taken: 0 });
  }
  while (stretches.nextMs < Infinity) {
    const stretch = stretches.take();
    stretch.order ??= sortStretch(numbers, stretch.from, stretch.to);
    for (; stretch.taken < stretch.order.length; stretch.taken++) {
      const index = stretch.from + (stretch.order[stretch.taken] as number);
      if (numbers.at(index) > stretches.nextMs) {
        stretches.add(numbers.at(index), stretch);
        break;
      }
      yield index;
    }
  }
}
