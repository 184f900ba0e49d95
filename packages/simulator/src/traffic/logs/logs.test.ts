import { describe, expect, test } from 'vitest';
import { readTraffic } from '../read-traffic.ts';
import { read, requestsOf } from '../test-support/read.ts';

const TEN = Date.UTC(2026, 2, 9, 10);
/** Each request's start, from ten o'clock, and its duration. */
const timings = async (text, options?) => requestsOf(await read(text, options)).map(([atMs, ms]) => [atMs - TEN, ms]);

const combined = (added = '', { status = 200, agent = 'curl/8', second = '05' } = {}) =>
  `192.0.2.1 - - [09/Mar/2026:11:00:${second} +0100] "GET /a\\"b HTTP/1.1" ${status} 512 "-" "${agent}" ${added}`.trim();
const istio = (cluster, middle = '200 - via_upstream - "-"', host = '192.0.2.9:80') =>
  `[2026-03-09T10:00:05.250Z] "GET / HTTP/1.1" ${middle} 0 31 608 600 "-" "curl/8" "id" "shop" "${host}" ${cluster} - - - - default`;
const alb = (times, status = 200, rest = '', type = 'https ') =>
  `${type}2026-03-09T10:00:05.000000Z app/shop/1 192.0.2.1:4 192.0.2.9:80 ${times} ${status} - 90 512 "GET https://shop:443/ HTTP/1.1" "curl/8" - - ${rest}`;
const json = (fields) => JSON.stringify(fields);
const AT = '2026-03-09T10:00:05Z';

describe('a line gives its start and its duration', () => {
  test.each([
    ['the common format', '192.0.2.1 - ann [09/Mar/2026:10:00:05 +0000] "GET / HTTP/1.0" 200 -', 5000, undefined],
    ["nginx's default", combined('"203.0.113.1, 203.0.113.2"'), 5000, undefined],
    ['$request_time', combined('"-" 1.250'), 3750, 1250],
    ['a quoted $request_time beside $msec and a size', combined('1773050405.000 431 "1.250"'), 3750, 1250],
    ['the longer of two unnamed times', combined('1.000 1.250 .'), 3750, 1250],
    ['named times', combined('rt=3.000 uct="0.001" uht="0.100" urt="0.200, 0.050"'), 2000, 250],
    ['named times with no upstream', combined('rt=0.004 urt="-"'), 4996, 4],
    ["Apache's %D", combined('1250000'), 5000, 1250],
    ["Traefik's", combined('17 "web@docker" "http://192.0.2.9:80" 12ms'), 5000, 12],
    ['ingress-nginx', combined('85 3.000 [shop-web-80] [] 192.0.2.9:80 148 0.500 200 9045f4'), 2000, 500],
    [
      'ingress-nginx after a retry',
      combined('85 1.000 [shop-web-80] a:80, b:80 0, 9 0.250, 0.500 502, 200 90'),
      4000,
      750,
    ],
    ['Istio', istio('inbound|80||'), 5250, 608],
    ['an older Istio', istio('outbound|80||shop', '200 - "-" "-"'), 5250, 608],
    ['Envoy with no pod to ask', istio('-', '503 UH no_healthy_upstream - "-"', '-'), 5250, undefined],
    ['an ALB', alb('0.001 0.5 0', 200, 'arn "R" "-" "-" 0 2026-03-09T10:00:01.000000Z "forward"'), 1000, 500],
    ['an older ALB', alb('0.250 0.500 0.250'), 4000, 500],
    ['an ALB whose target timed out', alb('-1 -1 -1', 504), 5000, undefined],
    ['a Classic Load Balancer', alb('0.001 0.500 0.001', 200, '', ''), 5000, 500],
    ['Caddy', json({ ts: 1773050405.5, request: { uri: '/' }, duration: 0.25, status: 200 }), 5250, 250],
    ['Envoy in JSON', json({ start_time: AT, response_code: 200, duration: 40, upstream_service_time: '9' }), 5000, 40],
    [
      'Traefik in JSON',
      json({
        StartUTC: AT,
        time: '2026-03-09T10:00:09Z',
        Duration: 4e6,
        OriginDuration: 1,
        DownstreamStatus: 200,
        RequestCount: 7,
      }),
      5000,
      4,
    ],
    [
      'nginx in JSON',
      json({ time_local: '09/Mar/2026:10:00:05 +0000', request_time: '0.300', upstream_response_time: '0.100, 0.100' }),
      4800,
      200,
    ],
    ['pino', json({ time: 1773050405000, res: { statusCode: 200 }, responseTime: 12 }), 4988, 12],
    ['Cloud Logging', json({ timestamp: AT, httpRequest: { status: 200, latency: '0.120s' } }), 5000, 120],
    ['a field with its unit', json({ '@timestamp': AT, http: { elapsedMs: 30 } }), 4970, 30],
    ['kubectl logs', `[pod/web-1/nginx] 2026-03-09T10:00:06.1Z ${combined('1.250')}`, 3750, 1250],
    ['kubectl logs of JSON', `[pod/web-1/app] 2026-03-09T10:00:06.1Z ${json({ time: AT, duration_ms: 5 })}`, 4995, 5],
    ["a container runtime's file", `2026-03-09T10:00:06.1Z stdout F ${istio('inbound|80||')}`, 5250, 608],
    ["Docker's file", json({ log: `${combined('1.250')}\n`, stream: 'stdout', time: AT }), 3750, 1250],
  ])('%s', async (_, line, startMs, durationMs) => {
    expect(await timings(line)).toEqual([[startMs, durationMs]]);
  });

  test.each([
    [combined('431'), { durationColumn: '10' }, 0.431],
    [combined('431'), { durationUnit: 'ms' }, 431],
    [combined('431 took=2'), { durationColumn: 'took', durationUnit: 's' }, 2000],
    [combined('431 900'), { durationColumn: 'none' }, undefined],
    [json({ start_at: AT, spent: 7 }), { timeColumn: 'start_at', durationColumn: 'spent', durationUnit: 'ms' }, 7],
  ])('%s with %j', async (line, options, durationMs) => {
    expect(await timings(line, options)).toEqual([[5000, durationMs]]);
  });
});

