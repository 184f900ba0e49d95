import { parsePolicy } from '@tidegate/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { planAdoption } from '../adoption-plan.ts';
import { service, workload } from '../test-support/objects.ts';
import { among } from '../test-support/surroundings.ts';
import { convertAutoscalers, convertKnativeService } from './convert.ts';

const worker = workload('web', { enabled: false, ports: [], container: { resources: { requests: { cpu: '1' } } } });
const object = (kind, spec, annotations = {}) => ({
  kind,
  metadata: { name: 'web', annotations },
  spec: { ...spec, scaleTargetRef: { name: 'web' } },
});
const hpa = (spec, annotations = {}) => object('HorizontalPodAutoscaler', { maxReplicas: 9, ...spec }, annotations);
const keda = (type, metadata, spec = {}, annotations = {}) =>
  object('ScaledObject', { triggers: [{ type, metadata }], ...spec }, annotations);

function convert(source) {
  const conversion =
    source.kind === 'Service'
      ? convertKnativeService(source).conversion
      : convertAutoscalers(worker, { ...among(worker), autoscalers: [source] });
  const all = { ...conversion.annotations.workload, ...conversion.annotations.template };
  const settings = Object.fromEntries(Object.entries(all).map(([name, text]) => [name.split('/')[1], text]));
  return { ...conversion, all, settings, whats: conversion.lost.map(({ what }) => what) };
}

const list = { address: 'redis.shop:6379', listName: 'a/b' };
const cron = (desiredReplicas, timezone = 'UTC') => ({
  type: 'cron',
  metadata: { start: '0 8 * * *', end: '0 9 * * ?', desiredReplicas, timezone },
});
const V1 = 'autoscaling.alpha.kubernetes.io';

it.each([
  [
    'an HPA with no metric',
    hpa({}),
    { 'cpu-target': '80%', 'min-scale': '1', 'max-scale': '9', 'scale-down-delay': '5m', 'count-requests': 'false' },
  ],
  [
    'v1 and its annotations',
    hpa(
      { targetCPUUtilizationPercentage: 50 },
      {
        [`${V1}/metrics`]: '[{"type":"Resource","resource":{"name":"memory","targetAverageValue":"1e9"}}]',
        [`${V1}/behavior`]: '{"ScaleUp":null,"ScaleDown":{"StabilizationWindowSeconds":60,"SelectPolicy":"Disabled"}}',
        [`${V1}/conditions`]: '[{"type":"AbleToScale"}]',
      },
    ),
    { 'cpu-target': '50%', 'memory-target': '1000000000', 'scale-down-delay': '1m', 'max-disruption': '0' },
  ],
  [
    'v2beta1',
    hpa({ metrics: [{ type: 'Resource', resource: { name: 'cpu', targetAverageUtilization: 60 } }] }),
    { 'cpu-target': '60%' },
  ],
  [
    "KEDA's defaults",
    keda('redis', list),
    {
      'min-scale': '0',
      'max-scale': '100',
      'queue-uri': 'redis://redis.shop:6379/0/a%2Fb',
      'target-messages-per-worker': '5',
      'scale-to-zero-pod-retention-period': '5m',
    },
  ],
  [
    'an idle count',
    keda('redis', list, { idleReplicaCount: 0, minReplicaCount: 4 }),
    { 'min-scale': '0', 'activation-scale': '4' },
  ],
  ['a pause', keda('redis', list, {}, { 'autoscaling.keda.sh/paused-replicas': '0' }), { 'paused-replicas': '0' }],
  [
    'CPU alone, in the old spelling',
    keda('cpu', { type: 'Utilization', value: '70' }),
    { 'cpu-target': '70%', 'min-scale': '1' },
  ],
  [
    "RabbitMQ's old queueLength",
    keda('rabbitmq', { host: 'amqp://mq.shop:5672/', queueName: 'mail', queueLength: '7' }),
    { 'queue-uri': 'amqp://mq.shop:5672/%2F/mail', 'target-messages-per-worker': '7' },
  ],
  [
    'SQS',
    keda('aws-sqs-queue', { queueURL: 'https://sqs.eu-west-1.amazonaws.com/1/mail', awsRegion: 'eu-west-1' }),
    { 'queue-uri': 'https://sqs.eu-west-1.amazonaws.com/1/mail' },
  ],
  [
    'two queues',
    keda(
      '',
      {},
      { triggers: [list, { ...list, listName: 'Urgent:1' }].map((metadata) => ({ type: 'redis', metadata })) },
    ),
    { 'queue-uri.urgent-1': 'redis://redis.shop:6379/0/Urgent:1' },
  ],
  [
    'overlapping crons',
    keda('', {}, { triggers: [cron('9'), cron('2')] }),
    { schedule: expect.stringMatching(/min-scale=2; .*min-scale=9$/) },
  ],
  [
    'a cron below the minimum',
    keda('', {}, { minReplicaCount: 5, triggers: [cron('2')] }),
    { 'min-scale': '5', schedule: expect.stringMatching(/ min-scale=5$/) },
  ],
  [
    'a cron below the minimum, with an idle count',
    keda('', {}, { idleReplicaCount: 0, minReplicaCount: 5, triggers: [cron('2')] }),
    { 'min-scale': '0', schedule: expect.stringMatching(/ min-scale=5$/) },
  ],
  ['an empty object', keda('redis', list, { advanced: { scalingModifiers: {} } }), { 'min-scale': '0' }],
])('carries over %s with no loss', (_, source, expected) => {
  const { settings, lost, all } = convert(source);
  expect([settings, lost]).toEqual([expect.objectContaining(expected), []]);
  expect(() => parsePolicy(all)).not.toThrow();
  expect(planAdoption(worker, among(worker, source)).verdict).toBe('needs-changes');
});

