import { messageOf } from '@tidegate/base';
import { GatewayError } from '@tidegate/client';
import { useEffect, useState } from 'preact/hooks';
import { pause } from './polling.ts';
import type { System } from './system.ts';

const RETRY_INTERVAL_MS = 3000;

export interface Question<T> {
  ask(signal: AbortSignal): Promise<T>;
  /** How long an answer lasts. Infinity where it cannot change. */
  lastsMs(answer: T): number;
}

export interface Answer<T> {
  /** It stays through a failure to renew it. While `isPending`, it answers the question before. */
  value?: T;
  /** Why the last try failed. */
  problem?: string;
  isNotFound?: boolean;
  isPending: boolean;
}

export const isNotFound = (error: unknown): boolean => error instanceof GatewayError && error.code === 'not-found';

/**
 * Keeps the answer to a question up to date, and tries again after a failure.
 * @param key Tells this question from any other.
 */
export function useAnswer<T>(system: System, key: string, { ask, lastsMs }: Question<T>): Answer<T> {
  const [latest, setLatest] = useState<Omit<Answer<T>, 'isPending'> & { key?: string }>({});

  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    async function askOnce(): Promise<number> {
      try {
        const value = await ask(signal);
        if (!signal.aborted) setLatest({ key, value });
        return lastsMs(value);
      } catch (error) {
        const failure = { key, problem: messageOf(error), isNotFound: isNotFound(error) };
        const stays = (before: typeof latest) => before.key === key && !failure.isNotFound;
        if (!signal.aborted) setLatest((before) => ({ ...failure, value: stays(before) ? before.value : undefined }));
        return RETRY_INTERVAL_MS;
      }
    }
    async function keepAsking(): Promise<void> {
      while (!signal.aborted) {
        const waitMs = document.hidden ? RETRY_INTERVAL_MS : await askOnce();
        if (waitMs === Infinity) return;
        await pause(waitMs);
      }
    }
    void keepAsking();
    return () => stop.abort();
  }, [system, system.epoch, key]);

  return latest.key === key ? { ...latest, isPending: false } : { value: latest.value, isPending: true };
}
