import { formatDuration } from '@tidegate/base';
import { MAX_HEADER_BYTES } from '../headers.ts';
import { type LocalReply, refusal } from '../refusal.ts';

const CAUSES: Record<string, string> = {
  HPE_INVALID_METHOD: "the method is not one that Node's HTTP parser knows",
  HPE_INVALID_URL: 'the path or query has a character that must be percent-encoded',
};

/** The reply to what Node's server could not read as a request. `undefined` where the connection itself has failed. */
export function whyUnreadable(
  { code = '', reason }: NodeJS.ErrnoException & { reason?: string },
  { clientTimeoutMs }: { clientTimeoutMs: number },
): LocalReply | undefined {
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') {
    return refusal(
      'client-timeout',
      `the request's headers stalled (client-timeout ${formatDuration(clientTimeoutMs)})`,
    );
  }
  if (code === 'HPE_HEADER_OVERFLOW') {
    return { ...refusal('bad-request', `the request's headers are over ${MAX_HEADER_BYTES / 1024} KiB`), status: 431 };
  }
  if (!code.startsWith('HPE_')) return undefined;
  return refusal('bad-request', CAUSES[code] ?? `the request is malformed (${reason ?? code})`);
}
