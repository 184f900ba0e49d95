export function whenAborted(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener('abort', () => resolve(), { once: true }));
}

/** Waits, but no longer than until `signal` aborts. It never rejects. */
export function pause(delayMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, delayMs);
    signal?.addEventListener('abort', finish);
  });
}

/** Waits for `work`, but no longer than `limitMs`, and ignores its failure. */
export async function briefly(work: Promise<unknown> | undefined, limitMs: number): Promise<void> {
  const done = new AbortController();
  await Promise.race([work?.catch(() => {}), pause(limitMs, done.signal)]);
  done.abort();
}

/** The delay after this many failures in a row: it doubles, and is spread so that peers do not retry together. */
export function backoffMs(failures: number, { firstMs, mostMs }: { firstMs: number; mostMs: number }): number {
  return Math.min(mostMs, firstMs * 2 ** Math.max(0, failures - 1)) * (0.75 + Math.random() / 4);
}
