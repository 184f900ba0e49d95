import type { RefusalCode } from './refusal.ts';

/** How a request that was counted as an arrival ends. Each has exactly one, and a `failed` one is also a completion. */
export type Outcome = 'completed' | 'failed' | 'abandoned' | 'rejected';

/** What a request that had a slot tells of its own end. */
export interface Ending {
  /** Of the reply to the client; 0 if none began. */
  readonly status: number;
  /** The client left, or stopped sending or reading, before the reply was whole. */
  readonly clientGaveUp: boolean;
  /** The reply failed in a way that its HTTP status does not show. */
  readonly hasHiddenFailure: boolean;
  /** The reply has begun, and is of a kind that goes on until one side has had enough. */
  readonly isStream: boolean;
}

const FIRST_SERVER_ERROR = 500;

/**
 * UNKNOWN, DEADLINE_EXCEEDED, UNIMPLEMENTED, INTERNAL, UNAVAILABLE and DATA_LOSS, which OpenTelemetry takes for
 * errors of a server. Any other status is an answer about the call, as a 4xx is.
 */
const GRPC_SERVER_ERRORS = new Set(['2', '4', '12', '13', '14', '15']);

/** Event streams, gRPC and its relatives, JSON that comes a record at a time, and a camera's frames. */
const STREAM_TYPE =
  /^(text\/event-stream|application\/(grpc|connect\+|(x-)?ndjson|jsonl|json-seq|stream\+json)|multipart\/x-mixed-replace)/i;

export const isServerError = (status: number): boolean => status >= FIRST_SERVER_ERROR;

export const isGrpcServerError = (status: string): boolean => GRPC_SERVER_ERRORS.has(status);

export const isStreamType = (contentType: string): boolean => STREAM_TYPE.test(contentType);

export const hasFailedReply = (ending: Ending): boolean => isServerError(ending.status) || ending.hasHiddenFailure;

/** @param code Given where the proxy ended the request. */
export function outcomeOfRunning(ending: Ending, code: RefusalCode | undefined): Outcome {
  // It had a slot, but the app never had it.
  if (code === 'upstream-unreachable' || code === 'queue-timeout') return 'rejected';
  if (hasFailedReply(ending)) return 'failed';
  if (ending.clientGaveUp) return ending.isStream ? 'completed' : 'abandoned';
  // With any other code, a reply that had begun well was cut off.
  return code === undefined || code === 'bad-request' ? 'completed' : 'failed';
}
