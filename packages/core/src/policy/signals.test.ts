import { expect, test } from 'vitest';
import { policyOf } from '../test-support/stories.ts';
import { parsePolicy } from './policy.ts';
import { queriesOf, queuesOf, signalNamesOf } from './signals.ts';

const QUEUE = { 'queue-uri': 'beanstalk://jobs:11300/mail', 'target-messages-per-worker': 10 };
const QUERY = { query: 'sum(lag)', 'query-target': 10, 'query-server': 'http://prometheus:9090' };
const labelled = (keys, label) =>
  Object.fromEntries(Object.entries(keys).map(([key, value]) => [`${key}.${label}`, value]));

test.each([
  [{}, ['requests']],
  [QUEUE, ['queue']],
  [labelled(QUEUE, 'urgent'), ['queue.urgent']],
  [{ ...QUEUE, 'count-requests': true }, ['requests', 'queue']],
  [{ ...QUERY, 'cpu-target': '70%', 'memory-target': '1Gi' }, ['requests', 'query', 'cpu', 'memory']],
  [{ 'count-requests': false, 'app-metric': 'vllm:waiting', 'app-metric-target': 4 }, ['app-metric']],
  [{ 'count-requests': false, schedule: 'Mon min-scale=1' }, []],
])('%j has the signals %j', (keys, names) => {
  expect(signalNamesOf(policyOf(keys))).toEqual(names);
});

test("a label has its own keys, and takes only the query's server from the plain ones", () => {
  const policy = policyOf({
    ...QUEUE,
    ...QUERY,
    'queue-uri.slow': 'beanstalk://jobs:11300/slow',
    'seconds-to-process-one-job.slow': 30,
    'query.lag': 'max(lag)',
    'query-target.lag': 5,
  });
  expect(queuesOf(policy)[1].policy).toMatchObject({ targetMessagesPerWorker: undefined, secondsToProcessOneJob: 30 });
  expect(queriesOf(policy)[1].policy).toMatchObject({ queryTarget: 5, queryServer: 'http://prometheus:9090' });
  expect(policy.settings.map(({ key }) => key)).toContain('query-target.lag');
});

test.each([
  [{ query: 'up' }, 'query needs query-target; query needs query-server'],
  [{ ...QUERY, 'query.lag': 'up' }, 'query.lag needs query-target.lag'],
  [{ ...QUERY, 'query-target.lags': 1 }, 'query-target.lags needs query.lags'],
  [{ 'queue-uri.a': QUEUE['queue-uri'] }, 'queue-uri.a needs target-messages-per-worker.a or'],
  [{ ...QUEUE, 'target-messages-per-worker.a': 1 }, 'target-messages-per-worker.a needs queue-uri.a'],
  [{ 'query-target.lag': 0 }, 'tidegate.dev/query-target.lag must be a number above 0'],
  [{ 'querry.lag': 'up' }, 'did you mean tidegate.dev/query.lag?'],
  [{ 'min-scale.night': 1 }, 'unknown annotation "tidegate.dev/min-scale.night"'],
  [{ 'query.Lag': 'up' }, 'the label "Lag" must be at most 32 lower-case letters'],
  [{ 'app-metric': 'waiting' }, 'app-metric needs app-metric-target'],
  [{ 'app-metric-target': 1 }, 'app-metric-target needs app-metric'],
  [{ 'app-metrics-url': 'http://elsewhere:80/metrics' }, 'a URL on the pod itself'],
  [{ 'cpu-target': '0%' }, "a whole percentage of the pod's requests such as 70%"],
  [{ 'memory-target': '512' }, 'a quantity such as 512Mi'],
  [{ 'count-requests': false }, 'it needs another signal, a schedule or a min-scale'],
  [Object.fromEntries(Array.from({ length: 17 }, (_, at) => [`query.q${at}`, 'up'])), 'the most is 16'],
])('%j is refused', (keys, message) => {
  expect(() => policyOf(keys)).toThrow(message);
});

test("a password in the query's server is refused, and not repeated", () => {
  const read = () => policyOf({ 'query-server': 'https://me:hunter2@prometheus' });
  expect(read).toThrow('no credentials');
  expect(read).not.toThrow('hunter2');
});

test("an operator's default for a signal that a workload lacks is no mistake", () => {
  const defaults = { 'query-server': 'http://prometheus', 'query-target': '1', 'app-metric-target': '4' };
  expect(signalNamesOf(parsePolicy({}, { defaults }))).toEqual(['requests']);
});
