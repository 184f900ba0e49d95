import { SECOND_MS } from '@tidegate/base';
import pLimit from 'p-limit';
import type { OpenServer } from '../source.ts';
import { type Answer, JsonApi } from './json-api.ts';

const LIMITS = {
  timeoutMs: 5 * SECOND_MS,
  // One series takes well under a kilobyte.
  mostBytes: 64 * 1024,
  whenTooLong: 'the query must give one series, so put sum() or max() around it',
};

/**
 * Queries that run at once on one server. Each waits only for those that took about as long the last time, so the slow
 * cannot take every place, nor the hung those of the slow. Together they stay under the 20 that Prometheus runs by default.
 */
const AT_ONCE = { quick: 10, slow: 4, hung: 2 };
const SLOW_MS = SECOND_MS;
/** Just short of the limit, at which either side may have given up first. */
const HUNG_MS = 0.95 * LIMITS.timeoutMs;

type Sample = [atSeconds: number, value: string];

interface QueryResponse {
  status?: string;
  error?: string;
  /** Set by VictoriaMetrics. Prometheus and Thanos tell of missing data in `warnings`, among harmless things. */
  isPartial?: boolean;
  data?: { resultType: 'scalar'; result: Sample } | { resultType: 'vector'; result: { value?: Sample }[] };
}

function refusalOf({ status, body }: Answer<QueryResponse>): string {
  if (status === 401 || status === 403) return `HTTP ${status}; check the credentials of the server's entry in --allow`;
  if (body?.status === 'error' && typeof body.error === 'string') return `the server says: ${body.error}`;
  if (status === 429 || status >= 500) return `the server answered HTTP ${status}`;
  return `HTTP ${status} with no query result; query-server must be the URL that comes before /api/v1/query`;
}

function sampleOf(data: NonNullable<QueryResponse['data']>): Sample {
  if (data.resultType === 'scalar') return data.result;
  if (data.resultType !== 'vector') {
    throw new Error('the result is a range or a string; make one number of it, as with max_over_time()');
  }
  const [series, ...others] = data.result;
  if (!series)
    throw new Error('the result is empty; check the names, or add "or vector(0)" if no series means no load');
  if (others.length > 0) throw new Error(`the result has ${data.result.length} series; put sum() or max() around it`);
  if (!series.value) throw new Error('the result is a histogram; make one number of it, as with histogram_count()');
  return series.value;
}

function numberOf(answer: Answer<QueryResponse>): number {
  const { status, data, isPartial } = answer.body ?? {};
  if (status !== 'success' || !Array.isArray(data?.result)) throw new Error(refusalOf(answer));
  if (isPartial) throw new Error("the result is partial, because some of the server's storage did not answer");
  const [, text] = sampleOf(data);
  const value = Number.parseFloat(text);
  if (Number.isFinite(value)) return value;
  const name = /Inf$/.test(text) ? 'infinite' : 'NaN';
  throw new Error(`the result is ${name}; if the query divides, keep the divisor above 0 with clamp_min()`);
}

/** Instant queries to any server that has Prometheus's HTTP API. */
export const open: OpenServer<number> = (entry) => {
  const api = new JsonApi(entry.origin + entry.basePath, entry, LIMITS);
  const lanes = { quick: pLimit(AT_ONCE.quick), slow: pLimit(AT_ONCE.slow), hung: pLimit(AT_ONCE.hung) };
  // The server is told the limit too, so that it stops working on an answer that nobody waits for.
  const timeout = `${LIMITS.timeoutMs / SECOND_MS}s`;
  return {
    reader(query) {
      let lane = lanes.quick;
      async function evaluate(): Promise<number> {
        const startedMs = performance.now();
        try {
          return numberOf(await api.call('/api/v1/query', { query, timeout }));
        } finally {
          const tookMs = performance.now() - startedMs;
          lane = tookMs < SLOW_MS ? lanes.quick : tookMs < HUNG_MS ? lanes.slow : lanes.hung;
        }
      }
      return () => lane(evaluate);
    },
    close: () => api.close(),
  };
};
