/** The time of what has not happened yet. Zero would not do: a caller's clock may start there. */
export const NEVER: number = -Infinity;

/** Fewer waiting requests than this share of the rest come and go by chance, and are no queue. */
export const QUEUED_SHARE = 0.1;

/** With less than this running on each pod on average, none can be near its capacity. */
export const SAFE_RUNNING = 0.7;

/** Far less than a pod, and far more than the error of a division. */
const ROUNDING_PODS = 1e-6;

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Rounds up, but not for the last bit of a division: 0.7 / 0.1 is 7 pods. */
export function wholePods(pods: number): number {
  return Math.max(0, Math.ceil(pods - ROUNDING_PODS));
}
