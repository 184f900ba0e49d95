import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { messageOf } from '@tidegate/base';
import { type Address, formatAddress, listen } from './address.ts';
import type { Log } from './log.ts';
import type { Metrics } from './metrics.ts';

export type AdminRoute = (request: IncomingMessage, response: ServerResponse) => unknown;

export interface AdminOptions {
  address: Address;
  /** An inherited socket that listens on that address already. */
  fd?: number;
  metrics: Metrics;
  log: Log;
  /** Why the service is not ready, or `undefined` when it is. */
  whyNotReady(): string | undefined | Promise<string | undefined>;
  /** Trouble that leaves the service ready. `/readyz` says it in place of "ok". */
  warning?(): string | undefined;
  /** More routes, by path. */
  routes?: Record<string, AdminRoute>;
}

export interface Admin {
  address: Address;
  close(): Promise<void>;
}

export function replyText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff' });
  response.end(`${text}\n`);
}

/** The line by which people and tests learn a port that the system picked. */
export function logListening(log: Log, listener: string, address: Address): void {
  log.info({ listener, address: formatAddress(address) }, 'listening');
}

/** Serves `/healthz`, `/readyz` and `/metrics`. */
export async function startAdmin({
  address,
  fd,
  metrics,
  log,
  whyNotReady,
  warning,
  routes,
}: AdminOptions): Promise<Admin> {
  const standard: Record<string, AdminRoute> = {
    '/healthz': (_, response) => replyText(response, 200, 'ok'),
    '/readyz': async (_, response) => {
      const reason = await whyNotReady();
      replyText(response, reason === undefined ? 200 : 503, reason ?? warning?.() ?? 'ok');
    },
    '/metrics': async (_, response) => {
      const text = await metrics.metrics();
      response.writeHead(200, { 'content-type': metrics.contentType }).end(text);
    },
  };
  const byPath = new Map(Object.entries({ ...standard, ...routes }));

  const server = createServer(async (request, response) => {
    const route = byPath.get(request.url?.split('?')[0] ?? '');
    if (!route) return replyText(response, 404, `not found; try ${[...byPath.keys()].join(', ')}`);
    try {
      await route(request, response);
    } catch (error) {
      log.error({ path: request.url, error: messageOf(error) }, 'an admin request failed');
      if (response.headersSent) response.destroy();
      else replyText(response, 500, messageOf(error));
    }
  });
  const bound = await listen(server, { ...address, fd }, '--admin');
  logListening(log, 'admin', bound);

  return {
    address: bound,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
