export * from './drain.ts';
export type { DeliveryFailure, Exchange } from './exchange.ts';
export * from './gate.ts';
export * from './listener.ts';
export * from './metrics.ts';
export { isServerError, type Outcome } from './outcome.ts';
export { type LocalReply, refusal } from './refusal.ts';
export type { ReportsOptions } from './reports.ts';
export { Upstream } from './upstream.ts';
