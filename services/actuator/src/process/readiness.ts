// Whether a replica's command can serve: its port is open and, if it has a readiness path, that answers well.
import { once } from 'node:events';
import { get } from 'node:http';
import { messageOf, SECOND_MS } from '@tidegate/base';
import { probePort } from '@tidegate/processes';
import { type Address, pause } from '@tidegate/runtime';

// An app that listens on `localhost` gets only the second on some systems.
const LOOPBACKS = ['127.0.0.1', '::1'];
const ANSWER_TIMEOUT_MS = 5 * SECOND_MS;
/** As the kubelet's default: one bad answer does not take a replica out of the routing. */
const REFUSALS_IN_A_ROW = 3;

/** Requests may be waiting, so the delay stays a small part of however long the start has taken. */
const pollDelayMs = (waitedMs: number) => Math.min(100, 5 + waitedMs / 50);
/** Each question is a line in the app's log, so it is asked less often than its port is tried. */
const askDelayMs = (waitedMs: number) => Math.min(SECOND_MS, 25 + waitedMs / 20);

/** Where the port accepts connections, or `undefined` if it does not within `timeoutMs` or `signal` aborts. */
export async function whenListening(
  port: number,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Address | undefined> {
  const startedMs = performance.now();
  for (let waitedMs = 0; waitedMs < timeoutMs && !signal.aborted; waitedMs = performance.now() - startedMs) {
    for (const host of LOOPBACKS) if ((await probePort({ host, port })) === 'open') return { host, port };
    await pause(pollDelayMs(waitedMs), signal);
  }
  return undefined;
}

interface Refusal {
  /** What happened, as a clause. */
  text: string;
  /** False where no answer came, as from an app that is only busy. */
  isAnswer: boolean;
}

/** As for the kubelet, a status from 200 to 399 means ready. */
async function refusalAt(address: Address, path: string): Promise<Refusal | undefined> {
  const request = get({ ...address, path, agent: false, signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
  try {
    const [{ statusCode }] = await once(request, 'response');
    return statusCode < 400 ? undefined : { text: `GET ${path} answers ${statusCode}`, isAnswer: true };
  } catch (error) {
    return { text: `GET ${path} gets no answer (${messageOf(error)})`, isAnswer: false };
  } finally {
    request.on('error', () => {}).destroy();
  }
}

/** Gives `undefined` as soon as the path answers well, or else, after `timeoutMs`, what it does instead. */
export async function whyNotServing(
  address: Address,
  path: string,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  const startedMs = performance.now();
  for (;;) {
    const refusal = await refusalAt(address, path);
    const waitedMs = performance.now() - startedMs;
    if (!refusal || waitedMs >= timeoutMs || signal.aborted) return refusal?.text;
    await pause(askDelayMs(waitedMs), signal);
  }
}

/** Resolves, with the cause, when a command that was ready no longer is. A slow app is not an unready one. */
export async function whenUnready(address: Address, path: string | undefined, signal: AbortSignal): Promise<string> {
  for (let refusals = 0; !signal.aborted; ) {
    await pause(SECOND_MS, signal);
    if ((await probePort(address)) === 'closed') break;
    const refusal = path === undefined ? undefined : await refusalAt(address, path);
    refusals = refusal?.isAnswer ? refusals + 1 : 0;
    if (refusal && refusals === REFUSALS_IN_A_ROW) return `the command is no longer ready: ${refusal.text}`;
  }
  return `the command has stopped listening on $PORT (${address.port})`;
}
