import { HOUR_MS } from '@tidegate/base';
import { boolean, decimalWhere, duration, integer, matching, type ValueType } from '@tidegate/base/values';
import type { PolicyKeys } from './key.ts';
import { cpu, memory, type Quantity } from './quantities.ts';

/** For each pod. */
export interface ResourceTarget {
  /** A percentage of its resource requests, or cores or bytes. */
  amount: number;
  isPercentage: boolean;
}

function resourceTarget(quantity: ValueType<Quantity>, example: string): ValueType<ResourceTarget> {
  return {
    placeholder: 'N%|QUANTITY',
    expected: `a whole percentage of the pod's requests such as 70%, or a quantity such as ${example}`,
    read(text) {
      const isPercentage = text.endsWith('%');
      const amount = isPercentage ? integer(1).read(text.slice(0, -1)) : quantity.read(text)?.amount;
      return amount ? { amount, isPercentage } : undefined;
    },
  };
}

const aboveZero = decimalWhere('a number above 0', (value) => value > 0);

function httpUrl(expected: string, pattern: RegExp): ValueType<string> {
  // The sidecar would not start with a port that cannot be.
  const hasBadPort = (text: string) => {
    const port = Number(/^https?:\/\/[^/]*:(\d+)(\/|$)/.exec(text)?.[1] ?? 80);
    return port < 1 || port > 65_535;
  };
  const read = (text: string) => (pattern.test(text) && !hasBadPort(text) ? text : undefined);
  return { placeholder: 'URL', expected, secret: true, read };
}

/** Which signals there are besides queues, and what happens when one cannot be read. */
export const signalKeys = {
  countRequests: {
    name: 'count-requests',
    type: boolean,
    whenUnset: 'false with a queue-uri, else true',
    help: 'Whether requests are a signal. With false and no app-metric, pods get no sidecar.',
  },
  cpuTarget: {
    name: 'cpu-target',
    type: resourceTarget(cpu, '500m'),
    help: 'The CPU that each pod should use on average, without its sidecar.',
  },
  memoryTarget: {
    name: 'memory-target',
    type: resourceTarget(memory, '512Mi'),
    help: 'The same for memory.',
  },
  query: {
    name: 'query',
    type: matching('PROMQL', /^.{1,4096}$/s, 'a PromQL query of at most 4096 characters'),
    help: 'A PromQL query that gives one number. An empty result, NaN or several series is unknown.',
    takesLabel: true,
  },
  queryTarget: {
    name: 'query-target',
    type: aboveZero,
    help: "How much of the query's result one pod is for.",
    takesLabel: true,
  },
  queryServer: {
    name: 'query-server',
    type: httpUrl(
      'an http or https URL with no credentials, query or fragment (the queue watcher holds credentials)',
      /^https?:\/\/[^\s/@?#]{1,300}(\/[^\s@?#]{0,700})?$/,
    ),
    help: "The base URL of a Prometheus-compatible server, which must be in the queue watcher's --allow. A labelled query uses it too, unless it has its own.",
    takesLabel: true,
  },
  appMetric: {
    name: 'app-metric',
    type: matching('NAME', /^[a-zA-Z_:][\w:]{0,199}$/, "a Prometheus metric's name, such as vllm:num_requests_waiting"),
    help: 'A gauge that each sidecar reads from its own app. Its series are added up, over all pods.',
    placement: 'template',
  },
  appMetricTarget: {
    name: 'app-metric-target',
    type: aboveZero,
    help: 'How much of that sum one pod is for.',
  },
  appMetricsUrl: {
    name: 'app-metrics-url',
    type: httpUrl(
      'a path such as /metrics, or a URL on the pod itself such as http://localhost:9090/metrics',
      /^(http:\/\/(localhost|127\.0\.0\.1|\[::1\]):\d{1,5})?\/(?!\/)[!-"$-~]{0,1000}$/,
    ),
    whenUnset: "/metrics on the app's first port",
    help: 'Where the sidecar reads app-metric.',
    placement: 'template',
  },
  fallbackReplicas: {
    name: 'fallback-replicas',
    type: integer(0),
    help: 'The fewest pods once a signal has been unknown for fallback-after. It never lowers scale.',
  },
  fallbackAfterMs: {
    name: 'fallback-after',
    type: duration({ maxMs: 24 * HOUR_MS }),
    default: '1m',
    help: 'How long a signal must have been unknown for fallback-replicas to apply.',
  },
} satisfies PolicyKeys;
