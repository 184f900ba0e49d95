import { parseDurationMs, SECOND_MS } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import { queriesOf } from '@tidegate/core/policy';
import type { Controller } from './controller.ts';
import { RateMeter } from './rate-meter.ts';

/** As often as a queue watcher asks by default. */
const QUERY_INTERVAL_MS = 5 * SECOND_MS;
const GROUPING = String.raw`(?:by\([^)]*\))?`;
const REQUEST_RATE = new RegExp(
  String.raw`^sum${GROUPING}\(rate\([\w:]*(?:requests?|_rq)(?:_total|_count|_duration_\w*count)?(?:\{(.*)\})?\[(\w+)\]\)\)${GROUPING}$`,
);

/** The window of a query for the rate of all requests, such as `sum(rate(http_requests_total[2m]))`. The model has no other. */
export function requestRateWindowMs(query: string): number | undefined {
  const [, labels = '', window] = REQUEST_RATE.exec(query.replace(/\s/g, '')) ?? [];
  const picksReplies = /(status|code)\w*[=!]/.test(labels);
  return window && !picksReplies ? parseDurationMs(window) || undefined : undefined;
}

/** Answers the policy's queries for a scaler, as a queue watcher would. */
export function withQueries(scaler: Controller, policy: Policy): Controller {
  const meters = queriesOf(policy).flatMap(({ label, policy: { query = '' } }) => {
    const windowMs = requestRateWindowMs(query);
    return windowMs ? [{ label, meter: new RateMeter(windowMs) }] : [];
  });
  if (meters.length === 0) return scaler;
  let askedMs = -Infinity;
  return {
    observe: (stat, nowMs) => scaler.observe(stat, nowMs),
    decide(fleet, nowMs) {
      if (nowMs - askedMs >= QUERY_INTERVAL_MS) {
        askedMs = nowMs;
        for (const { label, meter } of meters) {
          const value = meter.read(fleet.arrivals, nowMs);
          scaler.observe({ source: 'QUERY', label, periodMs: QUERY_INTERVAL_MS, value, valueKnown: true }, nowMs);
        }
      }
      return scaler.decide(fleet, nowMs);
    },
  };
}
