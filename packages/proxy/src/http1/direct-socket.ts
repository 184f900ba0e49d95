import { Socket, type SocketConstructorOpts } from 'node:net';

/** Every socket reads into this, and what it read is copied out at once. */
const readBuffer = Buffer.allocUnsafe(64 * 1024);

/**
 * A socket that hands what it reads straight to a `readable` listener, as undici's parser is. An ordinary one allocates
 * native memory for each read and passes it through the stream's buffer on a later tick. Whatever is not taken at once
 * goes that ordinary way, and so does everything after it until the buffer is empty, which keeps order and backpressure.
 * It saves about 4% of a small request's CPU time.
 */
export class DirectSocket extends Socket {
  #fresh: Buffer | undefined = undefined;
  #isWaiting = false;

  constructor() {
    const onread = { buffer: readBuffer, callback: (bytes: number) => this.#deliver(bytes) };
    super({ onread } as SocketConstructorOpts);
  }

  override read(size?: number): Buffer | null {
    const fresh = this.#fresh;
    if (fresh) {
      this.#fresh = undefined;
      return fresh;
    }
    // undici asks several times for each request. The stream has already been told that more is wanted.
    if (this.#isWaiting && size === undefined && this.readableLength === 0) return null;
    const chunk = super.read(size);
    this.#isWaiting = chunk === null && size === undefined;
    return chunk;
  }

  // undici calls these around each request, so that an idle connection lets the process end. We close ours instead.
  override ref(): this {
    return this;
  }

  override unref(): this {
    return this;
  }

  #deliver(bytes: number): boolean {
    const chunk = Buffer.allocUnsafe(bytes);
    readBuffer.copy(chunk, 0, 0, bytes);
    if (this.readableLength === 0 && !this.readableFlowing) {
      this.#fresh = chunk;
      this.emit('readable');
      if (!this.#fresh) return true;
      this.#fresh = undefined;
    }
    this.#isWaiting = false;
    return this.push(chunk);
  }
}
