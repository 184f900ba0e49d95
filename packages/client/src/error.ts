export type ErrorCode =
  | 'invalid-argument'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'too-many-questions'
  | 'too-many-subscribers'
  | 'too-slow'
  | 'unavailable';

/** A refusal by the gateway, or a failure to reach it (`unavailable`). */
export class GatewayError extends Error {
  override name = 'GatewayError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}
