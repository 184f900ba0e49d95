import { type Glance, glanceAtReport } from '@tidegate/protocol';

const HEADER_BYTES = 10;
const LEAST_BYTES = 2048;
const MOST_BYTES = 65_536;
/** Small, since the spare room is kept for each of thousands of revisions. */
const GROWTH = 1.25;
/** Room that a stall made it take is given back once this many drains in a row have used under half of it. */
const ROOMY_DRAINS = 8;
const NO_ROOM = Buffer.alloc(0);

/** The tag of `Stat.surge`: field 111, a varint. */
const SURGE_TAG = [0xf8, 0x06] as const;

/** Without decoding. The same two bytes may also turn up inside a number, which only costs an early reading. */
export function mayBeSurge(report: Uint8Array): boolean {
  for (let index = report.length - 2; index >= 0; index--) {
    if (report[index] === SURGE_TAG[0] && report[index + 1] === SURGE_TAG[1]) return true;
  }
  return false;
}

/**
 * One revision's reports since its last decision, still encoded, each with its time of receipt.
 * With thousands of revisions, the main cost of a report is fetching its scaler from memory: read together,
 * several seconds' reports pay that once. They are copied, so that they keep no network buffer alive.
 */
export class ReportQueue {
  #bytes = NO_ROOM;
  #length = 0;
  #glancedLength = 0;
  #roomyDrains = 0;

  get capacityBytes(): number {
    return this.#bytes.length;
  }

  /** Gives false where there is no room. */
  add(report: Uint8Array, atMs: number): boolean {
    const end = this.#length + HEADER_BYTES + report.length;
    if (end > MOST_BYTES) return false;
    if (end > this.#bytes.length) this.#grow(end);
    this.#bytes.writeDoubleLE(atMs, this.#length);
    this.#bytes.writeUInt16LE(report.length, this.#length + 8);
    this.#bytes.set(report, this.#length + HEADER_BYTES);
    this.#length = end;
    return true;
  }

  /** At each report that has been added since the last call. They stay in the queue. */
  glance(): (Glance | undefined)[] {
    const glances = [];
    while (this.#glancedLength < this.#length) {
      const start = this.#glancedLength;
      this.#glancedLength = this.#endOf(start);
      glances.push(glanceAtReport(this.#bytes, start + HEADER_BYTES, this.#glancedLength));
    }
    return glances;
  }

  /** Empties the queue, oldest first. `read` must not keep the bytes. */
  drain(read: (report: Uint8Array, atMs: number) => void): void {
    const [bytes, length] = [this.#bytes, this.#length];
    this.#length = this.#glancedLength = 0;
    for (let start = 0; start < length; ) {
      const end = this.#endOf(start);
      read(bytes.subarray(start + HEADER_BYTES, end), bytes.readDoubleLE(start));
      start = end;
    }
    this.#shrinkIfRoomy(length);
  }

  #endOf(start: number): number {
    return start + HEADER_BYTES + this.#bytes.readUInt16LE(start + 8);
  }

  #shrinkIfRoomy(used: number): void {
    const isRoomy = this.#bytes.length > Math.max(LEAST_BYTES, 2 * used);
    this.#roomyDrains = isRoomy ? this.#roomyDrains + 1 : 0;
    if (this.#roomyDrains === ROOMY_DRAINS) this.#bytes = NO_ROOM;
  }

  #grow(needed: number): void {
    const larger = Buffer.alloc(Math.min(MOST_BYTES, Math.max(LEAST_BYTES, Math.ceil(GROWTH * needed))));
    this.#bytes.copy(larger);
    this.#bytes = larger;
  }
}
