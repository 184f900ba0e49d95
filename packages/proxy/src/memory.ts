// A proxy bounds its memory by weighing what it holds. Asking the system would count garbage too, and could not tell
// whose requests they are.
import { totalmem } from 'node:os';
import { type LocalReply, refusal } from './refusal.ts';

const MEBIBYTE = 2 ** 20;

/** The rest of a container's limit is for Node itself, and for garbage that has yet to be collected. */
const SHARE_OF_LIMIT = 0.35;
/** Of what the other revisions leave free. So however many are flooded, there is room for one more. */
const FAIR_SHARE = 2 / 3;
/** From here on, sockets are read in small pieces. That costs CPU time, so it is not done always. */
const TIGHT_AT = 0.25;
/** From here on, idle connections make room for requests. */
const CROWDED_AT = 0.75;
/** What was let in may grow this far, as when clients stop reading, before any of it is ended. */
const OVERDRAWN_AT = 1.2;

/** All the memory that one process may spend on connections and requests. */
export interface MemoryBudget {
  readonly bytes: number;
  usedBytes: number;
}

interface BudgetSources {
  /** By the user. */
  setBytes: number | undefined;
  /** Of the container. Where it has none, that reads as 0 or as more than the machine has. */
  limitBytes?: number;
  /** Stands in for a limit that is missing. */
  assumedLimitBytes: number;
}

export function budgetFor({
  setBytes,
  limitBytes = process.constrainedMemory(),
  assumedLimitBytes,
}: BudgetSources): MemoryBudget {
  const hasLimit = limitBytes > 0 && limitBytes < totalmem();
  return { bytes: setBytes ?? Math.floor(SHARE_OF_LIMIT * (hasLimit ? limitBytes : assumedLimitBytes)), usedBytes: 0 };
}

/** Something that is charged to an account. */
export interface Charged {
  chargedBytes: number;
}

/** What one gate has of the budget. */
export class MemoryAccount {
  usedBytes = 0;
  readonly refusal: LocalReply;
  readonly #budget: MemoryBudget;
  readonly #share: number;

  constructor(budget: MemoryBudget, { isShared }: { isShared: boolean }) {
    this.#budget = budget;
    this.#share = isShared ? FAIR_SHARE : 1;
    const whose = isShared ? "this revision's share of the activator's memory" : "this pod's sidecar's memory";
    this.refusal = refusal(
      'memory-full',
      `${whose} is in use (memory-budget ${Math.round(budget.bytes / MEBIBYTE)}Mi)`,
    );
  }

  get isTight(): boolean {
    return this.usedBytes > TIGHT_AT * this.#allowedBytes;
  }

  get isCrowded(): boolean {
    return this.usedBytes > CROWDED_AT * this.#allowedBytes;
  }

  get isOverdrawn(): boolean {
    return this.usedBytes > OVERDRAWN_AT * this.#allowedBytes;
  }

  hasRoomFor(bytes: number): boolean {
    return this.usedBytes + bytes <= this.#allowedBytes;
  }

  /** Replaces what was charged for the holder before. */
  charge(holder: Charged, bytes: number): void {
    const moreBytes = bytes - holder.chargedBytes;
    holder.chargedBytes = bytes;
    this.usedBytes += moreBytes;
    this.#budget.usedBytes += moreBytes;
  }

  get #allowedBytes(): number {
    const { bytes, usedBytes } = this.#budget;
    return this.#share * Math.max(0, bytes - (usedBytes - this.usedBytes));
  }
}
