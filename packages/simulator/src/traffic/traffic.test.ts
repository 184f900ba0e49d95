import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readTraffic } from './read-traffic.ts';
import { read, requestsOf, spreadRequestsOf } from './test-support/read.ts';

const TEN = Date.UTC(2026, 2, 9, 10);
const fixture = (name) => readFileSync(new URL(`../../fixtures/traffic/${name}`, import.meta.url));

describe('the same 240 requests of 2 s', () => {
  test.each([
    ['request-time.csv', 'CSV, with "timestamp" as a request\'s start and "request_time" (s) as its duration'],
    ['envoy.log', "an Envoy or Istio log, with %START_TIME% as a request's start and %DURATION% (ms)"],
    ['alb.log', "request_creation_time as a request's start and target_processing_time (s)"],
    ['access.jsonl', 'JSON lines, with "ts" as a request\'s end and "duration" (s)'],
  ])('are read from %s', async (name, reading) => {
    const traffic = await read(fixture(name));
    const rows = String(fixture('request-time.csv')).trim().split('\n').slice(1);
    expect(rows).toHaveLength(240);
    expect(requestsOf(traffic)).toEqual(rows.map((row) => [Date.parse(row.split(',')[0]), 2000]));
    expect(traffic).toMatchObject({ reading: expect.stringContaining(reading), unreadLines: 0 });
  });

  test("are spread over the seconds to which nginx.log's times are rounded", async () => {
    const requests = spreadRequestsOf(await read(fixture('nginx.log')));
    expect(new Set(requests.map(([atMs]) => atMs)).size).toBe(240);
    const seconds = requests.map(([atMs, durationMs]) => [Math.floor((atMs - TEN) / 1000), durationMs]);
    expect(seconds).toEqual(Array.from({ length: 240 }, (_, at) => [Math.floor(at / 4), 2000]));
  });
});

describe('the same ten minutes at 1,200 requests a second', () => {
  test.each([
    ['grafana-units.csv', {}],
    ['prometheus-range.json', {}],
    ['grafana-requests.csv', { rateColumns: ['Requests'] }],
  ])('are read from %s', async (name, options) => {
    const { description, startMs } = await read(fixture(name), options);
    expect([description, startMs]).toEqual(['40 rates (about 720,000 requests) over 10m', TEN]);
  });

  test('are not taken for counts', async () => {
    await expect(read(fixture('grafana-requests.csv'))).rejects.toThrow('could be a rate; give --rate-unit second');
  });
});

const table = (header, ...rows) =>
  [header, ...rows.map((row, minute) => `2026-03-09 10:0${minute}:00,${row}`)].join('\n');
const reply = (...series) => {
  const result = series.map(([metric, ...values]) => ({
    metric,
    values: values.map((value, at) => [TEN / 1000 + 60 * at, `${value}`]),
  }));
  return JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } });
};

test.each([
  [table('Time,web', '120 req/m', '0.24K req/m'), {}, 360],
  [table('Time,web', '"1,5 ops/s"', '"4,5 ops/s"'), {}, 360],
  [table('Time,sum(increase(http_requests_total[5m]))', 600, 1200), {}, 360],
  [table('Time,"{pod=""a""}","{pod=""b""}"', '2 req/s,', '1 req/s,3 req/s'), {}, 360],
  [table('Time,a,b', '2,undefined', '1,3'), { rateColumns: ['all'] }, 360],
  [table('Time,all requests,errors', '2,1', '4,1'), { rateColumns: ['all requests'] }, 360],
  [table('Time,rate(requests_total[1m])', 2, '', 2), {}, 480],
  [table('Time,served', 100, 220, 240, 220), { rateUnit: 'total' }, 360],
  [table('Time,Requests', 119.5, 240.5), { rateUnit: 'step' }, 360],
  ['sep=;\nSeries;Time;Value\na;10:00;1\na;10:01;2\nb;10:00;1\nb;10:01;2', { rateColumns: ['Value'] }, 360],
  ['{"time":0,"rps":2}\n{"time":60,"rps":4}', {}, 360],
  [reply([{ pod: 'a' }, 2, 1], [{ pod: 'b' }, 'NaN', 3]), {}, 360],
  [JSON.stringify(JSON.parse(reply([{}, 2, 4])), null, 2), {}, 360],
  [JSON.stringify(JSON.parse(reply([{}, 2, 4])).data.result), {}, 360],
  [reply([{ pod: 'a' }, 2, 4], [{ pod: 'b' }, 9, 9]), { rateColumns: ['pod=a'] }, 360],
  [reply([{ le: '0.1' }, 1, 1], [{ le: '+Inf' }, 2, 4]), {}, 360],
  [reply([{ __name__: 'http_requests_total' }, 1000, 1120, 240]), {}, 360],
])('the rates in %j with %j are %d requests', async (text, options, requests) => {
  expect((await read(text, options)).description).toContain(`(about ${requests} requests)`);
});

