/** A mean over less than this is mostly noise, so only a shorter window makes a memory shorter. */
const LEAST_SECONDS = 10;
/** A fading mean over this share of the window lags about as much as a plain mean over all of it. */
const LEVEL_SHARE = 1 / 3;
/** A fall must last for this share of the window before pods go. */
const HOLD_SHARE = 1 / 6;
/** Bursts recur if they come within this many windows. */
const RECURRENCE_WINDOWS = 20;
/** A reserve is judged over several bursts, however short the window. */
const LEAST_HINDSIGHT_SECONDS = 600;

/** How long each thing is remembered. All follow the policy's window. */
export function memoriesFor(windowSeconds: number) {
  const least = Math.min(windowSeconds, LEAST_SECONDS);
  const recurrenceSeconds = RECURRENCE_WINDOWS * windowSeconds;
  return {
    windowSeconds,
    levelSeconds: Math.max(least, windowSeconds * LEVEL_SHARE),
    holdSeconds: Math.max(least, Math.round(windowSeconds * HOLD_SHARE)),
    recurrenceSeconds,
    hindsightSeconds: Math.max(LEAST_HINDSIGHT_SECONDS, recurrenceSeconds),
  };
}

export type Memories = ReturnType<typeof memoriesFor>;
