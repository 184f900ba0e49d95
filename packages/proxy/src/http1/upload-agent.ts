import { Agent } from 'node:http';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Dial } from '../dial.ts';
import { SURELY_OPEN_MS } from './pool.ts';

type Written = (error?: Error | null) => void;

/** Such a write never completes. Reading goes on, and ends in the reply or in an error of its own. */
const unlessHungUp =
  (done: Written): Written =>
  (error?: NodeJS.ErrnoException | null) => {
    if (error?.code !== 'EPIPE' && error?.code !== 'ECONNRESET') done(error);
  };

/** An app may refuse a body and close without reading it. Node would give up at the next write, with that reply unread. */
class UploadSocket extends Socket {
  override _write(chunk: Buffer, encoding: BufferEncoding, done: Written): void {
    super._write(chunk, encoding, unlessHungUp(done));
  }

  override _writev(chunks: { chunk: Buffer; encoding: BufferEncoding }[], done: Written): void {
    super._writev?.(chunks, unlessHungUp(done));
  }
}

/** The connections to one upstream. An upload cannot be sent again, so one is kept only while it is surely open. */
export class UploadAgent extends Agent {
  readonly #dial: Dial;

  constructor(dial: Dial) {
    super({ keepAlive: true, timeout: SURELY_OPEN_MS });
    this.#dial = dial;
  }

  override createConnection(_: unknown, done: (error: Error | null, socket: Duplex) => void): undefined {
    // Headers are bytes, and Node does not always say so when it writes them.
    const socket = new UploadSocket().setDefaultEncoding('latin1');
    this.#dial(socket, (error) => done(error, socket));
  }
}
