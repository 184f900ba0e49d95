import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, IncomingMessage, ServerResponse } from 'node:http';
import { connect as connectHttp2, createServer as createHttp2Server, performServerHandshake } from 'node:http2';
import { connect, createServer as createTcpServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { listen, Metrics } from '@tidegate/runtime';
import { PROJECT_ROOT } from '@tidegate/testing';
import { Client as PublicClient } from 'undici';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ClientSocket } from './client-socket.ts';
import { DirectSocket } from './http1/direct-socket.ts';
import { bindWithoutAccessors, letStreamsDieYoung } from './http2/young-streams.ts';
import {
  adjustParser,
  attachResponse,
  Client,
  ProxiedRequest,
  takeOverConnections,
  UNASKED_CONTINUE,
} from './internals.ts';
import { sniff } from './sniff.ts';

const HOST = '127.0.0.1';
const request = (...headers: string[]) => ['GET / HTTP/1.1', 'Host: a', ...headers, '\r\n'].join('\r\n');
const upgradeTo = (protocol: string) => request('Connection: upgrade, close', `Upgrade: ${protocol}`);

async function portOf(server): Promise<number> {
  onTestFinished(() => void server.close());
  return (await listen(server, { host: HOST, port: 0 }, 'the test')).port;
}

/** Gives all that the server sends before it closes the connection. */
async function replyOf(server, sent: string): Promise<string> {
  const socket = connect(await portOf(server), HOST);
  socket.write(sent);
  return text(socket);
}

describe("Node's HTTP/1.1 server", () => {
  test.each([
    ['websocket', 'as an upgrade'],
    ['h2c', 'as a request'],
  ])("asks the request's `upgrade`, and so takes an offer of %s %s", async (protocol, taken) => {
    const server = createServer({ IncomingMessage: ProxiedRequest }, (_, response) => response.end('as a request'));
    server.on('upgrade', (_, socket) => socket.end('as an upgrade'));
    expect(await replyOf(server, upgradeTo(protocol))).toContain(taken);
  });

  test.each([
    [IncomingMessage, true],
    [ProxiedRequest, null],
  ])('drains an empty request through `_dump`, which ours skips (%#)', async (Request, flowing) => {
    const server = createServer({ IncomingMessage: Request }, (_, response) => setImmediate(() => response.end()));
    const received = once(server, 'request');
    await replyOf(server, request('Connection: close'));
    expect((await received)[0].readableFlowing).toBe(flowing);
  });

  test('serves through its one `connection` listener, and times the headers of what that is given', async () => {
    const server = createServer({ headersTimeout: 50, connectionsCheckingInterval: 10 });
    expect(server.listenerCount('connection')).toBe(1);
    server.on('connection', takeOverConnections(server));
    // A server that gives up before it has read these bytes ends with a reset, after its reply.
    const client = connect(await portOf(server), HOST).on('error', () => {});
    onTestFinished(() => void client.destroy());
    client.write('GET / HTTP/1.1\r\n');
    expect(String(await once(client, 'data'))).toMatch(/^HTTP\/1.1 408 /);
  });

  test('closes connections only through `closeIdleConnections`', async () => {
    const server = createServer((_, response) => response.end());
    server.on('connection', takeOverConnections(server));
    const accepted = once(server, 'connection');
    const client = connect(await portOf(server), HOST);
    onTestFinished(() => void client.destroy());
    client.write(request());
    await once(client, 'data');
    server.close();
    expect((await accepted)[0].destroyed).toBe(false);
  });

  test('sets `shouldKeepAlive`, and closes the connection after a reply where it was cleared', async () => {
    const server = createServer((_, response) => {
      const before = response.shouldKeepAlive;
      response.shouldKeepAlive = false;
      response.end(`was ${before}`);
    });
    expect(await replyOf(server, request())).toMatch(/Connection: close\r\n.*was true$/s);
  });

  test('parses what a ClientSocket emits, which has the connection of a socket that was accepted paused', async () => {
    const server = Object.assign(
      createServer((_, response) => response.end('parsed')),
      { pauseOnConnect: true },
    );
    const serve = takeOverConnections(server);
    const fed = vi.fn();
    server.on('connection', (accepted) => {
      const socket = new ClientSocket(accepted);
      serve(socket);
      socket.feedInPieces(Buffer.alloc(0), fed);
    });
    const sent = request('Connection: close');
    expect(await replyOf(server, sent)).toMatch(/parsed$/);
    expect(fed.mock.calls).toEqual([[sent.length]]);
  });

  test("lets one response at a time be attached to an upgrade's socket", async () => {
    const server = createServer().on('upgrade', (incoming, socket) => {
      const responses = [new ServerResponse(incoming), new ServerResponse(incoming)];
      const attached = responses.map((response) => attachResponse(response, socket));
      responses[0].writeHead(403, { 'X-Attached': attached.join() }).end();
    });
    expect(await replyOf(server, upgradeTo('websocket'))).toMatch(/^HTTP\/1.1 403 .*X-Attached: true,false\r\n/s);
  });
});

