/** RFC 3339, in UTC. */
export const isoOf = (timeMs: number): string => new Date(timeMs).toISOString();
