import type { Log } from '@tidegate/runtime';
import type { GateOptions } from './gate.ts';
import { CLIENT_LEFT } from './tally.ts';

const rounded = (durationMs: number) => Math.round(durationMs * 10) / 10;

/** A line for each request. The query is left out, since it may hold a secret. */
export function accessLog(log: Log): GateOptions['logAccess'] {
  return (exchange, code, nowMs) => {
    const { method, protocol, target, status, arrivedMs, startedMs } = exchange;
    const line = {
      method,
      path: target.split('?', 1)[0],
      protocol,
      status: status || CLIENT_LEFT,
      error: code,
      waitedMs: rounded((startedMs || nowMs) - arrivedMs),
      durationMs: rounded(nowMs - arrivedMs),
      client: exchange.clientAddress,
      traceparent: exchange.header('traceparent'),
      requestId: exchange.header('x-request-id'),
    };
    log.info(line, 'request');
  };
}
