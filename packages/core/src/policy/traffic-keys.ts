import { duration, integer, listOf, matching, oneOf } from '@tidegate/base/values';
import type { PolicyKeys } from './key.ts';
import { memoryAmount } from './quantities.ts';

const path = matching('PATH', /^\/[^\s?#]*$/, 'a path that starts with /');

/** What the sidecar and the activator read. The sidecar has a flag of the same name for each `template` key. */
export const trafficKeys = {
  concurrencyLimit: {
    name: 'concurrency-limit',
    type: integer(0, 100_000),
    default: '0',
    help: 'The most requests that one pod runs at once; the rest wait. 0 means no limit.',
    placement: 'template',
  },
  queueDepth: {
    name: 'queue-depth',
    type: integer(0, 100_000),
    whenUnset: '10 times the concurrency-limit',
    help: 'The most requests that wait in one sidecar; the rest get 503.',
    placement: 'template',
  },
  maxInFlight: {
    name: 'max-in-flight',
    type: integer(1, 100_000),
    default: '2000',
    help: 'With no concurrency-limit, the most requests in one sidecar, open WebSockets included; the rest get 503.',
    placement: 'template',
  },
  timeoutMs: {
    name: 'timeout',
    type: duration({ minMs: 1 }),
    default: '5m',
    help: 'The longest wait for a reply to begin (504), and the longest silence in a reply under way.',
    placement: 'template',
  },
  streamTimeoutMs: {
    name: 'stream-timeout',
    type: duration(),
    whenUnset: 'the timeout',
    help: 'The longest silence in an event stream or a gRPC call whose reply has begun. 0s means no limit.',
    placement: 'template',
  },
  clientTimeoutMs: {
    name: 'client-timeout',
    type: duration({ minMs: 1 }),
    default: '60s',
    help: "The longest that a client may take over a request's headers, or stall in its body (408).",
    placement: 'template',
  },
  idleTimeoutMs: {
    name: 'idle-timeout',
    type: duration({ minMs: 1 }),
    default: '620s',
    help: "How long an idle client connection stays open. Keep it above the load balancer's own idle timeout.",
    placement: 'template',
  },
  drainTimeoutMs: {
    name: 'drain-timeout',
    type: duration(),
    default: '5m',
    help: 'How long a stopping pod may take to finish its requests.',
    placement: 'template',
  },
  drainQuietPeriodMs: {
    name: 'drain-quiet-period',
    type: duration(),
    default: '5s',
    help: 'A stopping pod keeps serving until no request has arrived for this long, since routing learns of it late.',
    placement: 'template',
  },
  ignorePaths: {
    name: 'ignore-paths',
    type: listOf(path),
    default: '',
    help: 'Paths of health checks and scrapes, matched exactly but for the query. They are not counted or queued, and wake nothing.',
    placement: 'template',
  },
  maxConnectionAgeMs: {
    name: 'max-connection-age',
    type: duration(),
    default: '0s',
    help: 'Ask clients to reconnect after about this long, so that they reach new pods. 0s means never.',
    placement: 'template',
  },
  whenClientLeaves: {
    name: 'when-client-leaves',
    type: oneOf(['cancel', 'wait']),
    default: 'cancel',
    help: 'cancel ends the request at the app and frees its slot. wait keeps the slot until the app has replied, for an app that works on regardless.',
    placement: 'template',
  },
  forwardedFor: {
    name: 'forwarded-for',
    type: oneOf(['append', 'keep']),
    default: 'append',
    help: "append adds the client's address to X-Forwarded-For, once on any path. keep leaves the header as it came.",
    placement: 'template',
  },
  accessLog: {
    name: 'access-log',
    type: oneOf(['none', 'json']),
    default: 'none',
    help: 'json logs a line for each request, with the time that it waited.',
    placement: 'template',
  },
  memoryBudget: {
    name: 'memory-budget',
    type: memoryAmount,
    whenUnset: "35% of the container's memory limit",
    help: "What the sidecar's connections and requests may hold. Past that, new requests get 503.",
    placement: 'template',
  },
  ignorePathsStatus: {
    name: 'ignore-paths-status',
    type: integer(200, 599),
    default: '200',
    help: 'The status with which the activator answers ignore-paths while no pod is ready.',
  },
  ignorePathsBody: {
    name: 'ignore-paths-body',
    type: matching('TEXT', /^.{0,1024}$/s, 'at most 1024 characters'),
    default: '',
    whenUnset: 'empty',
    help: 'The body of that reply.',
  },
  maxHeldRequests: {
    name: 'max-held-requests',
    type: integer(1, 100_000),
    default: '10000',
    help: 'The most requests that wait in one activator for this revision; the rest get 503.',
  },
  holdTimeoutMs: {
    name: 'hold-timeout',
    type: duration({ minMs: 1 }),
    default: '5m',
    help: 'The longest that a request waits in the activator for a pod (504).',
  },
} satisfies PolicyKeys;
