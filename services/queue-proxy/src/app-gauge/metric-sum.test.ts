import { Gauge, Metrics } from '@tidegate/runtime';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MetricSum } from './metric-sum.ts';

function sumOf(page, name = 'waiting', pieceLength = page.length) {
  const sum = new MetricSum(name);
  for (let at = 0; at < page.length; at += pieceLength) sum.add(page.slice(at, at + pieceLength));
  return sum.total();
}

test.each([
  ['no labels and no last newline', 'waiting 3', 3],
  ['several series', '# HELP waiting 100 jobs\n# TYPE waiting gauge\nwaiting{a="1"} 2.0\nwaiting{a="2"} 1.5\n', 3.5],
  ['braces, quotes and spaces in labels', 'waiting{a="} 7 {",b="\\"} 8",c="\\\\",d="# 9"} 2\n', 2],
  ["the Java client's trailing comma", 'waiting{a="1",} 4.0\n', 4],
  ['a quoted label name', 'waiting{"a.b}"="1"} 4\n', 4],
  ['timestamps', 'waiting{a="1"} 1 1700000000000\nwaiting{a="2"} 2 1700000000.5\n', 3],
  ['an exemplar', 'waiting 2 # {trace_id="a"} 0.5 1700000000.5\n# EOF\n', 2],
  ['CRLF', '# TYPE waiting gauge\r\nwaiting{a="1"} 2\r\nwaiting{a="2"} 3\r\n', 5],
  ['tabs and extra spaces', '  waiting\t{ a = "1" }\t 2 \n\n', 2],
  ['exponents and signs', 'waiting{a="1"} 1e+03\nwaiting{a="2"} -2.5E1\nwaiting{a="3"} +.5\n', 975.5],
  ['names that share a prefix or an end', 'waiting_total 9\nwaiting:rate 9\napp_waiting 9\nwaiting 1\n', 1],
  ['its name in a comment or a label', '# waiting 9\nother{a="\\nwaiting 9",b="\rwaiting 9"} 9\nwaiting 1\n', 1],
  ["another metric's NaN", 'other NaN\nwaiting 1\n', 1],
  ['a gauge that is declared, and has no series yet', '# HELP waiting Jobs\n# TYPE waiting gauge\n', 0],
])('reads %s, wherever the page is cut', (_, page, sum) => {
  for (let length = 1; length <= page.length; length++) expect(sumOf(page, 'waiting', length)).toBe(sum);
});

test.each([
  ['waiting{a="1"} 1\nwaiting{a="2"} NaN\n', 'gives "NaN" for a series of waiting'],
  ['waiting +Inf\n', 'gives "+Inf"'],
  ['waiting 0x10\n', 'gives "0x10"'],
  ['waiting{a="1"}\n', 'gives ""'],
  ['waiting{a="1} 2\n', 'must give a finite number'],
  ['waiting{a="1"} 1e308\nwaiting{a="2"} 1e308\n', 'too large to add up'],
  ['# TYPE waiting_seconds gauge\nwaiting_seconds 1\n', 'has no waiting; check app-metric'],
  ['<html>waiting 3</html>', 'has no waiting'],
  ['# TYPE waiting histogram\nwaiting_count 1\n', 'has waiting as a histogram'],
])('%j is unknown', (page, cause) => expect(() => sumOf(page)).toThrow(cause));

test('a counter is refused in both formats, but a gauge may be named like one', () => {
  for (const family of ['jobs_total', 'jobs']) {
    expect(() => sumOf(`# TYPE ${family} counter\njobs_total 5\n`, 'jobs_total')).toThrow('as a counter');
  }
  expect(sumOf('# TYPE jobs_total gauge\njobs_total 5\n# TYPE jobs counter\njobs 9\n', 'jobs_total')).toBe(5);
});

test('it adds up whatever prom-client writes, in either format', async () => {
  const label = fc.string({ unit: fc.constantFrom(...'"\\{} ,=#\n\r\u2028é1') });
  const series = fc.uniqueArray(fc.tuple(label, fc.integer()), { selector: ([text]) => text });
  const format = fc.constantFrom(Metrics.PROMETHEUS_CONTENT_TYPE, Metrics.OPENMETRICS_CONTENT_TYPE);
  const addsUp = fc.asyncProperty(series, format, fc.integer({ min: 1, max: 200 }), async (all, type, pieceLength) => {
    const metrics = new Metrics(type);
    for (const name of ['vllm:waiting', 'vllm:waiting_by_reason']) {
      const gauge = new Gauge({ name, help: 'Requests.', labelNames: ['model'], registers: [metrics] });
      for (const [model, value] of all) gauge.set({ model }, value);
    }
    const page = Buffer.from(await metrics.metrics()).toString('latin1');
    expect(sumOf(page, 'vllm:waiting', pieceLength)).toBe(all.reduce((sum, [, value]) => sum + value, 0));
  });
  await fc.assert(addsUp, { seed: 1 });
});
