import { timingSafeEqual } from 'node:crypto';

/** Marks a request that an activator has already counted as an arrival. The name and value are Knative's. */
export const PROXIED_HEADER = 'k-proxy-request';
export const PROXIED_VALUE = 'activator';

/** The milliseconds after which an activator wants a request back, if the pod has not started it. */
export const PATIENCE_HEADER = 'tidegate-patience';

/** How an activator proves that it is one. Every sidecar, of any release, keeps this header from the app. */
export const PROOF_HEADER = 'proxy-authorization';

export const ERROR_HEADER = 'tidegate-error';

export const FORWARDED_FOR = 'x-forwarded-for';

export const MAX_HEADER_BYTES = 64 * 1024;

/** What a header's name or value takes of memory besides its text, so that many tiny ones are not charged as few. */
export const TEXT_OVERHEAD_BYTES = 16;

/** Methods that change nothing, so that running one twice does no harm. */
export const isSafeMethod = (method: string): boolean =>
  method === 'GET' || method === 'HEAD' || method === 'OPTIONS' || method === 'TRACE';

export const isSameSecret = (given: string | undefined, expected: string): boolean =>
  given?.length === expected.length && timingSafeEqual(Buffer.from(given, 'latin1'), Buffer.from(expected, 'latin1'));
