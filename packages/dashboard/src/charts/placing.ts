// Where a time lies across a chart, as styles.
import { lengthOf, type Period, within } from '../time/range.ts';

const percentOf = (lengthMs: number, shown: Period) => `${(100 * lengthMs) / lengthOf(shown)}%`;

export const placeAt = (timeMs: number, shown: Period) => ({ left: percentOf(timeMs - shown.fromMs, shown) });

export function placeOver(period: Period, shown: Period) {
  const part = within(period, shown);
  return { ...placeAt(part.fromMs, shown), width: percentOf(lengthOf(part), shown) };
}
