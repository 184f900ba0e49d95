import { type ErrorCode, GatewayError } from './error.ts';
import type { ClientOptions } from './types.ts';

export type Query = Record<string, string | number | boolean | undefined>;

/** Gives the body of a GET, as text, piece by piece. Every failure but the caller's own abort is a `GatewayError`. */
export type Transport = (
  path: string,
  query: Query,
  expected: 'application/json' | 'text/event-stream',
  signal?: AbortSignal,
) => AsyncGenerator<string>;

/** `fetch` hides the useful message, such as ECONNREFUSED, under "fetch failed". */
function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause === undefined ? error.message : rootCause(error.cause);
}

const CODES_BY_STATUS: Record<number, ErrorCode> = { 401: 'unauthenticated', 403: 'forbidden' };

/** A gateway that meets a route or a parameter which it does not know lists those that it does. */
const SIGNS_OF_AN_EARLIER_RELEASE: [RegExp, string][] = [
  [/^there is nothing at ".*\/(history|decision|savings)"; the API has (?!.*\/v1\/savings)/, 'has no history'],
  [/^unknown parameter "until"; \/v1\/decisions /, 'cannot end a watch at a time'],
];

function inPlainWords(message: string, origin: string): string {
  const lack = SIGNS_OF_AN_EARLIER_RELEASE.find(([sign]) => sign.test(message))?.[1];
  return lack ? `the gateway at ${origin} is of an earlier release, which ${lack}; upgrade it` : message;
}

async function refusalOf(response: Response, origin: string): Promise<GatewayError> {
  const body = (await response.json().catch(() => {})) as { code?: unknown; message?: unknown } | undefined;
  if (typeof body?.code === 'string' && typeof body.message === 'string') {
    return new GatewayError(body.code as ErrorCode, inPlainWords(body.message, origin));
  }
  // Something else answered: a load balancer in front of a restarting gateway, or another program altogether.
  const { status } = response;
  if (status >= 500 || status === 408 || status === 429) {
    return new GatewayError('unavailable', `${origin} answered with status ${status}`);
  }
  return unexpectedReply(response, origin);
}

function unexpectedReply({ status }: Response, origin: string): GatewayError {
  const message = `${origin} did not answer as a Tidegate gateway does (status ${status})`;
  return new GatewayError(CODES_BY_STATUS[status] ?? 'invalid-argument', message);
}

function baseOf(url: string | URL): URL {
  const text = String(url);
  const base = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!base || base.username || base.password) {
    throw new GatewayError('invalid-argument', 'the URL must be like http://127.0.0.1:7070, with no credentials');
  }
  if (!base.pathname.endsWith('/')) base.pathname += '/';
  return base;
}

export function createTransport({ url, token, timeoutMs = 20_000, fetch: send = fetch }: ClientOptions): Transport {
  const base = baseOf(url);
  // Checked here because the error from `fetch` would repeat the token.
  if (token && !/^[!-~]+$/.test(token)) {
    throw new GatewayError('unauthenticated', 'a token is printable ASCII, with no spaces');
  }

  return async function* get(path, query, expected, signal) {
    const target = new URL(path, base);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) target.searchParams.set(name, String(value));
    }
    const request = new AbortController();
    const abort = () => request.abort();
    // Only time spent waiting for the gateway counts, so a caller may take as long as it likes over each piece.
    const inTime = async <T>(waiting: Promise<T>): Promise<T> => {
      const timer = setTimeout(() => request.abort(new Error(`no answer in ${timeoutMs} ms`)), timeoutMs);
      return await waiting.finally(() => clearTimeout(timer));
    };

    signal?.throwIfAborted();
    signal?.addEventListener('abort', abort);
    try {
      const headers = { accept: expected, ...(token && { authorization: `Bearer ${token}` }) };
      const response = await inTime(send(target, { headers, signal: request.signal }));
      if (!response.ok) throw await inTime(refusalOf(response, base.origin));
      if (!response.body || !response.headers.get('content-type')?.startsWith(expected)) {
        throw unexpectedReply(response, base.origin);
      }
      const reader = response.body.getReader();
      const decoder = new TextDecoder();
      for (let piece = await inTime(reader.read()); !piece.done; piece = await inTime(reader.read())) {
        yield decoder.decode(piece.value, { stream: true });
      }
    } catch (cause) {
      signal?.throwIfAborted();
      if (cause instanceof GatewayError) throw cause;
      const message = `cannot reach the gateway at ${base.origin}: ${rootCause(cause)}`;
      throw new GatewayError('unavailable', message, { cause });
    } finally {
      signal?.removeEventListener('abort', abort);
      abort();
    }
  };
}
