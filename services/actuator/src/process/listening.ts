import { SECOND_MS } from '@tidegate/base';
import { probePort } from '@tidegate/processes';
import { type Address, pause } from '@tidegate/runtime';

// An app that listens on `localhost` gets only the second on some systems.
const LOOPBACKS = ['127.0.0.1', '::1'];

/** Where the port accepts connections, or `undefined` if it does not within `timeoutMs` or `signal` aborts. */
export async function whenListening(
  port: number,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Address | undefined> {
  const startedMs = performance.now();
  for (let waitedMs = 0; waitedMs < timeoutMs && !signal.aborted; waitedMs = performance.now() - startedMs) {
    for (const host of LOOPBACKS) if ((await probePort({ host, port })) === 'open') return { host, port };
    // Requests may be waiting, so the delay stays a small part of however long the start has taken.
    await pause(Math.min(100, 5 + waitedMs / 50), signal);
  }
  return undefined;
}

/** Resolves when the port refuses connections, or `signal` aborts. A slow app is not a closed one. */
export async function whenClosed(address: Address, signal: AbortSignal): Promise<void> {
  do await pause(SECOND_MS, signal);
  while (!signal.aborted && (await probePort(address)) !== 'closed');
}
