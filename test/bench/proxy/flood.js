// The loads under which a proxy once ran out of memory. Arguments: the load's name, host and port. On SIGTERM it
// prints how many requests came to each end, as JSON. It needs nothing but Node, so it also runs in a pod.
import { once } from 'node:events';
import { connect as connectHttp2 } from 'node:http2';
import { connect } from 'node:net';

const [name, host, port] = process.argv.slice(-3);
const LARGE_HEADER = 'x'.repeat(60_000);
/** Few enough at a time for the listener's backlog, so that no connection waits for its SYN to be sent again. */
const OPENED_AT_ONCE = 100;

const requests = [];
function track() {
  const request = { end: 'waiting' };
  requests.push(request);
  return (end) => {
    if (request.end === 'waiting') request.end = end;
  };
}

async function open(count, openOne) {
  for (let first = 0; first < count; first += OPENED_AT_ONCE) {
    await Promise.all(Array.from({ length: Math.min(OPENED_AT_ONCE, count - first) }, openOne));
  }
}

const head = (line, ...headers) => `${line} HTTP/1.1\r\n${['Host: app', ...headers].join('\r\n')}\r\n\r\n`;

/** A connection counts once, by its first reply. */
const http1 = (count, ...parts) =>
  open(count, () => {
    const settle = track();
    const socket = connect(Number(port), host).on('error', () => {});
    socket.on('data', (reply) => {
      const text = reply.toString('latin1');
      settle([text.slice(9, 12), /tidegate-error: (\S+)/.exec(text)?.[1]].join(' ').trim());
    });
    for (const part of parts) socket.write(part);
    return new Promise((resolve) => socket.on('connect', resolve).on('close', () => resolve(settle('closed'))));
  });

const uploads = (count, path, bytes) =>
  http1(count, head(`POST ${path}`, `Content-Length: ${bytes}`), Buffer.alloc(bytes));

const http2 = (connections, streams, headers, body) =>
  open(connections, () => {
    const session = connectHttp2(`http://${host}:${port}`, { maxSessionMemory: 100_000 }).on('error', () => {});
    for (let index = 0; index < streams; index++) {
      const settle = track();
      const stream = session.request(headers).on('error', () => {});
      stream.on('response', (reply) => settle([reply[':status'], reply['tidegate-error']].join(' ').trim()));
      stream.on('close', () => settle('closed')).end(body);
    }
    return new Promise((resolve) => session.on('connect', resolve).on('close', resolve));
  });

const LOADS = {
  'held-posts': () => uploads(10_000, '/stall', 100_000),
  'slow-uploads': () => uploads(1000, '/trickle', 8e6),
  'h2c-uploads': () => http2(20, 100, { ':method': 'POST', ':path': '/stall' }, Buffer.alloc(1e6)),
  'queued-posts': () => uploads(5000, '/stall', 200_000),
  'h2c-stalled-readers': () => http2(2000, 1, { ':path': '/endless' }),
  'stalled-readers': () =>
    open(2000, () => {
      track();
      const socket = connect(Number(port), host).on('error', () => {});
      socket.pause().write(head('GET /endless'));
      return new Promise((resolve) => socket.on('connect', resolve).on('close', resolve));
    }),
  'large-headers': () => http1(2000, head('GET /stall', `X-Large: ${LARGE_HEADER}`)),
  'h2c-large-headers': () => http2(20, 100, { ':path': '/stall', 'x-large': LARGE_HEADER }),
  'unfinished-headers': () => http1(5000, `GET /stall HTTP/1.1\r\nX-Large: ${LARGE_HEADER}`),
  'large-pipelines': () => http1(5, Buffer.from(head('GET /stall', `X-Large: ${LARGE_HEADER}`).repeat(1000))),
  'many-pipelines': () => http1(300, Buffer.from(head('GET /stall').repeat(1000))),
  websockets: () => http1(5000, head('GET /socket', 'Connection: Upgrade', 'Upgrade: websocket')),
};

const stopped = once(process, 'SIGTERM');
// Every connection may have been refused.
setInterval(() => {}, 1000);
await LOADS[name]();
console.error('all are sent');
await stopped;
const ends = {};
for (const { end } of requests) ends[end] = (ends[end] ?? 0) + 1;
console.log(JSON.stringify(ends));
process.exit();
