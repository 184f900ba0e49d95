import { type IncomingHttpHeaders, type IncomingMessage, ServerResponse } from 'node:http';
import type { Dispatcher } from 'undici';
import { attachResponse } from '../internals.ts';
import type { LocalReply } from '../refusal.ts';
import type { Http1Connection } from './connection.ts';
import type { DirectSocket } from './direct-socket.ts';
import { Http1Exchange } from './exchange.ts';
import { ReplyHead, rawHead } from './head.ts';
import { Relay } from './relay.ts';

/** How long an app may stay silent, and keep its end open, after the client has closed its own. */
const HALF_CLOSED_MS = 2000;

/** A request to switch protocols, such as a WebSocket's. If the app agrees, it is in flight until the tunnel closes. */
export class UpgradeExchange extends Http1Exchange {
  #tunnel: DirectSocket | undefined;
  #wasResetByApp = false;
  #toClient: Relay | undefined;
  #toApp: Relay | undefined;

  constructor(connection: Http1Connection, request: IncomingMessage) {
    super(connection, request, new ServerResponse(request));
  }

  /** Node's server has let go of the socket, so no turn would ever come. */
  override get hasTurn(): boolean {
    return true;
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

  override get backlogBytes(): number {
    const [{ socket }, tunnel] = [this.connection, this.#tunnel];
    const atApp = tunnel ? tunnel.readableLength + tunnel.writableLength : super.backlogBytes;
    return socket.readableLength + atApp;
  }

  override get hasHiddenFailure(): boolean {
    return this.#wasResetByApp;
  }

  onRequestUpgrade(
    { rawHeaders }: Dispatcher.DispatchController,
    status: number,
    parsed: IncomingHttpHeaders,
    tunnel: DirectSocket,
  ): void {
    const { socket } = this.connection;
    // undici has let go of its socket, so this closes only the client that it belonged to.
    super.abandonUpstream();
    this.#tunnel = tunnel;
    this.status = status;
    this.endWait(performance.now());
    const { headers, upgrade } = new ReplyHead(rawHeaders as Buffer[], parsed, false);
    socket.write(rawHead(status, 'Switching Protocols', ['Connection', 'Upgrade', 'Upgrade', upgrade, ...headers]));
    tunnel.on('error', () => {
      // Once either side has closed its end, a reset is only an untidy goodbye.
      this.#wasResetByApp = socket.readable && !tunnel.readableEnded;
      socket.destroy();
    });
    tunnel.on('close', () => {
      socket.destroySoon();
      this.finish();
    });
    // The app of a pod that is stopping may just exit.
    tunnel.on('end', () => (this.connection.listener.draining ? this.#toClient?.goAway() : this.#toClient?.end()));
    socket.on('end', () => this.#toApp?.end());
    const isWebSocket = upgrade.toLowerCase() === 'websocket';
    const moved = () => {
      this.activeMs = performance.now();
      socket.reads.isSmall = tunnel.reads.isSmall = this.gate.memory.isTight;
    };
    this.#toClient = new Relay(tunnel, socket, isWebSocket ? 'to-client' : undefined, moved);
    this.#toApp = new Relay(socket, tunnel, isWebSocket ? 'to-app' : undefined, moved);
  }

  protected override get upgrade(): string | null {
    return this.request.headers.upgrade ?? null;
  }

  protected override abandonUpstream(): void {
    super.abandonUpstream();
    if (this.connection.socket.destroyed) this.#tunnel?.destroy();
  }

  protected override cutOff(reply: LocalReply): void {
    const close = () => {
      this.#tunnel?.destroy();
      super.cutOff(reply);
    };
    if (this.#tunnel && reply.code === 'shutting-down') {
      this.connection.endsByItself = true;
      this.#toClient?.goAway();
      this.#toApp?.goAway();
      setTimeout(close, HALF_CLOSED_MS).unref();
    } else {
      close();
    }
  }

  protected override get canBeSeenThrough(): boolean {
    return false;
  }
}
