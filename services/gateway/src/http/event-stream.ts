import type { ServerResponse } from 'node:http';
import type { GatewayError } from '@tidegate/client';
import { encodeOnce } from '../encode-once.ts';
import type { Connection } from '../service.ts';
import { isAlwaysSent, type Update } from '../subscriber.ts';

/** How long a subscriber that was cut off has to read why. */
const LINGER_MS = 60_000;

/** The id of a watch's last event. An EventSource that comes back with it is told to stay away. */
export const END_ID = 'end';

const encodeDecisions = encodeOnce((decision) =>
  Buffer.from(`id: ${decision.sequence}\ndata: ${JSON.stringify(decision)}\n\n`),
);

const namedEvent = (name: string, body: object) => `event: ${name}\ndata: ${JSON.stringify(body)}\n\n`;

function encode(update: Update, progress: boolean): Buffer | string {
  if (update.type === 'decisions') return encodeDecisions(update.decisions);
  const { type, ...body } = update;
  // An empty id makes an EventSource forget the one that can no longer be resumed from.
  if (update.type === 'reset') return `id:\n${namedEvent(type, body)}`;
  // A comment keeps proxies from closing a quiet stream, and leaves every `data` line a decision.
  const event = progress || isAlwaysSent(update) ? namedEvent(type, body) : `: ${type}\n\n`;
  if (update.type === 'end') return `id: ${END_ID}\n${event}`;
  return progress && update.type === 'caught-up' ? `id: ${update.sequence}\n${event}` : event;
}

export function eventStream(response: ServerResponse, progress: boolean): Connection {
  return {
    protocol: 'http',
    peer: response.req.socket.remoteAddress ?? '',
    open() {
      response.writeHead(200, {
        'content-type': 'text/event-stream; charset=utf-8',
        'cache-control': 'no-store, no-transform',
        'x-accel-buffering': 'no',
      });
      response.flushHeaders();
    },
    send: (update, written) => void response.write(encode(update, progress), written),
    onClose(listener) {
      // A pipelined request that still waits for its turn hears nothing when its connection goes.
      const { socket } = response.req;
      socket.once('close', listener);
      response.once('close', () => {
        socket.off('close', listener);
        listener();
      });
    },
  };
}

/** Says why the stream ends. The status line has long gone, so this is its last event. */
export function closeEventStream(response: ServerResponse, { code, message }: GatewayError): void {
  const timer = setTimeout(() => response.destroy(), LINGER_MS).unref();
  response.once('close', () => clearTimeout(timer));
  response.end(namedEvent('closed', { code, message }));
}
