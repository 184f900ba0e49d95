import { InputError } from '@tidegate/base';
import type { SavedState } from './algorithms/algorithm.ts';

/** What one part of a scaler saves. */
export interface Section {
  numbers: SavedState;
  names?: readonly string[];
}

export type Sections = Record<string, Section | undefined>;

/** For each section: the lengths of its arrays, and its names. */
type Index = Record<string, [lengths: Record<string, number>, names?: readonly string[]]>;

const VERSION = 1;
const HEADER_BYTES = 8;
const NUMBER_BYTES = 8;

export class SnapshotError extends InputError {
  override name = 'SnapshotError';
}

/**
 * Version 1, little-endian: the version (uint32), the index's length (uint32), the index as JSON, and
 * then every array's numbers (float64) in the index's order. Numbers are binary to be exact and quick.
 */
export function encodeSnapshot(sections: Sections): Uint8Array {
  const index: Index = {};
  const arrays: (readonly number[])[] = [];
  let numbers = 0;
  for (const [name, section] of Object.entries(sections)) {
    if (!section) continue;
    const lengths: Record<string, number> = {};
    for (const [arrayName, array] of Object.entries(section.numbers)) {
      lengths[arrayName] = array.length;
      numbers += array.length;
      arrays.push(array);
    }
    index[name] = section.names ? [lengths, section.names] : [lengths];
  }

  const text = new TextEncoder().encode(JSON.stringify(index));
  const bytes = new Uint8Array(HEADER_BYTES + text.length + numbers * NUMBER_BYTES);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, VERSION, true);
  view.setUint32(4, text.length, true);
  bytes.set(text, HEADER_BYTES);
  let offset = HEADER_BYTES + text.length;
  for (const array of arrays) {
    for (const value of array) {
      view.setFloat64(offset, value, true);
      offset += NUMBER_BYTES;
    }
  }
  return bytes;
}

function readSections(bytes: Uint8Array, view: DataView): Sections {
  let offset = HEADER_BYTES + view.getUint32(4, true);
  const index: Index = JSON.parse(new TextDecoder().decode(bytes.subarray(HEADER_BYTES, offset)));
  const readArray = (length: number) => {
    const array: number[] = [];
    for (; array.length < length; offset += NUMBER_BYTES) array.push(view.getFloat64(offset, true));
    return array;
  };
  return Object.fromEntries(
    Object.entries(index).map(([name, [lengths, names]]) => {
      const numbers = Object.fromEntries(Object.entries(lengths).map(([key, length]) => [key, readArray(length)]));
      return [name, { numbers, names: names?.map(String) }];
    }),
  );
}

/** @throws SnapshotError */
export function decodeSnapshot(bytes: Uint8Array): Sections {
  if (bytes.length < HEADER_BYTES) throw new SnapshotError('the snapshot is cut short');
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const version = view.getUint32(0, true);
  if (version !== VERSION) {
    throw new SnapshotError(`the snapshot has format version ${version}, and this release reads version ${VERSION}`);
  }
  try {
    return readSections(bytes, view);
  } catch (cause) {
    throw new SnapshotError('the snapshot is damaged or cut short', { cause });
  }
}
