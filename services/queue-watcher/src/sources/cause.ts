import { formatDuration, messageOf } from '@tidegate/base';

const UNTRUSTED = /^(DEPTH_ZERO_SELF_SIGNED_CERT|SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER))/;

export const noAnswerIn = (timeoutMs: number): string => `no answer in ${formatDuration(timeoutMs)}`;

/** Why a server could not be reached, in the same words for every client. */
export function causeOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  if (code === 'ECONNREFUSED') return 'connection refused';
  if (UNTRUSTED.test(String(code))) return 'its certificate is not trusted; give its entry in --allow a ca-file';
  return messageOf(error);
}
