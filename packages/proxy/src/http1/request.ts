import { IncomingMessage } from 'node:http';

const { _dump: dump } = IncomingMessage.prototype as unknown as { _dump(this: IncomingMessage): void };

/** Node's request, with two of its habits changed. */
export class ProxiedRequest extends IncomingMessage {
  /** Node's constructor sets it, before a private field would exist. */
  declare offersUpgrade: boolean;

  set upgrade(offered: boolean) {
    this.offersUpgrade = offered;
  }

  /**
   * Node takes any request with an Upgrade header out of HTTP, body and all. But curl and Java offer h2c on ordinary
   * requests, and a tunnel of HTTP/2 would hide its requests from the count. Such offers are declined, as HTTP allows.
   */
  get upgrade(): boolean {
    if (!this.offersUpgrade) return false;
    if (this.method === 'CONNECT') return true;
    const { upgrade = '', 'content-length': length = '0', 'transfer-encoding': encoding } = this.headers;
    return !/\bh2c?\b/i.test(upgrade) && Number(length) === 0 && encoding === undefined;
  }

  /** After each reply Node reads the request to its end, over several ticks, even when there is nothing to read. */
  _dump(): void {
    if (!this.complete || this.readableLength > 0) dump.call(this);
  }
}
