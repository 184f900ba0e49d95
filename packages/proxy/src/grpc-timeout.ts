// A gRPC call says how long its client will wait. Time in a queue is part of that, so the app is told what is left.

export const GRPC_TIMEOUT = 'grpc-timeout';

const UNITS_MS: Record<string, number> = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };
/** The header has room for eight digits. */
const MOST_AMOUNT = 99_999_999;

/** Infinite where there is none. One that is malformed is the app's to judge. */
export function readGrpcTimeoutMs(text: string): number {
  const [, amount, unit = ''] = (text !== '' && /^(\d{1,8})([HMSmun])$/.exec(text)) || [];
  return amount ? Number(amount) * (UNITS_MS[unit] ?? 0) : Infinity;
}

/** The header stays as it came for a call that has not waited, and for one whose limit is more than a day. */
export function whatIsLeft(text: string, waitedMs: number): string {
  const leftMs = Math.max(1, Math.floor(readGrpcTimeoutMs(text) - waitedMs));
  return waitedMs < 1 || leftMs > MOST_AMOUNT ? text : `${leftMs}m`;
}
