import { setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { formatDuration, messageOf } from '@tidegate/base';
import { pause } from '@tidegate/runtime';
import type { KubernetesObject } from '@tidegate/workload-rules';
import { loadConfiguration } from './connection/configuration.ts';
import { createTransport, type Exchange, startDeadline } from './connection/transport.ts';
import { ApiError, apiError, isNotFound, UnreachableError } from './errors.ts';
import { createRateLimit } from './rate-limit.ts';
import { type ObjectName, pathOf, type Resource } from './resources.ts';

/** The name under which `managedFields` records our writes. */
export const FIELD_MANAGER = 'tidegate';

const PAGE_SIZE = 500;
const WATCH_SECONDS = 35;
/** The server is asked to end each watch well before this, so one this quiet is on a dead connection. */
const WATCH_SILENCE_MS = 90_000;
const MOST_RETRY_AFTER_MS = 30_000;

export interface ClientOptions {
  kubeconfig?: string;
  /** Names the caller in the server's audit log. */
  userAgent?: string;
  writesPerSecond?: number;
  /** For each request, its waits included. */
  timeoutMs?: number;
  /** Told of every answer; the status is 0 where none came. */
  onResponse?(method: string, status: number): void;
}

export interface CallOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Goes ahead of the writes that wait for the rate limit. */
  urgent?: boolean;
}

export interface Selection {
  /** Without it, every namespace. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export interface Page<T> {
  items: T[];
  resourceVersion: string;
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

export interface OfferedResource {
  /** The plural, or `PLURAL/SUBRESOURCE`. */
  name: string;
  kind: string;
  namespaced: boolean;
}

async function* linesOf(response: IncomingMessage): AsyncGenerator<string> {
  let unfinished = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const lines = (unfinished + chunk).split('\n');
    unfinished = lines.pop() ?? '';
    yield* lines.filter(Boolean);
  }
}

function withQuery(path: string, query: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `${path}?${new URLSearchParams(Object.fromEntries(given))}`;
}

export type KubernetesClient = ReturnType<typeof connectKubernetes>;

/**
 * Every call rejects with `ApiError` or `UnreachableError`. A 429 is waited out, within the deadline.
 * @throws InputError where there is no usable configuration.
 */
