// The public surface, `tidegate/client`.
export { createClient } from './client.ts';
export { type ErrorCode, GatewayError } from './error.ts';
export type * from './history-types.ts';
export type * from './types.ts';
