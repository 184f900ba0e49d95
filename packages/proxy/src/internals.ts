// All that Tidegate relies on in Node, undici and prom-client beyond their documented interfaces. internals.test.ts has
// a test for each that fails when it changes. Those that can be held apart are in this file. The rest are:
//
// - client-socket.ts: a socket can be made from a handle, and a `data` listener stops Node's server from reading by itself.
// - http1/direct-socket.ts: undici reads a socket by calling `read()` on each `readable` event.
// - http1/exchange.ts: `shouldKeepAlive` says, and decides, whether a reply is the last on its connection.
// - http2/: the `response` and `trailers` events give raw headers, `respond` takes `sendDate`, and a session reads the
//   bytes that were put back into its socket.
// - http2/graceful-end.ts: a session calls its own `close` when the client sends GOAWAY (tested beside it).
// - http2/young-streams.ts: what a session binds for each request, and where it keeps its streams.
// - listener.ts: an HTTP server has `pauseOnConnect`, though it does not take that option.
// - metrics.ts: prom-client's registry takes any object that has `get`.
// - The sidecar's build.js leaves out two files of prom-client (tested in its bundle.test.ts).
// - bus/connection/dial.ts finds sockets through the experimental channel `net.client.socket` (tested in bus).
// - The sidecar's launch.js and main.ts, and the aggregator's command set V8's flags while they run.
import { IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import undiciSymbols from 'undici/lib/core/symbols.js';

// undici's main module also loads fetch, caches and mocks, which cost the sidecar 4 MB and a fifth more time to start.
export { default as Client } from 'undici/lib/dispatcher/client.js';

const { _dump: dump } = IncomingMessage.prototype as unknown as { _dump(this: IncomingMessage): void };

/** Node's request, with two of its habits changed. */
export class ProxiedRequest extends IncomingMessage {
  /** Node's constructor sets it, before a private field would exist. */
  declare offersUpgrade: boolean;

  set upgrade(offered: boolean) {
    this.offersUpgrade = offered;
  }

  /**
   * Node takes any request with an Upgrade header out of HTTP, body and all. But curl and Java offer h2c or TLS on
   * ordinary requests, and a tunnel of either would hide its requests from the count. Such offers are declined, as HTTP allows.
   */
  get upgrade(): boolean {
    if (!this.offersUpgrade) return false;
    if (this.method === 'CONNECT') return true;
    const { upgrade = '', 'content-length': length = '0', 'transfer-encoding': encoding } = this.headers;
    return !/\b(h2c?|tls)\b/i.test(upgrade) && Number(length) === 0 && encoding === undefined;
  }

  /** After each reply Node reads even an empty request to its end, which adds 3% or more to its CPU time. */
  _dump(): void {
    if (!this.complete || this.readableLength > 0) dump.call(this);
  }
}

/**
 * Stops a server from reading and closing connections by itself. Gives the function that serves HTTP/1.1 on one.
 * Accepting on another server would need no internals, but this one's header timeout would then never start.
 */
export function takeOverConnections(server: Server): (socket: Socket) => void {
  const [serveHttp1] = server.listeners('connection');
  server.removeAllListeners('connection');
  // `close` calls this, and it would destroy connections whose last reply is still being sent.
  server.closeIdleConnections = () => {};
  return (socket) => serveHttp1?.call(server, socket);
}

/** Lets a response be the last on a socket that Node's server has let go of. Gives false if another is still on it. */
export function attachResponse(response: ServerResponse, socket: Socket): boolean {
  response.shouldKeepAlive = false;
  try {
    response.assignSocket(socket);
  } catch {
    return false;
  }
  response.on('finish', () => socket.destroySoon());
  socket.on('drain', () => response.emit('drain'));
  return true;
}

/** Takes the connection out of a socket that has not been read, since a server cannot be told how to make its sockets. */
export function takeHandle(socket: Socket): unknown {
  const owner = socket as Socket & { _handle: unknown };
  const handle = owner._handle;
  owner._handle = null;
  return handle;
}

/** What a handler is told in place of a `100 Continue`. No reply has this status. */
export const UNASKED_CONTINUE = 199;

interface Parser {
  statusText: string;
  onStatus(text: Buffer): number;
  onHeadersComplete(status: number, isUpgrade: boolean, keepsAlive: boolean): number;
}

/**
 * Changes two habits of the parser that undici has put on a socket. It ends the connection for a `100 Continue` that it
 * did not ask for, which HTTP has a client accept. And it reads the text of a status as UTF-8, which loses its bytes.
 */
export function adjustParser(socket: Socket): void {
  const parser = (socket as unknown as Record<symbol, Parser>)[undiciSymbols.kParser] as Parser;
  const { onHeadersComplete } = parser;
  parser.onHeadersComplete = (status, isUpgrade, keepsAlive) =>
    onHeadersComplete.call(parser, status === 100 ? UNASKED_CONTINUE : status, isUpgrade, keepsAlive);
  parser.onStatus = (text) => {
    parser.statusText += text.toString('latin1');
    return 0;
  };
}
