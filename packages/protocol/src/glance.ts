// Reads the few fields that tell whether a report holds news. It makes no strings, which are most of a decoding's cost.
import protobuf from 'protobufjs/minimal.js';

/** The load in an uneventful report. */
export interface Glance {
  concurrency: number;
  requestCount: number;
  completedCount: number;
}

// A tag is a field's number in `stat.proto`, and then three bits for its wire type.
const [VARINT, DOUBLE, BYTES] = [0, 1, 2];
const tagOf = (field: number, type: number): number => (field << 3) | type;

const [NAMESPACE, NAME, STAT] = [tagOf(1, BYTES), tagOf(2, BYTES), tagOf(3, BYTES)];
const [CONCURRENCY, REQUEST_COUNT, COMPLETED_COUNT] = [tagOf(2, DOUBLE), tagOf(4, DOUBLE), tagOf(106, DOUBLE)];
/** What else a healthy sender sets: its names, what was proxied, times, latencies, sequence and running requests. */
const UNEVENTFUL = new Set([
  ...[1, 110, 118].map((field) => tagOf(field, BYTES)),
  ...[3, 5, 6, 107].map((field) => tagOf(field, DOUBLE)),
  ...[7, 100, 101, 102, 103].map((field) => tagOf(field, VARINT)),
]);

function glanceAtStat(reader: protobuf.Reader): Glance | undefined {
  let [concurrency, requestCount, completedCount] = [0, 0, 0];
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === CONCURRENCY) concurrency = reader.double();
    else if (tag === REQUEST_COUNT) requestCount = reader.double();
    else if (tag === COMPLETED_COUNT) completedCount = reader.double();
    else if (UNEVENTFUL.has(tag)) reader.skipType(tag & 7);
    else return undefined;
  }
  return { concurrency, requestCount, completedCount };
}

/**
 * Looks at the report between `start` and `end`. Gives `undefined` for one that needs a proper reading: it tells
 * of waiting, refused or failed requests, a surge or draining, has a field that is not known here, or is damaged.
 */
export function glanceAtReport(bytes: Uint8Array, start = 0, end = bytes.length): Glance | undefined {
  const reader = new protobuf.Reader(bytes);
  reader.pos = start;
  reader.len = end;
  try {
    let tag = reader.uint32();
    for (; tag === NAMESPACE || tag === NAME; tag = reader.uint32()) reader.skipType(BYTES);
    return tag === STAT && reader.uint32() === end - reader.pos ? glanceAtStat(reader) : undefined;
  } catch {
    return undefined;
  }
}