it('does not name an empty list as lost', () => {
  expect(convert(object('HTTPScaledObject', { pathPrefixes: [], headers: [] })).whats).toEqual(['spec.hosts']);
});

it('keeps one pod where the trigger that woke the workload is lost', () => {
  const { settings, whats } = convert(keda('kafka', { topic: 'orders' }));
  expect([settings['min-scale'], whats]).toEqual(['1', ['spec.triggers[0] (kafka)', 'spec.minReplicaCount']]);
});

it('carries the target of a queue whose address is in a variable, and makes filling it in a step', () => {
  const source = keda('rabbitmq', { hostFromEnv: 'BROKER', queueName: 'mail', mode: 'QueueLength', value: '3' });
  const { settings, lost } = convert(source);
  expect([settings['queue-uri'], settings['target-messages-per-worker']]).toEqual([undefined, '3']);
  expect(settings['min-scale']).toBe('1');
  expect(lost[0].why).toMatch(/variable BROKER.*queue-uri: amqp:\/\/HOST:PORT\/VHOST\/mail/);
  expect(planAdoption(worker, among(worker, source)).steps[2].description).toContain('Fill in');
});

it.each([
  keda('rabbitmq', { host: 'amqp://user:hunter2@/x#@mq.shop/', queueName: 'mail' }),
  keda('redis', { ...list, password: 'hunter2' }),
  keda('prometheus', { serverAddress: 'https://user:hunter2@metrics.shop?token=hunter2', query: 'up', threshold: '1' }),
])('never repeats a credential, and names that it is needed', (source) => {
  const conversion = convert(source);
  expect(JSON.stringify(conversion)).not.toContain('hunter2');
  expect(conversion.lost[0].why).toContain('allowSecret');
});

// A key has reached the annotations if another value of it gives other annotations.
const some = (shape, requiredKeys = []) =>
  fc.record({ ...shape, novelty: whole }, { requiredKeys, noNullPrototype: true });
const whole = fc.integer({ min: 7, max: 50 });
const digits = whole.map(String);
const is = fc.constantFrom;
const rules = some({
  stabilizationWindowSeconds: whole,
  policies: fc.array(
    some({ type: is('Pods', 'Percent'), value: whole, periodSeconds: whole }, ['type', 'value', 'periodSeconds']),
    { maxLength: 2 },
  ),
  tolerance: is(0.05),
});
const behavior = some({ scaleUp: rules, scaleDown: rules });
const trigger = (type, shape) =>
  some(
    {
      type: is(type),
      metadata: some(shape, Object.keys(shape).slice(0, 3)),
      authenticationRef: some({ name: is('keys') }),
    },
    ['type', 'metadata'],
  );
