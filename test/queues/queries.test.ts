import { afterAll, beforeAll, expect, test } from 'vitest';
import { startPrometheus } from './support/prometheus.ts';
import { allowing } from './support/readers.ts';

let prometheus;

beforeAll(async () => {
  prometheus = await startPrometheus({ basePath: '/prometheus' });
});

afterAll(() => prometheus.close());

test.for([
  ['vector(3.5)', 3.5],
  ['1 + 1', 2],
  ['sum(no_such_metric{text="a&b=c+d"}) or vector(0)', 0],
])('%s gives %d', async ([query, value], context) => {
  expect(await allowing(context, prometheus.url).query(`${prometheus.url}/`, query)).toBe(value);
});

test.for([
  ['no_such_metric', 'the result is empty; check the names, or add "or vector(0)"'],
  ['vector(0) / 0', 'the result is NaN; if the query divides'],
  ['1 / 0', 'the result is infinite'],
  ['-1 / 0', 'the result is infinite'],
  ['vector(1) or label_replace(vector(2), "a", "b", "", "")', 'the result has 2 series; put sum() or max() around it'],
  ['vector(1)[1m:10s]', 'the result is a range or a string'],
  ['"3"', 'the result is a range or a string'],
  ['vector(1)[3h:1s]', 'the answer is over 64 KiB; the query must give one series'],
  ['sum(', 'parse error'],
])('%s is unknown: %s', async ([query, cause], context) => {
  await expect(allowing(context, prometheus.url).query(prometheus.url, query)).rejects.toThrow(cause);
});
