import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';

export interface Exchange {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With its query. */
  path: string;
  body?: unknown;
  /** Default: JSON, which in a PATCH is a merge patch. */
  contentType?: string;
  signal: AbortSignal;
}

export interface Transport {
  server: string;
  /** Resolves with the head of the reply. `signal` also ends its body. */
  send(exchange: Exchange): Promise<http.IncomingMessage>;
  close(): void;
}

export function createTransport(config: KubeConfig, userAgent: string): Transport {
  const cluster = config.getCurrentCluster();
  const server = cluster?.server.replace(/\/+$/, '') ?? '';
  const protocol = server.startsWith('https:') ? https : http;
  // The library makes an agent for each request, which would cost every write a TLS handshake.
  const pool = new protocol.Agent({ keepAlive: true, keepAliveMsecs: 10_000 });

  return {
    server,
    async send({ method, path, body, contentType, signal }) {
      const options: https.RequestOptions = { method, signal, headers: {} };
      // Asked each time, since tokens rotate.
      await config.applyToHTTPSOptions(options);
      if (!cluster?.proxyUrl) options.agent = pool;
      const request = protocol.request(server + path, options);
      request.setHeader('accept', 'application/json').setHeader('user-agent', userAgent);
      const payload = body === undefined ? undefined : JSON.stringify(body);
      if (payload !== undefined) {
        const usualType = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
        request.setHeader('content-type', contentType ?? usualType);
        request.setHeader('content-length', Buffer.byteLength(payload));
      }
      // After the head, a failure also reaches whoever reads the body.
      request.on('error', () => {}).end(payload);
      const [response] = await once(request, 'response');
      return response;
    },
    close: () => pool.destroy(),
  };
}

/** A signal that aborts after a time, or with any of `others`. Unlike `AbortSignal.any` it leaves nothing behind. */
export function startDeadline(timeoutMs: number, others: (AbortSignal | undefined)[]) {
  const controller = new AbortController();
  const abort = () => controller.abort();
  let expired = false;
  const timer = setTimeout(() => {
    expired = true;
    abort();
  }, timeoutMs);
  for (const other of others) {
    if (other?.aborted) abort();
    other?.addEventListener('abort', abort);
  }
  return {
    signal: controller.signal,
    hasExpired: () => expired,
    restart: () => void timer.refresh(),
    clear() {
      clearTimeout(timer);
      for (const other of others) other?.removeEventListener('abort', abort);
    },
  };
}
