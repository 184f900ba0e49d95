import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { Configuration } from './configuration.ts';
import { type Credential, credentialsFrom } from './credential-plugin.ts';

export interface Exchange {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With its query. */
  path: string;
  body?: unknown;
  /** Default: JSON, which in a PATCH is a merge patch. */
  contentType?: string;
  /** From `signIn`. */
  credential: Credential | undefined;
  signal: AbortSignal;
}

export interface Transport {
  server: string;
  /** Gives the credential of the kubeconfig's plugin, if it has one. That may wait for a person. */
  signIn(): Promise<Credential | undefined>;
  /** Resolves with the head of the reply. `signal` also ends its body. */
  send(exchange: Exchange): Promise<http.IncomingMessage>;
  close(): void;
}

function authorize(options: https.RequestOptions, credential: Credential | undefined): void {
  const headers = options.headers as Record<string, string | undefined>;
  // The library leaves the line break at the end of a token's file.
  if (headers.Authorization) headers.Authorization = headers.Authorization.trim();
  if (credential?.token) headers.Authorization = `Bearer ${credential.token}`;
}

export function createTransport({ config, plugin }: Configuration, userAgent: string): Transport {
  const cluster = config.getCurrentCluster();
  const server = cluster?.server.replace(/\/+$/, '') ?? '';
  const protocol = server.startsWith('https:') ? https : http;
  // The library makes an agent for each request, which would cost every write a TLS handshake.
  const pool = new protocol.Agent({ keepAlive: true, keepAliveMsecs: 10_000 });
  const closed = new AbortController();
  const credentials = plugin && credentialsFrom(plugin, closed.signal);

  return {
    server,
    signIn: async () => credentials?.get(),
    async send({ method, path, body, contentType, credential, signal }) {
      const { clientCertificateData: cert, clientKeyData: key } = credential ?? {};
      const options: https.RequestOptions = { method, signal, headers: {}, cert, key };
      // Asked each time, since tokens rotate.
      await config.applyToHTTPSOptions(options);
      authorize(options, credential);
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
      if (credential && response.statusCode === 401) credentials?.discard(credential);
      return response;
    },
    close() {
      closed.abort();
      pool.destroy();
    },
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