test("Node's HTTP/2 reads bytes that were put back, gives raw headers and trailers, and can leave out Date", async () => {
  const repeated = { 'x-a': ['1', '2'] };
  const raw = ['x-a', '1', 'x-a', '2'];
  const received = vi.fn();
  const server = createTcpServer((socket) =>
    sniff(socket, 10_000, (_, first) => {
      socket.unshift(first);
      performServerHandshake(socket).on('stream', (stream, _headers, _flags, rawHeaders) => {
        received(rawHeaders.slice(-raw.length));
        stream.respond(repeated, { waitForTrailers: true, sendDate: false });
        stream.on('wantTrailers', () => stream.sendTrailers(repeated)).end();
      });
    }),
  );
  const session = connectHttp2(`http://${HOST}:${await portOf(server)}`);
  onTestFinished(() => session.close());
  const stream = session.request(repeated).resume();
  const [response, trailers] = await Promise.all([once(stream, 'response'), once(stream, 'trailers')]);
  expect(received).toHaveBeenCalledWith(raw);
  expect([response[2], trailers[2]]).toEqual([[':status', '200', ...raw], raw]);
});

describe('an HTTP/2 session', () => {
  async function connectToHalfReplies() {
    const server = createHttp2Server().on('stream', (stream) => stream.on('error', () => {}).respond());
    const session = connectHttp2(`http://${HOST}:${await portOf(server)}`);
    onTestFinished(() => session.destroy());
    return session;
  }

  test('binds a function for each request, which keeps its context without the accessor', async () => {
    bindWithoutAccessors();
    const bind = vi.spyOn(AsyncResource.prototype, 'bind');
    onTestFinished(() => bind.mockRestore());
    await once((await connectToHalfReplies()).request(), 'response');
    expect(bind).toHaveBeenCalledOnce();

    const storage = new AsyncLocalStorage();
    const bound = storage.run('then', () => new AsyncResource('test').bind((word) => [storage.getStore(), word]));
    expect([bound('now'), Object.hasOwn(bound, 'asyncResource')]).toEqual([['then', 'now'], false]);
  });

  test('keeps its streams in a table that can be replaced, and still finds, counts and ends them', async () => {
    const session = await connectToHalfReplies();
    const tableOf = () => Object.getOwnPropertySymbols(session).find((key) => session[key]?.streams);
    const before = session[tableOf()].streams;
    letStreamsDieYoung(session);
    const table = session[tableOf()].streams;
    const [first, second] = [session.request(), session.request()];
    await Promise.all([once(first, 'response'), once(second, 'response')]);
    expect([before.size, table.size]).toEqual([0, 2]);
    await once(first.destroy(), 'close');
    expect(table.size).toBe(1);
    session.destroy();
    expect(second.destroyed).toBe(true);
  });
});

describe('undici', () => {
  test('keeps its public Client in the file that is imported', () => {
    expect(Client).toBe(PublicClient);
  });

  test('keeps a parser on each socket, whose habits can be changed', async () => {
    const reply = 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 caf\xe9\r\n\r\n';
    const port = await portOf(createTcpServer((socket) => socket.once('data', () => socket.end(reply, 'latin1'))));
    const socket = new DirectSocket();
    const client = new Client(`http://${HOST}`, {
      connect: (_, done) => socket.connect(port, HOST, () => done(null, socket)),
    });
    onTestFinished(() => client.destroy());
    const statuses = [];
    await new Promise((resolve, reject) =>
      client.dispatch(
        { method: 'GET', path: '/' },
        {
          onRequestStart: () => adjustParser(socket),
          onResponseStart: (_controller, status, _headers, statusText) => statuses.push([status, statusText]),
          onResponseEnd: resolve,
          onResponseError: (_, error) => reject(error),
        },
      ),
    );
    expect(statuses).toEqual([
      [UNASKED_CONTINUE, 'Continue'],
      [204, 'caf\xe9'],
    ]);
  });

  test('takes what a DirectSocket offers at once, so nothing goes through the stream', async () => {
    const port = await portOf(createServer((_, response) => response.end('hello')));
    const socket = new DirectSocket();
    const push = vi.spyOn(socket, 'push');
    const client = new Client(`http://${HOST}`, {
      connect: (_, done) => socket.connect(port, HOST, () => done(null, socket)),
    });
    onTestFinished(() => client.destroy());
    const { body } = await client.request({ method: 'GET', path: '/' });
    expect(await body.text()).toBe('hello');
    expect(push).not.toHaveBeenCalled();
  });
});

test("prom-client's registry shows any object that has `get`", async () => {
  const metrics = new Metrics();
  const values = [{ metricName: 'wait_bucket', labels: { le: 1 }, value: 2 }];
  metrics.registerMetric({ name: 'wait', get: () => ({ name: 'wait', help: 'Waits.', type: 'histogram', values }) });
  expect(await metrics.metrics()).toContain('# TYPE wait histogram\nwait_bucket{le="1"} 2\n');
});

test('V8 knows every flag that is set while Tidegate runs', () => {
  const files = [
    'services/queue-proxy/src/main.ts',
    'services/aggregator/src/command.ts',
    'services/queue-proxy/launch.js',
  ];
  const source = files.map((file) => readFileSync(PROJECT_ROOT + file, 'utf8')).join('');
  const flags = [...source.matchAll(/setFlagsFromString\('--(?:no-)?([\w-]+)/g)].map(([, flag]) => flag);
  const known = execFileSync(process.execPath, ['--v8-options'], { encoding: 'utf8' });
  expect(flags).not.toEqual([]);
  expect(flags.filter((flag) => !known.includes(`  --${flag} (`))).toEqual([]);
});

test("undici's inner files load without a bundler, as in the benchmarks", () => {
  const script = "console.log(typeof (await import('./packages/proxy/src/internals.ts')).Client)";
  const options = ['--import=tsx', '--conditions=source', '--input-type=module', '--eval', script];
  expect(execFileSync(process.execPath, options, { cwd: PROJECT_ROOT, encoding: 'utf8' })).toBe('function\n');
});
