import { Agent, buildConnector, errors, request } from 'undici';
import { credentialsOf, type Entry, fileOf, tlsOf } from '../entry.ts';
import { causeOf, noAnswerIn } from './cause.ts';

export interface Answer<Body> {
  status: number;
  /** `undefined` unless it is JSON. Other text is never repeated: it could be another service's. */
  body: Body | undefined;
}

export interface Limits {
  timeoutMs: number;
  mostBytes: number;
  /** What to do about a longer answer. */
  whenTooLong: string;
}

function authorizationOf(entry: Entry): string | undefined {
  const token = fileOf(entry, 'token-file')?.trim();
  if (token) return `Bearer ${token}`;
  const user = credentialsOf(entry);
  return user && `Basic ${Buffer.from(`${user.username}:${user.password}`).toString('base64')}`;
}

function parse<Body>(text: string): Body | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** An HTTP API that is called with an entry's credentials. It follows no redirect, so they go nowhere else. */
export class JsonApi {
  readonly #baseUrl: string;
  readonly #entry: Entry;
  readonly #limits: Limits;
  readonly #dispatcher: Agent;

  constructor(baseUrl: string, entry: Entry, limits: Limits) {
    this.#baseUrl = baseUrl.replace(/\/+$/, '');
    this.#entry = entry;
    this.#limits = limits;
    this.#dispatcher = new Agent({
      maxResponseSize: limits.mostBytes,
      connect: (target, done) => buildConnector({ ...tlsOf(entry), timeout: limits.timeoutMs })(target, done),
    });
  }

  /** With a form, it is a POST. */
  async call<Body>(path: string, form?: Record<string, string>): Promise<Answer<Body>> {
    const { timeoutMs, mostBytes, whenTooLong } = this.#limits;
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      const { statusCode: status, body } = await request(this.#baseUrl + path, {
        dispatcher: this.#dispatcher,
        signal,
        method: form ? 'POST' : 'GET',
        body: form && String(new URLSearchParams(form)),
        headers: {
          authorization: authorizationOf(this.#entry),
          'content-type': form && 'application/x-www-form-urlencoded',
          'x-scope-orgid': this.#entry.settings.tenant,
        },
      });
      const text = await body.text();
      if (status >= 300 && status < 400)
        throw new Error(`HTTP ${status}, and no redirect is followed; name its target`);
      return { status, body: parse(text) };
    } catch (cause) {
      if (cause instanceof errors.ResponseExceededMaxSizeError) {
        throw new Error(`the answer is over ${mostBytes / 1024} KiB; ${whenTooLong}`, { cause });
      }
      throw new Error(`${this.#baseUrl}: ${signal.aborted ? noAnswerIn(timeoutMs) : causeOf(cause)}`, { cause });
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}
