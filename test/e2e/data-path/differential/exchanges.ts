// Made-up exchanges: what a client sends, and what the app is to answer.
import fc from 'fast-check';

const NAMES = [
  ...['X-A', 'x-a', 'X-UPPER', '7', 'Accept', 'Accept-Encoding', 'Authorization', 'Cache-Control', 'Content-Type'],
  ...[
    'Content-Disposition',
    'Cookie',
    'Set-Cookie',
    'Date',
    'ETag',
    'Location',
    'Range',
    'Server',
    'User-Agent',
    'Via',
  ],
  ...['Forwarded', 'X-Forwarded-Proto', 'X-Real-IP', 'traceparent', 'tracestate', 'baggage', 'b3', 'X-Request-Id'],
];

const textOf = (characters: string, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...characters), maxLength });
const value = fc.oneof(
  { weight: 12, arbitrary: textOf('ab Z09,;="/:%\t\xe9\xff', 12).map((text) => text.trim()) },
  { weight: 1, arbitrary: fc.constant('long'.repeat(2500)) },
);
const headers = fc.array(fc.tuple(fc.constantFrom(...NAMES), value), { maxLength: 5 });
const trailers = fc.array(fc.tuple(fc.constantFrom('X-Sum', 'x-sum', 'Server-Timing'), value), { maxLength: 2 });

/** On either side of each size at which the proxy takes another way. */
const SIZES = [1, 12, 1024, 1025, 8192, 16_384, 16_385, 65_536, 200_000];
const piece = fc
  .tuple(
    fc.constantFrom(...SIZES),
    fc.constantFrom('\r\n\r\n', '0\r\n\r\nGET / HTTP/1.1\r\n', 'abc\xff\x00', '1234567'),
  )
  .map(([bytes, pattern]) => ({ bytes, pattern }));

const message = {
  headers,
  pieces: fc.array(piece, { maxLength: 3 }),
  /** A message that has none may have trailers. */
  hasLength: fc.boolean(),
  trailers,
};

const exchange = fc.record({
  request: fc.record({
    ...message,
    method: fc.constantFrom('GET', 'HEAD', 'POST', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'PROPFIND'),
    path: textOf('/a.%2F?&=+;:@~[]{}|', 12).map((rest) => `/${rest}`),
    expectsContinue: fc.constantFrom(false, false, false, true),
  }),
  reply: fc.record({
    ...message,
    status: fc.constantFrom(200, 200, 201, 204, 206, 302, 304, 404, 429, 500, 503, 599),
    statusText: fc.constantFrom('OK', 'Quite all right', 'caf\xe9'),
    hasEarlyHints: fc.constantFrom(false, false, false, true),
  }),
});

export const exchanges = (seed: number, count: number) => fc.sample(exchange, { seed, numRuns: count });

export const bytesOf = ({ bytes, pattern }) => Buffer.alloc(bytes, pattern, 'latin1');
export const lengthOf = ({ pieces }) => pieces.reduce((sum, { bytes }) => sum + bytes, 0);
export const hasBody = ({ request, reply }) => request.method !== 'HEAD' && ![204, 304].includes(reply.status);