export function connectKubernetes(options: ClientOptions = {}) {
  const configuration = loadConfiguration(options.kubeconfig);
  const { config } = configuration;
  const transport = createTransport(configuration, options.userAgent ?? 'tidegate');
  const writes = createRateLimit(options.writesPerSecond ?? 50);
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);

  function explain(cause: unknown, method: string, silentForMs: number | undefined): Error {
    if (cause instanceof ApiError) return cause;
    options.onResponse?.(method, 0);
    const why = silentForMs === undefined ? messageOf(cause) : `no answer in ${formatDuration(silentForMs)}`;
    return new UnreachableError(`cannot reach Kubernetes at ${transport.server}: ${why}`, { cause });
  }

  /** Comes before a request's deadline starts, since a person may have to answer. */
  const signIn = () =>
    transport.signIn().catch((cause) => Promise.reject(new UnreachableError(messageOf(cause), { cause })));

  async function open(exchange: Exchange, urgent = false): Promise<IncomingMessage> {
    const { method, signal } = exchange;
    for (;;) {
      const turnMs = method === 'GET' || urgent ? 0 : writes.reserve(performance.now());
      if (turnMs > 0) await pause(turnMs, signal);
      signal.throwIfAborted();
      const response = await transport.send(exchange);
      const status = response.statusCode ?? 0;
      options.onResponse?.(method, status);
      if (status >= 200 && status < 300) return response;
      const error = apiError(status, await text(response));
      if (status !== 429) throw error;
      const delayMs = Math.min(MOST_RETRY_AFTER_MS, 1000 * Math.max(1, Number(response.headers['retry-after']) || 1));
      writes.holdUntil(performance.now() + delayMs);
      await pause(delayMs, signal);
      if (signal.aborted) throw error;
    }
  }

  async function call<T>(
    method: Exchange['method'],
    path: string,
    body: unknown,
    given: CallOptions & Pick<Exchange, 'contentType'> = {},
  ): Promise<T> {
    const timeoutMs = given.timeoutMs ?? options.timeoutMs ?? 15_000;
    const credential = await signIn();
    const deadline = startDeadline(timeoutMs, [closed.signal, given.signal]);
    try {
      const exchange = { method, path, body, contentType: given.contentType, credential, signal: deadline.signal };
      return JSON.parse(await text(await open(exchange, given.urgent)));
    } catch (error) {
      throw explain(error, method, deadline.hasExpired() ? timeoutMs : undefined);
    } finally {
      deadline.clear();
    }
  }

  const writePath = (resource: Resource, name: Partial<ObjectName>) =>
    withQuery(pathOf(resource, name), { fieldManager: FIELD_MANAGER });

  function typed<T extends KubernetesObject>(resource: Resource, object: T): T {
    const { apiVersion, kind } = resource.subresource ?? resource;
    return { apiVersion, kind, ...object };
  }

  async function* pages<T extends KubernetesObject>(
    resource: Resource<T>,
    { namespace, ...selectors }: Selection = {},
    given?: CallOptions,
  ): AsyncGenerator<Page<T>> {
    type List = { items: T[] | null; metadata: { resourceVersion: string; continue?: string } };
    let next: string | undefined;
    do {
      const path = withQuery(pathOf(resource, { namespace }), { ...selectors, limit: PAGE_SIZE, continue: next });
      const { items, metadata } = await call<List>('GET', path, undefined, given);
      // The items of a list come without their kind.
      yield { items: (items ?? []).map((item) => typed(resource, item)), resourceVersion: metadata.resourceVersion };
      next = metadata.continue;
    } while (next);
  }

  const unlessMissing = (error: unknown) => (isNotFound(error) ? undefined : Promise.reject(error));

  return {
    server: transport.server,
    /** The current context's namespace. */
    namespace: config.getContextObject(config.currentContext)?.namespace ?? 'default',
    pages,

    /** What the server offers in one version of a group, subresources included. */
    async discover(apiVersion: string, given?: CallOptions): Promise<OfferedResource[]> {
      const list = call<{ resources: OfferedResource[] }>('GET', `/apis/${apiVersion}`, undefined, given);
      return (await list.catch(unlessMissing))?.resources ?? [];
    },

    /** Gives `undefined` where there is no such object. */
    get: <T extends KubernetesObject>(resource: Resource<T>, name: ObjectName, given?: CallOptions) =>
      call<T>('GET', pathOf(resource, name), undefined, given).catch(unlessMissing),

    async list<T extends KubernetesObject>(
      resource: Resource<T>,
      selection?: Selection,
      given?: CallOptions,
    ): Promise<T[]> {
      const all: T[] = [];
      for await (const { items } of pages(resource, selection, given)) all.push(...items);
      return all;
    },

    create: <T extends KubernetesObject>(resource: Resource<T>, object: NoInfer<T>, given?: CallOptions) =>
      call<T>('POST', writePath(resource, { namespace: object.metadata.namespace }), typed(resource, object), given),

    /** A conflict where the object's `resourceVersion` is not the current one. */
    update: <T extends KubernetesObject>(resource: Resource<T>, object: NoInfer<T>, given?: CallOptions) =>
      call<T>('PUT', writePath(resource, object.metadata), typed(resource, object), given),

    /** A JSON merge patch: `null` removes a field, and a `metadata.resourceVersion` is a precondition. */
    patch: <T extends KubernetesObject>(resource: Resource<T>, name: ObjectName, patch: object, given?: CallOptions) =>
      call<T>('PATCH', writePath(resource, name), patch, given),

    /** Creates the object, or takes over the fields that it sets. Unlike `create`, it can be granted for one name. */
    apply: <T extends KubernetesObject>(resource: Resource<T>, object: NoInfer<T>, given?: CallOptions) =>
      call<T>('PATCH', `${writePath(resource, object.metadata)}&force=true`, typed(resource, object), {
        ...given,
        contentType: 'application/apply-patch+yaml',
      }),

    /** An object that is gone already is no error. A `uid` is a precondition. */
    async delete(resource: Resource, name: ObjectName & { uid?: string }, given?: CallOptions): Promise<void> {
      await call('DELETE', pathOf(resource, name), { preconditions: { uid: name.uid } }, given).catch(unlessMissing);
    },

    /** The changes after `resourceVersion`, until the server ends the watch, as it does about once a minute. */
    async *watch<T extends KubernetesObject>(
      resource: Resource<T>,
      { namespace, ...selectors }: Selection,
      { resourceVersion, signal, onOpen }: { resourceVersion: string; signal: AbortSignal; onOpen?(): void },
    ): AsyncGenerator<WatchEvent<T>> {
      const timeoutSeconds = Math.round(WATCH_SECONDS * (1 + Math.random()));
      const query = { ...selectors, watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds };
      const path = withQuery(pathOf(resource, { namespace }), query);
      const credential = await signIn();
      const deadline = startDeadline(WATCH_SILENCE_MS, [closed.signal, signal]);
      try {
        const response = await open({ method: 'GET', path, credential, signal: deadline.signal });
        onOpen?.();
        for await (const line of linesOf(response)) {
          deadline.restart();
          const event = JSON.parse(line);
          if (event.type === 'ERROR') throw apiError(event.object.code, JSON.stringify(event.object));
          yield event;
        }
      } catch (error) {
        throw explain(error, 'GET', deadline.hasExpired() ? WATCH_SILENCE_MS : undefined);
      } finally {
        deadline.clear();
      }
    },

    close(): void {
      closed.abort();
      transport.close();
    },
  };
}
