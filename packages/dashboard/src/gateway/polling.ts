export const pause = (delayMs: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, delayMs));

/** Calls `step` at this interval until `signal` aborts. Calls never overlap, and one that fails is simply repeated. */
export async function poll(intervalMs: number, signal: AbortSignal, step: () => Promise<void>): Promise<void> {
  while (!signal.aborted) await Promise.all([step().catch(() => {}), pause(intervalMs)]);
}
