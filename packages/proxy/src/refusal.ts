/** A reply that the proxy gives itself. */
export interface LocalReply {
  status: number;
  body: string;
  /** Sent in the `tidegate-error` header, so that our errors can be told from the app's. */
  code?: RefusalCode;
}

const STATUSES = {
  'bad-request': 400,
  'client-timeout': 408,
  'not-implemented': 501,
  'upstream-unreachable': 502,
  'upstream-failed': 502,
  'queue-full': 503,
  'memory-full': 503,
  'shutting-down': 503,
  'handed-back': 503,
  'queue-timeout': 504,
  timeout: 504,
} as const;

export type RefusalCode = keyof typeof STATUSES;

export function refusal(code: RefusalCode, cause: string): LocalReply {
  return { status: STATUSES[code], body: `tidegate: ${cause}\n`, code };
}

/** Names the fault without the addresses that system errors carry, since clients read it. */
export function upstreamFailure(error: NodeJS.ErrnoException): LocalReply {
  const cause = /^(?:Parse Error: |Response does not match the HTTP\/1\.1 protocol \()(.+?)\)?$/.exec(
    error.message,
  )?.[1];
  return refusal('upstream-failed', `the app's reply was missing or malformed (${cause ?? error.code ?? error.name})`);
}

/** The client would do well to try again in a moment. */
export const isOverload = (code: RefusalCode | undefined): boolean => code === 'queue-full' || code === 'memory-full';