const triggers = fc.array(
  fc.oneof(
    trigger('redis', {
      address: is('a.b:1'),
      listName: is('a'),
      listLength: digits,
      databaseIndex: digits,
      activationListLength: digits,
    }),
    trigger('rabbitmq', { host: is('amqp://a.b/c'), queueName: is('a'), value: digits, timeout: digits }),
    trigger('prometheus', { serverAddress: is('http://a.b'), query: is('up'), threshold: digits, namespace: is('a') }),
    trigger('cron', {
      start: is('0 1 * * 1'),
      end: is('0 2 * * 2'),
      desiredReplicas: is('70'),
      timezone: is('Europe/Lisbon'),
    }),
    trigger('kafka', { topic: is('a') }),
  ),
  { minLength: 1, maxLength: 3 },
);
const metric = fc.oneof(
  some(
    {
      type: is('Resource'),
      resource: some(
        { name: is('cpu', 'memory'), target: some({ averageUtilization: whole }, ['averageUtilization']) },
        ['name', 'target'],
      ),
    },
    ['type', 'resource'],
  ),
  some({ type: is('Pods'), pods: some({ metricName: is('jobs'), targetAverageValue: whole }) }, ['type']),
);
const knative = (name) => `autoscaling.knative.dev/${name}`;
const sources = fc.oneof(
  some({ minReplicas: whole, maxReplicas: whole, metrics: fc.array(metric, { maxLength: 2 }), behavior }).map((spec) =>
    object('HorizontalPodAutoscaler', spec),
  ),
  some(
    {
      triggers,
      minReplicaCount: whole,
      maxReplicaCount: whole,
      idleReplicaCount: is(0),
      pollingInterval: whole,
      cooldownPeriod: whole,
      initialCooldownPeriod: whole,
      fallback: some({ failureThreshold: whole, replicas: whole }),
      advanced: some({
        horizontalPodAutoscalerConfig: some({ behavior }),
        scalingModifiers: some({ formula: is('a') }),
      }),
    },
    ['triggers'],
  ).map((spec) => object('ScaledObject', spec)),
  some({
    hosts: is(['a.b']),
    replicas: some({ min: whole, max: whole }),
    scaledownPeriod: whole,
    targetPendingRequests: whole,
    scalingMetric: some({
      concurrency: some({ targetValue: whole }),
      requestRate: some({ targetValue: whole, window: is('10s') }),
    }),
  }).map((spec) => object('HTTPScaledObject', spec)),
  fc
    .tuple(
      fc.dictionary(is(...['minScale', 'min-scale', 'max-scale', 'target', 'window', 'novelty'].map(knative)), digits),
      fc.dictionary(
        is('containerConcurrency', 'timeoutSeconds', 'responseStartTimeoutSeconds', 'idleTimeoutSeconds'),
        whole,
      ),
    )
    .map(([annotations, limits]) => ({
      ...object('Service', {}),
      spec: { template: { metadata: { annotations }, spec: { ...limits, containers: [{}] } } },
    })),
);

/** Each leaf's path, with a copy of the whole in which that leaf has another value. */
function* mutations(value, path, rebuild) {
  if (typeof value !== 'object') yield [path, rebuild(typeof value === 'number' ? value + 1 : `${value}1`)];
  else if (!path.endsWith('scaleTargetRef')) {
    for (const [key, item] of Object.entries(value)) {
      const isList = Array.isArray(value);
      const withItem = (other) => rebuild(Object.assign(isList ? [...value] : { ...value }, { [key]: other }));
      yield* mutations(item, isList ? `${path}[${key}]` : `${path}.${key}`, withItem);
    }
  }
}

it('has every key of a source either in the annotations or among the lost', () => {
  const property = fc.property(sources, (source) => {
    const { settings, whats } = convert(source);
    const isLost = (path) =>
      whats.some((what) => `${path}.`.replaceAll('[', '.[').startsWith(`${what.split(' ')[0].replaceAll('[', '.[')}.`));
    const silent = [...mutations(source.spec, 'spec', (spec) => ({ ...source, spec }))]
      .filter(([path]) => !isLost(path))
      .filter(([, changed]) => JSON.stringify(convert(changed).settings) === JSON.stringify(settings));
    expect(silent.map(([path]) => path)).toEqual([]);
  });
  fc.assert(property, { seed: 17, numRuns: 80 });
}, 60_000);

it('a workload with a latency objective keeps a policy that can follow it, and is not told to set a target', () => {
  const annotations = { 'tidegate.dev/latency-objective': '300ms' };
  const plain = workload('web', { enabled: false });
  const web = { ...plain, metadata: { ...plain.metadata, annotations } };
  const template = { metadata: { annotations }, spec: { containers: [{ image: 'web' }] } };
  const conversions = [
    convertAutoscalers(web, { ...among(web), services: [], autoscalers: [hpa({})] }),
    convertKnativeService({ kind: 'Service', metadata: { name: 'web' }, spec: { template } }).conversion,
  ];
  for (const { annotations: added, notes } of conversions) {
    const policy = parsePolicy({ ...annotations, ...added.workload, ...added.template });
    expect(policy).toMatchObject({ algorithm: 'adaptive', latencyObjectiveMs: 300 });
    expect(notes.join()).not.toContain('tidegate.dev/target');
  }
});

it("a target is advised only where the operator's defaults have no objective", () => {
  const web = workload('web', { enabled: false });
  const notesWith = (defaults) =>
    convertAutoscalers(
      web,
      { ...among(web, service()), autoscalers: [hpa({})] },
      { capture: 'redirect', defaults },
    ).notes.join();
  expect(notesWith({})).toMatch(/tidegate.dev\/latency-objective .* or tidegate.dev\/target/);
  expect(notesWith({ 'latency-objective': '1s' })).toContain('latency-objective then applies. Set tidegate.dev/count');
});
