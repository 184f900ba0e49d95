import { type IncomingHttpHeaders, type IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Dispatcher } from 'undici';
import { attachResponse } from '../internals.ts';
import type { Http1Connection } from './connection.ts';
import { Http1Exchange } from './exchange.ts';
import { interimReply, ReplyHead } from './head.ts';

/** How long an app may stay silent, and keep its end open, after the client has closed its own. */
const HALF_CLOSED_MS = 2000;

/** A request to switch protocols, such as a WebSocket's. If the app agrees, it is in flight until the tunnel closes. */
export class UpgradeExchange extends Http1Exchange {
  #tunnel: Duplex | undefined;
  #wasResetByApp = false;

  constructor(connection: Http1Connection, request: IncomingMessage) {
    super(connection, request, new ServerResponse(request));
  }

  override begin(): void {
    const { socket } = this.connection;
    if (!attachResponse(this.response, socket)) {
      // It was pipelined behind a reply that is still being written.
      socket.destroy();
      return;
    }
    socket.on('end', () =>
      this.#tunnel ? socket.setTimeout(HALF_CLOSED_MS, () => socket.destroy()) : socket.destroy(),
    );
    super.begin();
  }

  override get isTunnel(): boolean {
    return this.#tunnel !== undefined;
  }

  override get hasHiddenFailure(): boolean {
    return this.#wasResetByApp;
  }

  onRequestUpgrade(
    { rawHeaders }: Dispatcher.DispatchController,
    status: number,
    parsed: IncomingHttpHeaders,
    tunnel: Duplex,
  ): void {
    const { socket } = this.connection;
    // undici has let go of its socket, so this closes only the client that it belonged to.
    super.abandonUpstream();
    this.#tunnel = tunnel;
    this.status = status;
    const { headers, upgrade } = new ReplyHead(rawHeaders as Buffer[], parsed, false);
    socket.write(
      interimReply(status, 'Switching Protocols', ['Connection', 'Upgrade', 'Upgrade', upgrade, ...headers]),
    );
    tunnel.on('error', () => {
      // Once either side has closed its end, a reset is only an untidy goodbye.
      this.#wasResetByApp = socket.readable && !tunnel.readableEnded;
      socket.destroy();
    });
    tunnel.on('close', () => {
      socket.destroySoon();
      this.finish();
    });
    socket.pipe(tunnel).pipe(socket);
  }

  protected override get upgrade(): string | null {
    return this.request.headers.upgrade ?? null;
  }

  protected override abandonUpstream(): void {
    super.abandonUpstream();
    this.#tunnel?.destroy();
  }
}
