import { InputError, messageOf } from '@tidegate/base';
import { type ErrorCode, GatewayError } from '@tidegate/client';

export const refusal = (code: ErrorCode, message: string) => new GatewayError(code, message);

/** Whatever is not the caller's fault comes from NATS, and may pass. */
export function asRefusal(error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  return refusal(error instanceof InputError ? 'invalid-argument' : 'unavailable', messageOf(error));
}