test.each([
  [combined('431'), {}, 'field 10, "431", could be a size or a duration; give --duration-column 10'],
  [combined('20431 90000'), {}, '--duration-column none'],
  [combined('1.250'), { durationColumn: 'rt' }, 'no field "rt"; after the usual ones come 10 ("1.250")'],
  [combined(), { rateColumns: ['a'] }, '--rate-column does not apply'],
  [combined('', { status: 101 }), {}, 'no requests to simulate. Left out: 1 WebSocket.'],
  [`${combined()}\n${combined().replace('2026', '2027')}`, {}, '2027-03-09 is over 31 days after'],
  [json({ time: AT, duration: 12 }), {}, '--duration-unit'],
  [json({ when: AT }), {}, '--time-column; there are "when"'],
  [json({ time: 'soon', status: 200 }), {}, '"soon" in column "time" is not a time'],
  ['2026/03/09 10:00:05 [error] 7#7: no live upstreams', {}, 'starts no log that is known'],
  ['PK\x03\x04\0\0', {}, 'not text'],
  ['\n', {}, 'it is empty'],
])('%j with %j is refused', async (text, options, message) => {
  await expect(read(text, options)).rejects.toThrow(message);
});

test('what is no load, or cannot be read, is counted and shown', async () => {
  const ingress = (service, rest = '192.0.2.9:80 1 0.100 200') => `85 0.100 [${service}] [] ${rest} id`;
  const lines = [
    'I0309 10:00:00.1 7 controller.go:190] "Backend successfully reloaded"',
    ...['web', 'web', 'web', 'api'].map((service) => combined(ingress(service))),
    combined(ingress('web', '- - - -'), { status: 308 }),
    combined(ingress('web'), { status: 101 }),
    combined('', { agent: 'kube-probe/1.33' }),
    '',
    combined().slice(0, 50),
  ];
  const { description, notes, unreadLines } = await read(lines.join('\n'));
  expect([description, unreadLines]).toEqual(['4 requests with their durations over 2s', 2]);
  expect(notes).toEqual([
    '2 upstreams are simulated as one app: web (75%), api (25%). Use grep to keep one.',
    "Left out: 1 proxy's own answer, 1 WebSocket, 1 kubelet probe.",
    '2 lines could not be read:',
    expect.stringContaining('line 1: "I0309'),
    expect.stringContaining('line 10: "192.0.2.1'),
  ]);
});

test("a sidecar's outbound calls are not its app's load", async () => {
  const tcp = istio('inbound|80||').replace('GET / HTTP/1.1', '- - -');
  const { notes } = await read([istio('outbound|80||db'), istio('inbound|80||'), tcp].join('\n'));
  expect(notes).toEqual(['Left out: 1 outbound call, 1 TCP connection.']);
});

test.each([
  (path) => combined().replace(/GET \S+/, `GET ${path}`),
  (path) => istio('-').replace('GET /', `GET ${path}`),
  (path) => alb('0 0 0').replace('443/', `443${path}`),
  (path) => json({ time: AT, status: 200, request: { uri: path } }),
])("requests for the policy's ignore-paths are left out (%#)", async (lineFor) => {
  const { notes } = await read(['/up', '/up?deep', '/upload'].map(lineFor).join('\n'), { ignorePaths: ['/up'] });
  expect(notes).toContain('Left out: 2 ignore-paths requests.');
});

test("an app's other events are not requests", async () => {
  const lines = [json({ time: AT, msg: 'listening' }), json({ time: AT, status: 200, duration_ms: 5 }), '{"time":'];
  expect(await read(lines.join('\n'))).toMatchObject({
    description: expect.stringMatching(/^1 request /),
    unreadLines: 2,
  });
});

test('rotated files may come in any order, and need not end in a newline', async () => {
  const file = (name, ...lines) => ({ name, chunks: [Buffer.from(lines.join('\n'))] });
  const traffic = await readTraffic([
    file('access.log', combined('0.100', { second: '09' }), combined('5.000', { second: '09' })),
    file('access.log.1', 'oops', combined('0.100', { second: '02' })),
  ]);
  expect(requestsOf(traffic).map(([atMs]) => atMs - TEN)).toEqual([1900, 4000, 8900]);
  expect(traffic.notes.at(-1)).toBe('  access.log.1, line 1: "oops"');
});
