import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { type ErrorCode, GatewayError } from './error.ts';
import { momentOf, textOf } from './shared/start-values.ts';
import type { Transport } from './transport.ts';
import type { Decision, WatchOptions } from './types.ts';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
const FINAL_CODES: ErrorCode[] = ['invalid-argument', 'unauthenticated', 'forbidden', 'not-found'];

async function* eventsOf(pieces: AsyncIterable<string>): AsyncGenerator<EventSourceMessage> {
  const parsed: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => parsed.push(event) });
  for await (const piece of pieces) {
    parser.feed(piece);
    yield* parsed.splice(0);
  }
}

/** The delay doubles, and is spread so that the subscribers of a restarted gateway do not all return together. */
function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  const delayMs = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => {
    const wake = () => {
      signal?.removeEventListener('abort', wake);
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : delayMs);
    signal?.addEventListener('abort', wake);
  });
}

/** A gateway says what it made of `10m` only to a watch with an end. For any other, it is read here. */
function startOf({ afterSequence, since, until }: WatchOptions): { afterSequence?: number; since?: string } {
  if (afterSequence !== undefined || since === undefined) return { afterSequence };
  return { since: until === undefined ? new Date(momentOf(since)).toISOString() : textOf(since) };
}

export async function* watch(get: Transport, options: WatchOptions): AsyncGenerator<Decision> {
  const { namespace, name, signal, onEvent, onGap } = options;
  let [start, until] = [startOf(options), textOf(options.until)];
  let failures = 0;

  while (!signal?.aborted) {
    let interruption = 'the gateway closed the stream';
    try {
      const query = { namespace, name, ...start, until, progress: true };
      for await (const { event = 'message', data } of eventsOf(
        get('v1/decisions', query, 'text/event-stream', signal),
      )) {
        if (signal?.aborted || event === 'end') return;
        const body = JSON.parse(data);
        if (event === 'message' || event === 'caught-up') {
          start = { afterSequence: body.sequence };
          failures = 0;
        }
        if (event === 'reset') start = {};
        if (event === 'range') [start, until] = [{ ...start, since: body.since }, body.until];

        if (event === 'message') yield body;
        else if (event === 'gap') onGap?.(body);
        else if (event === 'closed') throw new GatewayError(body.code, body.message);
        else if (['caught-up', 'reset', 'interrupted'].includes(event)) onEvent?.({ type: event, ...body });
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (!(error instanceof GatewayError) || FINAL_CODES.includes(error.code)) throw error;
      interruption = error.message;
    }
    onEvent?.({ type: 'interrupted', message: interruption });
    await backOff(failures++, signal);
  }
}
