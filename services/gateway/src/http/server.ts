import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { InputError, quote, readValue, values } from '@tidegate/base';
import type { ErrorCode } from '@tidegate/client';
import type { ServerOptions } from '../listener.ts';
import { asRefusal, refusal } from '../refusal.ts';
import { readWatch } from '../requests.ts';
import { loadDashboard } from './dashboard-files.ts';
import { closeEventStream, END_ID, eventStream } from './event-stream.ts';
import { replyJson } from './reply-json.ts';

const STATUSES: Record<ErrorCode, number> = {
  'invalid-argument': 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  'too-slow': 429,
  'too-many-questions': 429,
  'too-many-subscribers': 429,
  unavailable: 503,
};

const ROUTES =
  '/v1/revisions, /v1/revisions/NAMESPACE/NAME with its /history and /decision, /v1/savings, /v1/shards and /v1/decisions';
const REVISION_PATH = /^\/v1\/revisions\/([^/]+)\/([^/]+)(?:\/(history|decision))?$/;

/** A misspelt filter would otherwise give everything, without a word. */
function readQuery<Name extends string>(url: URL, names: Name[]): Partial<Record<Name, string>> {
  for (const name of url.searchParams.keys()) {
    if (!names.includes(name as Name)) {
      throw new InputError(`unknown parameter ${quote(name)}; ${url.pathname} takes ${names.join(', ') || 'none'}`);
    }
    if (url.searchParams.getAll(name).length > 1) throw new InputError(`the parameter ${name} is given more than once`);
  }
  return Object.fromEntries(url.searchParams) as Partial<Record<Name, string>>;
}

export function createHttpServer(options: ServerOptions & { dashboardFolder: URL; runNats?: string[] }): Server {
  const { service, access, metrics, keyPair, runNats } = options;
  const dashboard = loadDashboard(options.dashboardFolder);

  async function answer(url: URL): Promise<object> {
    if (runNats && url.pathname === '/internal/run') return { nats: runNats };
    if (url.pathname === '/v1/revisions') {
      const { pageSize = '0', ...query } = readQuery(url, ['namespace', 'pageSize', 'pageToken']);
      return service.listRevisions({ ...query, pageSize: readValue(values.integer(0), pageSize, 'pageSize') });
    }
    if (url.pathname === '/v1/savings')
      return service.past.savings(readQuery(url, ['namespace', 'name', 'since', 'until']));
    const [, namespace, name, part] = REVISION_PATH.exec(url.pathname) ?? [];
    if (part === 'history')
      return service.past.history({ namespace, name, ...readQuery(url, ['since', 'until', 'step']) });
    if (part === 'decision') return service.past.decisionAt({ namespace, name, ...readQuery(url, ['at']) });
    if (!name && url.pathname !== '/v1/shards') {
      throw refusal('not-found', `there is nothing at ${quote(url.pathname)}; the API has ${ROUTES}`);
    }
    readQuery(url, []);
    return name ? service.getRevision({ namespace, name }) : service.listShards();
  }

  async function watch(url: URL, { method, headers }: IncomingMessage, response: ServerResponse): Promise<void> {
    const query = readQuery(url, ['namespace', 'name', 'afterSequence', 'since', 'until', 'progress']);
    const progress = readValue(values.boolean, query.progress ?? 'false', 'progress');
    const lastEventId = String(headers['last-event-id'] ?? '');
    // An EventSource reconnects whenever a stream ends, unless it is answered with 204.
    if (lastEventId === END_ID && query.until) {
      response.writeHead(204, { 'cache-control': 'no-store' }).end();
      return;
    }
    // It reconnects to the URL that it began with, so the header has to win.
    const asked = readWatch(lastEventId ? { ...query, since: undefined, afterSequence: lastEventId } : query);
    if (method === 'HEAD') response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
    else await service.watch(asked, eventStream(response, progress));
    response.end();
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers, url: target = '' } = request;
    access.checkSite(headers.host, headers.origin);
    if (!target.startsWith('/')) throw new InputError(`${quote(target)} is not a path`);
    const url = new URL(`http://gateway${target}`);

    // The dashboard's files hold no data, and a browser has to load them before it can ask for the token.
    const file = dashboard.get(url.pathname);
    if (file) return file(request, response);

    access.checkToken(headers.authorization);
    if (url.pathname === '/v1/decisions') return watch(url, request, response);
    return replyJson(response, 200, await answer(url));
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('x-content-type-options', 'nosniff');
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      metrics.finished('http', 'invalid-argument');
      response.setHeader('allow', 'GET, HEAD');
      return replyJson(response, 405, { code: 'invalid-argument', message: 'the API is read-only; use GET' });
    }
    try {
      await route(request, response);
      metrics.finished('http', 'ok');
    } catch (error) {
      const refused = asRefusal(error);
      metrics.finished('http', refused.code);
      if (response.headersSent) closeEventStream(response, refused);
      else await replyJson(response, STATUSES[refused.code], { code: refused.code, message: refused.message });
    }
  }

  const settings = { keepAlive: true, keepAliveInitialDelay: 30_000, noDelay: true };
  return keyPair ? createSecureServer({ ...settings, ...keyPair }, handle) : createServer(settings, handle);
}
