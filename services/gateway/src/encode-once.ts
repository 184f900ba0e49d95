import type { DecisionRecord } from '@tidegate/protocol';

/** Joins the encodings of decisions. Each is made once, however many subscribers are sent it. */
export function encodeOnce(encode: (decision: DecisionRecord) => Buffer): (decisions: DecisionRecord[]) => Buffer {
  const encodings = new WeakMap<DecisionRecord, Buffer>();
  const encodingOf = (decision: DecisionRecord) => {
    let bytes = encodings.get(decision);
    if (!bytes) {
      bytes = encode(decision);
      encodings.set(decision, bytes);
    }
    return bytes;
  };

  // Subscribers that keep up are sent the same batch one after another.
  let last = { decisions: [] as DecisionRecord[], bytes: Buffer.alloc(0) };
  return (decisions) => {
    if (decisions.length !== last.decisions.length || decisions.some((each, at) => each !== last.decisions[at])) {
      last = { decisions, bytes: Buffer.concat(decisions.map(encodingOf)) };
    }
    return last.bytes;
  };
}
