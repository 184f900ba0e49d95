// An app and a client for each protocol, which play an exchange and tell what they saw of it.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { http2Session, keepAliveAgent, open } from '../support/clients.ts';
import { bytesOf, hasBody, lengthOf } from './exchanges.ts';

const HINT = '</a.css>; rel=preload';
const NUMBER_HEADER = 'x-exchange';

const pairsOf = (raw: string[] = []) => raw.flatMap((name, index) => (index % 2 ? [] : [[name, raw[index + 1]]]));

async function digestOf(body): Promise<string> {
  const hash = createHash('sha1');
  body.on('data', (chunk) => hash.update(chunk));
  await once(body, 'end');
  return hash.digest('hex');
}

function writeBody(outgoing, { pieces }): void {
  for (const piece of pieces) outgoing.write(bytesOf(piece));
}

const framingOf = (message) =>
  message.hasLength ? ['Content-Length', String(lengthOf(message))] : ['Transfer-Encoding', 'chunked'];

export function http1Players(exchanges) {
  const seenByApp = new Map();
  const app = createServer({ maxHeaderSize: 128 * 1024 }, async (incoming, outgoing) => {
    const { method, url: path, rawHeaders } = incoming;
    const number = Number(incoming.headers[NUMBER_HEADER]);
    const body = await digestOf(incoming);
    seenByApp.set(number, {
      method,
      path,
      headers: pairsOf(rawHeaders),
      body,
      trailers: pairsOf(incoming.rawTrailers),
    });

    const { reply } = exchanges[number];
    if (reply.hasEarlyHints) outgoing.writeEarlyHints({ link: HINT });
    const framing = hasBody(exchanges[number]) || reply.hasLength ? framingOf(reply) : [];
    outgoing.sendDate = false;
    outgoing.writeHead(reply.status, reply.statusText, [...reply.headers.flat(), ...framing]);
    if (hasBody(exchanges[number])) writeBody(outgoing, reply);
    outgoing.addTrailers(reply.trailers);
    outgoing.end();
  });
  // Node leaves the encoding of some heads to the socket.
  app.on('connection', (socket) => socket.setDefaultEncoding('latin1'));

  const agent = keepAliveAgent();
  const playerAt = (port: number) => async (number: number) => {
    const { request } = exchanges[number];
    const expect = request.expectsContinue && lengthOf(request) > 0 ? ['Expect', '100-continue'] : [];
    const headers = [
      'Host',
      'shop',
      NUMBER_HEADER,
      String(number),
      ...request.headers.flat(),
      ...expect,
      ...framingOf(request),
    ];
    const { outgoing, reply } = open(port, { agent, method: request.method, path: request.path, headers });
    const interim = [];
    outgoing.on('information', ({ statusCode, rawHeaders }) => interim.push([statusCode, ...rawHeaders]));
    if (expect.length > 0) await once(outgoing, 'continue');
    writeBody(outgoing, request);
    outgoing.addTrailers(request.trailers);
    outgoing.end();

    const incoming = await reply;
    const { statusCode: status, statusMessage: statusText, rawHeaders } = incoming;
    const body = await digestOf(incoming);
    const client = {
      interim,
      status,
      statusText,
      headers: pairsOf(rawHeaders),
      body,
      trailers: pairsOf(incoming.rawTrailers),
    };
    return { app: seenByApp.get(number), client };
  };
  return { app, playerAt };
}

/** Node will not repeat a header that it knows to have one value, so only the made-up ones are repeated. */
function asObject(pairs) {
  const object = {};
  for (const [given, value] of pairs) {
    const name = given.toLowerCase();
    object[name] = /^(x-a|x-sum|cookie|set-cookie)$/.test(name) ? [...(object[name] ?? []), value] : value;
  }
  return object;
}

const lengthHeader = (message) => (message.hasLength ? { 'content-length': lengthOf(message) } : {});

/** Reads the rest of a stream. */
async function restOf(stream) {
  let trailers = [];
  stream.on('trailers', (_parsed, _flags, raw) => {
    trailers = pairsOf(raw);
  });
  return { body: await digestOf(stream), trailers };
}

export function http2Players(exchanges) {
  const seenByApp = new Map();
  const app = createHttp2Server().on('stream', async (stream, headers, _, raw) => {
    const number = Number(headers[NUMBER_HEADER]);
    if (headers.expect) stream.additionalHeaders({ ':status': 100 });
    seenByApp.set(number, { headers: pairsOf(raw), ...(await restOf(stream)) });

    const { reply } = exchanges[number];
    if (reply.hasEarlyHints) stream.additionalHeaders({ ':status': 103, link: HINT });
    const head = { ':status': reply.status, ...asObject(reply.headers) };
    if (!hasBody(exchanges[number])) return stream.respond(head, { endStream: true, sendDate: false });
    stream.respond({ ...head, ...lengthHeader(reply) }, { waitForTrailers: true, sendDate: false });
    stream.on('wantTrailers', () => stream.sendTrailers(asObject(reply.trailers)));
    writeBody(stream, reply);
    stream.end();
  });

  function playerAt(port: number) {
    const session = http2Session(port);
    return async (number: number) => {
      const { request } = exchanges[number];
      const endStream = request.pieces.length === 0;
      const expect = request.expectsContinue && !endStream ? { expect: '100-continue' } : {};
      const start = { ':method': request.method, ':path': request.path, ':authority': 'shop', [NUMBER_HEADER]: number };
      const headers = { ...start, ...asObject(request.headers), ...lengthHeader(request), ...expect };
      const stream = session.request(headers, { endStream, waitForTrailers: !endStream });
      const interim = [];
      stream.on('headers', (_parsed, _flags, raw) => interim.push(raw));
      stream.on('wantTrailers', () => stream.sendTrailers(asObject(request.trailers)));
      const [replied, rest] = [once(stream, 'response'), restOf(stream)];
      if (expect.expect) await once(stream, 'continue');
      if (!endStream) writeBody(stream, request);
      stream.end();
      const client = { headers: pairsOf((await replied)[2]), ...(await rest), interim };
      return { app: seenByApp.get(number), client };
    };
  }
  return { app, playerAt };
}
