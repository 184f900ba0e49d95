// All sidecars share one NATS credential, so a signature is what ties a report to its namespace.
import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { type ValueType, values } from '@tidegate/base';
import { flag } from '@tidegate/runtime';

const SIGNATURE_BYTES = 16;
/** The tag and length of `WireStatMessage.signature`. It comes first, so a report is checked without being decoded. */
const HEADING = Buffer.of(0xa2, 0x06, SIGNATURE_BYTES);
const BODY_START = HEADING.length + SIGNATURE_BYTES;

/** Every tenant holds a key that was derived from it, and so could test guesses at a short one. */
export const reportSecret: ValueType<string> = {
  ...values.matching('TEXT', /^.{32,}/s, 'at least 32 characters, such as the output of `openssl rand -hex 24`'),
  secret: true,
};

export const reportSecretFlag = flag.optional(
  'report-secret',
  reportSecret,
  "The secret from which each namespace's key for signing reports is derived. Prefer the environment variable.",
  { whenUnset: 'reports are not signed' },
);

export const reportKeyFlag = flag.optional(
  'report-key',
  { ...values.matching('KEY', /^[0-9a-f]{64}$/, '64 hexadecimal digits in lower case'), secret: true },
  "Its namespace's key for signing reports. Prefer the environment variable.",
  { whenUnset: 'reports are not signed' },
);

/** One namespace's key tells nothing of the secret, or of another's key. */
export const reportKeyOf = (secret: string, namespace: string): string =>
  createHmac('sha256', secret).update(namespace).digest('hex');

/** What an activator shows to a sidecar. No report can be this text, so it is of no use as a signature. */
export const activatorProofOf = (key: string): string =>
  `Tidegate ${createHmac('sha256', key).update('activator').digest('base64url')}`;

/** SHA-256's block, which a key fills exactly, and its digest. */
const [BLOCK_BYTES, DIGEST_BYTES] = [64, 32];
const outer = Buffer.alloc(BLOCK_BYTES + DIGEST_BYTES);

/**
 * HMAC as RFC 2104 has it. `createHmac` would give the same, but leaves a native object to collect for each report,
 * and in an aggregator's large heap that costs as much as all the rest of its work.
 */
function signatureOf(body: Uint8Array, key: string): Buffer {
  const inner = Buffer.allocUnsafe(BLOCK_BYTES + body.length);
  for (let index = 0; index < BLOCK_BYTES; index++) {
    inner[index] = key.charCodeAt(index) ^ 0x36;
    outer[index] = key.charCodeAt(index) ^ 0x5c;
  }
  inner.set(body, BLOCK_BYTES);
  outer.write(hash('sha256', inner, 'binary'), BLOCK_BYTES, 'binary');
  return Buffer.from(hash('sha256', outer, 'binary').slice(0, SIGNATURE_BYTES), 'binary');
}

export const signReport = (body: Uint8Array, key: string): Buffer =>
  Buffer.concat([HEADING, signatureOf(body, key), body]);

export const hasSignature = (report: Uint8Array): boolean =>
  report.length >= BODY_START && HEADING.every((byte, index) => report[index] === byte);

export const withoutSignature = (report: Uint8Array): Uint8Array =>
  hasSignature(report) ? report.subarray(BODY_START) : report;

/** For a report that has a signature. */
export const isSignedWith = (report: Uint8Array, key: string): boolean =>
  timingSafeEqual(report.subarray(HEADING.length, BODY_START), signatureOf(report.subarray(BODY_START), key));
