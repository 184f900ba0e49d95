import { type ApiError, ErrorCode, type NatsConnection, NatsError } from 'nats';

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

export const STORAGE_FAULTS = ['full', 'unavailable', 'refused'] as const;

export type StorageFault = (typeof STORAGE_FAULTS)[number];

/** JetStream did not do as it was asked, though the connection is sound. */
export class StorageError extends Error {
  constructor(
    readonly fault: StorageFault,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The account's limit and the server's when writing, and either when making a stream. */
const NO_ROOM = [10002, 10023, 10047];
/** A cluster with no room for a stream, a stream's own limit and a failed disk write have only general codes. */
const NO_ROOM_WORDS = /insufficient storage|maximum (bytes|messages) exceeded|no space left/;
/** No leader, not enabled for the account or on the server, and a stream that is offline. */
const OUT_OF_SERVICE = [10008, 10039, 10076, 10118];

export function storageErrorOf({ err_code = 0, description }: ApiError, options?: ErrorOptions): StorageError {
  if (NO_ROOM.includes(err_code) || NO_ROOM_WORDS.test(description)) {
    return new StorageError('full', `JetStream's storage is full (${description})`, options);
  }
  const fault = OUT_OF_SERVICE.includes(err_code) ? 'unavailable' : 'refused';
  return new StorageError(fault, `JetStream: ${description}`, options);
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
  if (cause.api_error) return storageErrorOf(cause.api_error, { cause });
  if (nats.isClosed()) return new Error(CONNECTION_LOST, { cause });
  if (cause.code === ErrorCode.MaxPayloadExceeded) return new TooLarge();
  if (cause.code === ErrorCode.Timeout) return new StorageError('unavailable', NO_ANSWER, { cause });
  return cause.code === ErrorCode.NoResponders ? new StorageError('unavailable', NOT_ENABLED, { cause }) : cause;
}
