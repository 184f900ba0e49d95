import { DAY_MS, HOUR_MS } from './duration.ts';

/** How long history is kept. The store, the client and the dashboard all go by it. */
export const RETENTION_MS = {
  /** Five weeks, so that a day can be compared with the same day of the month before. */
  usual: 35 * DAY_MS,
  /** A year, and those five weeks. */
  longest: 400 * DAY_MS,
  byTheMinute: 48 * HOUR_MS,
} as const;
