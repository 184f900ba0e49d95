import { causeOf, noAnswerIn } from './cause.ts';

export interface AwsError extends Error {
  $metadata?: { httpStatusCode?: number; requestId?: string };
}

/** AWS's own messages can quote the signed request, session token included, so only the error's name is kept. */
export function awsCauseOf(error: unknown, timeoutMs: number): string {
  const { name, $metadata } = error as AwsError;
  if (name === 'AbortError') return noAnswerIn(timeoutMs);
  return $metadata?.httpStatusCode ? `${name}, HTTP ${$metadata.httpStatusCode}` : causeOf(error);
}
