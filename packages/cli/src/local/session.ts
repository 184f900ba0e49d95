import { SECOND_MS } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import type { DecisionRecord } from '@tidegate/protocol';
import { pause } from '@tidegate/runtime';
import { jsonScreen, type Screen, textScreen } from './screen.ts';
import { storageNews } from './storage-news.ts';
import type { LocalSystem, SystemOptions } from './system.ts';

const FIRST_DECISION_WAIT_MS = 10 * SECOND_MS;

export interface Session {
  system: LocalSystem;
  screen: Screen;
  latest(): DecisionRecord | undefined;
}

function isStuckAtZero({ mode, paused, pausedReplicas, minScale, initialScale }: Policy): boolean {
  if (mode !== 'shadow' && pausedReplicas !== undefined) return pausedReplicas === 0;
  return (mode === 'shadow' || paused) && Math.max(minScale, initialScale) === 0;
}

/** Starts the system, shows its addresses and decisions while `use` runs, and then stops it in good order. */
export async function withSession(options: SystemOptions, use: (session: Session) => Promise<void>): Promise<void> {
  const { revision, flags, log, signal } = options;
  // Loaded late, so that `set`, `delete` and a mistyped flag do not wait for every service's code.
  const { startLocalSystem } = await import('./system.ts');
  const system = await startLocalSystem(options).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!system) return;

  const screen = flags.json ? jsonScreen(log) : textScreen();
  const [decided, finished] = [new AbortController(), new AbortController()];
  let latest: DecisionRecord | undefined;
  let announced = false;
  let storageProblem: string | undefined;

  async function follow({ bus }: LocalSystem): Promise<void> {
    for await (const event of bus.decisions.follow(revision, { from: 'current' }, finished.signal)) {
      if (event.kind !== 'decision') continue;
      latest = event.decision;
      decided.abort();
      if (announced) screen.decision(latest);
    }
  }

  async function followStorage({ bus }: LocalSystem): Promise<void> {
    for await (storageProblem of storageNews(bus, finished.signal)) {
      if (storageProblem) log.warn(storageProblem);
      else log.info('no aggregator reports trouble with storage any more');
    }
  }

  async function announceAndUse(started: LocalSystem): Promise<void> {
    // Once there is a decision, an aggregator is listening, and the very first request wakes the revision at once.
    if (started.bus.connected) await pause(FIRST_DECISION_WAIT_MS, AbortSignal.any([decided.signal, signal]));
    if (signal.aborted) return;
    screen.addresses(started, revision);
    announced = true;
    if (latest) screen.decision(latest);
    else if (started.bus.connected && !storageProblem)
      log.warn('no decision has come yet; is an aggregator running, and JetStream enabled?');
    if (isStuckAtZero(started.policy))
      log.warn('this policy never starts a replica; give --initial-scale or --paused-replicas');
    await use({ system: started, screen, latest: () => latest });
  }

  try {
    await Promise.race([announceAndUse(system), follow(system), followStorage(system)]);
  } finally {
    finished.abort();
    screen.close?.();
    if (signal.aborted) log.info('stopping once the work under way is done; Ctrl-C again stops at once');
    await system.close();
  }
}
