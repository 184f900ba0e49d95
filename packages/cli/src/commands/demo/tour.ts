import { count, figure, formatDuration, SECOND_MS } from '@tidegate/base';
import { pause } from '@tidegate/runtime';
import type { Session } from '../../local/session.ts';
import { Crowd } from './crowd.ts';

const PHASES = [
  { clients: 10, seconds: 10, remark: '10 clients arrive, each sending one request after another.' },
  { clients: 40, seconds: 15, remark: 'A rush: 40 clients.' },
  { clients: 10, seconds: 18, remark: 'Back to 10 clients. Each pod finishes its requests before it goes.' },
];

/** Takes the sample app from zero to many and back, and says what is happening. Gives the number of failed requests. */
export async function giveTour(url: string, { system, screen, latest }: Session, signal: AbortSignal): Promise<number> {
  const crowd = new Crowd(url, signal);

  await pause(2 * SECOND_MS, signal);
  if (signal.aborted) return 0;
  screen.say('Here comes the first request. If no pod is running, the activator holds it while one starts.');
  const firstMs = await crowd.request();
  await pause(2 * SECOND_MS, signal);

  for (const { clients, seconds, remark } of PHASES) {
    if (signal.aborted) return crowd.failed;
    screen.say(remark);
    await crowd.keepBusy(clients, seconds * SECOND_MS);
  }
  if (signal.aborted) return crowd.failed;

  screen.say(
    `The clients leave. The last pod goes after a whole window (${formatDuration(system.policy.windowMs)}) with no request.`,
  );
  // Flags may forbid zero, or put it off, and the tour has to end all the same.
  const giveUpMs = performance.now() + system.policy.windowMs + 30 * SECOND_MS;
  while (!signal.aborted && latest()?.replicas !== system.policy.minScale && performance.now() < giveUpMs) {
    await pause(100, signal);
  }
  if (signal.aborted) return crowd.failed;

  screen.say(
    `${count(crowd.answered, 'request')} answered by ${count(crowd.differentReplies.size, 'pod')}, and ${figure(crowd.failed)} failed. ` +
      `The first took ${formatDuration(firstMs)}, from cold.`,
  );
  return crowd.failed;
}
