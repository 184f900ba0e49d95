import { ErrorCode, type NatsConnection, NatsError } from 'nats';

export const STREAM_EXISTS = 10058;
export const STREAM_NOT_FOUND = 10059;
export const MESSAGE_NOT_FOUND = 10037;

export const NO_ANSWER = 'JetStream did not answer; it may be electing a leader, or this user lacks permission';
export const NOT_ENABLED = 'JetStream is not enabled on the NATS server (-js), or not ready';
export const CONNECTION_LOST = 'lost the connection to NATS';

/** Somebody else has written to the subject since the sequence that the writer expected. */
export class RefusedWrite extends Error {
  override name = 'RefusedWrite';
}

export class TooLarge extends Error {
  override name = 'TooLarge';
  override message = "the message is larger than the NATS server's max_payload";
}

/** A handler for `catch` that turns these answers of JetStream into `undefined`. */
export function ignoring(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof NatsError && codes.includes(error.api_error?.err_code ?? 0))) throw error;
  };
}

/** The library's messages are bare codes, such as "503". */
export function inPlainWords(cause: unknown, nats: NatsConnection): unknown {
  if (!(cause instanceof NatsError)) return cause;
  if (cause.api_error) return new Error(`JetStream: ${cause.api_error.description}`, { cause });
  if (nats.isClosed()) return new Error(CONNECTION_LOST, { cause });
  if (cause.code === ErrorCode.MaxPayloadExceeded) return new TooLarge();
  if (cause.code === ErrorCode.Timeout) return new Error(NO_ANSWER, { cause });
  return cause.code === ErrorCode.NoResponders ? new Error(NOT_ENABLED, { cause }) : cause;
}
