import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setDefaultHighWaterMark } from 'node:stream';
import { type Address, type Log, listen, pause } from '@tidegate/runtime';
import type { ClientConnection, ListenerState } from './client-connection.ts';
import { ClientSocket } from './client-socket.ts';
import { TCP_KEEP_ALIVE_MS } from './dial.ts';
import { MAX_HEADER_BYTES } from './headers.ts';
import { Http1Connection } from './http1/connection.ts';
import { Http1Exchange } from './http1/exchange.ts';
import { whyUnreadable } from './http1/unreadable.ts';
import { UpgradeExchange } from './http1/upgrade.ts';
import { Http2Connection } from './http2/connection.ts';
import { ProxiedRequest, takeOverConnections } from './internals.ts';
import { sniff } from './sniff.ts';

/** What a connection takes before it has said what it speaks. */
const SOCKET_BYTES = 3 * 1024;
/**
 * What a stream buffers before it pushes back. From Node 22 on the default is four times this, and a flood of HTTP/2
 * streams would outgrow the budget after it had been let in. Those streams take no option of their own.
 */
const STREAM_BUFFER_BYTES = 16 * 1024;
const DEADLINE_CHECK_MS = 250;
/** How long a closing listener lets slow clients take the end of their replies. */
const FLUSH_MS = 5000;

export interface ListenerOptions extends Pick<ListenerState, 'gate' | 'route'> {
  address: Address;
  /** Names the listener in an error. */
  purpose: string;
  maxConnections: number;
  log: Log;
}

export interface Listener {
  address: Address;
  /** While set, replies ask their clients to reconnect. */
  setDraining(draining: boolean): void;
  /** Frees the port. Connections that are open are still served. */
  stopAccepting(): void;
  /** Resolves when no connection has a request in flight. */
  whenIdle(): Promise<void>;
  /** Closes every connection, once what was written to it has been sent. */
  close(): Promise<void>;
}

/** Serves HTTP/1.1 and h2c on one port. */
export async function startListener(options: ListenerOptions): Promise<Listener> {
  const { gate, route, log } = options;
  setDefaultHighWaterMark(false, STREAM_BUFFER_BYTES);
  const state: ListenerState = { gate, route, draining: false };
  const connections = new Map<Socket, ClientConnection | undefined>();

  const server = createServer({
    IncomingMessage: ProxiedRequest,
    maxHeaderSize: MAX_HEADER_BYTES,
    headersTimeout: gate.settings.clientTimeoutMs,
    connectionsCheckingInterval: DEADLINE_CHECK_MS,
    // A long upload is no fault, and Node's idle timeout would set a timer for each request.
    requestTimeout: 0,
    keepAliveTimeout: 0,
    keepAlive: true,
    keepAliveInitialDelay: TCP_KEEP_ALIVE_MS,
  });
  // For ClientSocket, which makes the first read.
  Object.assign(server, { pauseOnConnect: true });
  server.maxConnections = options.maxConnections;
  // Node would drop headers past the 2,000th without a word. Their size is limited anyway.
  server.maxHeadersCount = 0;

  const connectionOf = (request: IncomingMessage) => connections.get(request.socket) as Http1Connection;
  const onRequest = (request: IncomingMessage, response: ServerResponse) => {
    const connection = connectionOf(request);
    connection.accept(new Http1Exchange(connection, request, response), request);
  };
  const onUpgrade = (request: IncomingMessage, socket: Socket, early: Buffer) => {
    const connection = connectionOf(request);
    // An upgrade cannot be pipelined: Node has already taken the socket from the replies before it.
    if (!connection.isIdle) return void socket.destroy();
    connection.socket.feedAsStream(early);
    connection.accept(new UpgradeExchange(connection, request), request);
  };
  server.on('request', onRequest).on('checkContinue', onRequest).on('upgrade', onUpgrade).on('connect', onUpgrade);
  server.on('clientError', (error, socket) => {
    const reply = whyUnreadable(error, gate.settings);
    if (reply) (connections.get(socket as Socket) as Http1Connection).refuse(reply);
    else socket.destroy();
  });

  const serveHttp1 = takeOverConnections(server);
  server.on('connection', (accepted: Socket) => {
    // There is not even room for a refusal.
    if (gate.memory.isOverdrawn) {
      gate.countUnread();
      accepted.destroy();
      return;
    }
    const socket = new ClientSocket(accepted);
    connections.set(socket, undefined);
    gate.memory.charge(socket, SOCKET_BYTES);
    socket
      .on('error', () => {})
      .on('close', () => {
        connections.delete(socket);
        gate.memory.charge(socket, 0);
      });
    sniff(socket, gate.settings.clientTimeoutMs, (protocol, first) => {
      if (protocol === 'http2') return void connections.set(socket, new Http2Connection(socket, state, first));
      const connection = new Http1Connection(socket, state);
      connections.set(socket, connection);
      serveHttp1(socket);
      connection.read(first);
    });
  });

  const address = await listen(server, options.address, options.purpose);
  server.on('error', (error) => log.warn({ route, error: error.message }, 'could not accept a connection'));
  const checker = setInterval(() => {
    const nowMs = performance.now();
    server.headersTimeout = gate.settings.clientTimeoutMs;
    for (const connection of connections.values()) connection?.checkDeadlines(nowMs);
  }, DEADLINE_CHECK_MS).unref();

  const closed = new Promise((resolve) => server.once('close', resolve));
  const stopAccepting = () => void (server.listening && server.close());
  return {
    address,
    stopAccepting,
    setDraining(draining) {
      state.draining = draining;
    },
    async whenIdle() {
      while ([...connections.values()].some((connection) => connection?.isIdle === false))
        await pause(DEADLINE_CHECK_MS);
    },
    async close() {
      stopAccepting();
      clearInterval(checker);
      for (const [socket, connection] of connections) connection ? connection.end() : socket.destroy();
      const deadline = setTimeout(() => {
        for (const socket of connections.keys()) socket.destroy();
      }, FLUSH_MS);
      await closed;
      clearTimeout(deadline);
    },
  };
}
