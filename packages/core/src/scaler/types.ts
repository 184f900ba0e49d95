import type { Decision, Reasoning } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { Receipt, Stat } from '../ledger/stat.ts';

export interface ScalerOptions {
  /** From `snapshot()`, possibly of a scaler with another policy. */
  snapshot?: Uint8Array;
}

/** The ledger, algorithm and guard of one revision. Times are Unix milliseconds on the caller's clock. */
export interface Scaler {
  /** Absent fields are zero. */
  observe(stat: Partial<Stat>, nowMs: number): Receipt;
  /** May be called at any frequency. */
  decide(fleet: Fleet, nowMs: number): Decision;
  /** The working behind the latest decision. */
  explain(): Reasoning;
  /** For a revision whose pods nobody lists: those that report, or stopped without notice within the window. */
  reportingPods(nowMs: number): string[];
  /** Everything that the scaler knows, in a versioned format. */
  snapshot(): Uint8Array;
}
