export type Numbers = readonly number[];

/** The time of what has not happened yet. Zero would not do: a caller's clock may start there. */
export const NEVER: number = -Infinity;

/**
 * Fills an estimator's fields from what `Object.values` once gave for them. The order of the fields
 * is therefore a stored format: add new ones at the end, where older saved state leaves the default.
 */
export function restore<State extends Record<string, number>>(defaults: State, saved: Numbers = []): State {
  const state: Record<string, number> = defaults;
  for (const [index, name] of Object.keys(state).entries()) state[name] = saved[index] ?? state[name] ?? 0;
  return defaults;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Rounds up, but not for the last bit of a division: 0.7 / 0.1 is 7 pods. */
export function wholePods(pods: number): number {
  return Math.max(0, Math.ceil(pods - 1e-6));
}