test.each([
  [table('Time,all,errors', '2 req/s,1 req/s', '2 req/s,1 req/s'), 'could each be the rate of requests'],
  [table('Time,rate(container_cpu_usage_seconds_total[1m])', 1, 2, 3), '--rate-column'],
  [table('Time,rps', '2 ms', '3 ms'), 'is not a number of requests'],
  ['Series;Time;Value\na;0;1\na;60;2\na;120;2\nb;0;1\nb;60;2', '--rate-column'],
  ['time,request_time\n0.5,2000', '--duration-unit'],
  ['time,db_latency_ms,total_time_ms\n0.5,2,3', '--duration-column NAME'],
  ['time,note\n0.5,"open\n1.5,b', 'is not closed'],
  [reply([{}, ...Array(12).keys()]), 'only rises, as a counter does'],
  [reply([{ __name__: 'process_resident_memory_bytes' }, 1, 2]), 'not named as a rate or a counter'],
  [reply([{}, 1, 'many']), 'is not a time and a number'],
  [reply(), 'no series'],
  ['{"status":"success","data":{"resultType":"vector","result":[]}}', 'query_range'],
  ['{"status":"error","errorType":"bad_data","error":"parse error"}', '"parse error"'],
])('%j is refused', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('columns that are not used are named', async () => {
  expect((await read(fixture('request-time.csv'))).notes).toEqual(['Columns not used: "status".']);
});

test('a quoted value may run from one chunk into the next', async () => {
  const chunks = ['time,note\n0.5,"one\n', 'two"\n2,b\n', 'soon,c\n'].map((text) => Buffer.from(text));
  expect((await readTraffic([{ name: 'a', chunks: chunks.slice(0, 2) }])).description).toBe('2 requests over 2.5s');
  await expect(readTraffic([{ name: 'a', chunks }])).rejects.toThrow('line 5: "soon"');
});

test('a date that only the last row settles is right from the first', async () => {
  const { startMs, dateDoubt } = await read('time,rps\n03/12/2026 23:59,2\n03/13/2026 00:00,4');
  expect([startMs, dateDoubt]).toEqual([Date.UTC(2026, 2, 12, 23, 59), undefined]);
});

test("a spreadsheet's number of days is a date", async () => {
  const { startMs } = await read('time,rps\n46090.4166666667,2\n46090.4173611111,4', { timeUnit: 'day' });
  expect(startMs).toBe(TEN);
});

test("nginx's three decimals are not thousands, whatever separates the columns", async () => {
  expect(requestsOf(await read('time\trequest_time\n2026-03-09T10:00Z\t2.000'))).toEqual([[TEN, 2000]]);
});

const timeAt = (seconds) => new Date(TEN + seconds * 1000).toISOString();
const twenty = (line) => Array.from({ length: 20 }, (_, at) => line(at)).join('\n');
const steps = (header, cells) => `${header}\n${twenty((at) => `${timeAt(15 * at)},${cells(at)}`)}`;
const jsonSteps = (fields) => twenty((at) => JSON.stringify({ time: timeAt(15 * at), ...fields }));
const INCREASE = 'sum(increase(http_requests_total[$__interval]))';
const BUCKETS = 'Time,"{le=""0.1""}","{le=""1""}","{le=""+Inf""}"';

test.each([
  ['a rate beside a latency', jsonSteps({ rps: 2, p95_duration_ms: 40 }), {}],
  ['a rate beside a status', jsonSteps({ rps: 2, status: 200 }), {}],
  ['buckets', steps(BUCKETS, () => '1 req/s,1 req/s,2 req/s'), {}],
  ['buckets named by their bounds', steps('Time,0.1,1,+Inf', () => '1,1,2'), { rateColumns: ['all'] }],
  ['buckets in rows', table('Time,series,rps', 'le=+Inf,5', 'le=+Inf,5').concat('\n2026-03-09 10:00:00,le=1,4'), {}],
])('%s: 600 requests', async (_, text, options) => {
  expect((await read(text, options)).description).toContain('(about 600 requests)');
});

test.each(
  [
    ['a count beside a status', jsonSteps({ requests: 30, status: 200 }), undefined, 'step'],
    ['a value beside a latency', steps('Time,Value,avg_latency_ms', () => '2,40'), undefined, 'second'],
    ['a count with a multiple', steps('Time,Requests', () => '0.002 K'), undefined, 'second'],
    ['an increase', steps(`Time,${INCREASE}`, () => 30), [INCREASE], 'step'],
    ['a counter', steps('Time,http_requests_total', (at) => 1000 + 30 * at), ['http_requests_total'], 'total', 570],
    ['a counter of any name', steps('Time,served', (at) => 1000 + 30 * at), ['served'], 'total', 570],
    ['a chosen count', steps('time,requests', () => 30), ['requests'], 'step'],
  ].map(([name, text, rateColumns, rateUnit, requests = 600]) => ({ name, text, rateColumns, rateUnit, requests })),
)('$name needs a unit', async ({ text, rateColumns, rateUnit, requests }) => {
  await expect(read(text, { rateColumns })).rejects.toThrow('--rate-unit');
  const { description } = await read(text, { rateColumns: rateColumns ?? text.match(/requests|value/i), rateUnit });
  expect(description).toContain(`(about ${requests} requests)`);
});

test('the advice for an empty count keeps it a count', async () => {
  const text = table('time,requests,note', '60,a', '60,a', ',a', '60,a');
  await expect(read(text)).rejects.toThrow('give --rate-unit step to skip');
  expect((await read(text, { rateUnit: 'step' })).description).toContain('(about 180 requests)');
});

test.each([
  ["Traefik's log", jsonSteps({ DownstreamStatus: 200, Duration: 5e6, RequestCount: 7 })],
  ['a CSV with a plain duration', steps('time,duration_ms,value', () => '5,7')],
])('%s lists requests, however evenly', async (_, text) => {
  expect((await read(text)).description).toContain('20 requests with their durations');
});

test.each(['request_timeout_s', 'request_timeout_ms', 'request_timestamp', 'took_fallback'])(
  '%s is no duration',
  async (name) => {
    expect(requestsOf(await read(table(`time,${name}`, 30)))).toEqual([[TEN, undefined]]);
  },
);

test('request_time is in seconds only with three decimals or a small median', async () => {
  const durationOf = async (cell) => requestsOf(await read(steps('time,request_time', cell)))[0][1];
  await expect(durationOf((at) => 120.5 + at)).rejects.toThrow('--duration-unit');
  await expect(durationOf((at) => 5 + at)).rejects.toThrow('--duration-unit');
  expect([await durationOf(() => '12.500'), await durationOf(() => 0.25)]).toEqual([12_500, 250]);
});

test('a second column of times is named as unused, unless it holds the date', async () => {
  expect((await read(table('start_time,end_time', timeAt(3)))).notes).toContain('Columns not used: "end_time".');
  expect((await read('date,time,duration_ms\n2026-03-09,10:00:00,5')).notes).toEqual([]);
});
