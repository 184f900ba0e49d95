import { Socket, type SocketConstructorOpts } from 'node:net';
import { Reads, readBuffer, SMALL_READ_BYTES } from '../read-buffer.ts';

const MOST_SPARE_BUFFERS = 8;

/** Buffers of one size that are used again, since making and collecting one costs more than filling it. */
class Spares {
  readonly #buffers: Buffer[] = [];

  constructor(readonly bytes: number) {}

  take(): Buffer {
    return this.#buffers.pop() ?? Buffer.allocUnsafeSlow(this.bytes);
  }

  putBack(buffer: Buffer): void {
    if (this.#buffers.length < MOST_SPARE_BUFFERS) this.#buffers.push(buffer);
  }
}

/** For reads that fill at least half of either size. The small ones are those of a proxy that is short of memory. */
const SPARES = [new Spares(SMALL_READ_BYTES), new Spares(readBuffer.length)];
const sparesFor = (bytes: number) => SPARES.find((spares) => bytes <= spares.bytes && 2 * bytes >= spares.bytes);

/**
 * A socket that hands what it reads straight to a `readable` listener, as undici's parser is. An ordinary one allocates
 * native memory for each read and passes it through the stream's buffer on a later tick. Whatever is not taken at once
 * goes that ordinary way, and so does everything after it until the buffer is empty, which keeps order and backpressure.
 * It saves about 4% of a small request's CPU time.
 */
export class DirectSocket extends Socket {
  #fresh: Buffer | undefined = undefined;
  #isWaiting = false;
  /** While a read in a spare buffer is being parsed: that buffer, and where in it the read ends. */
  #spare: Buffer | undefined = undefined;
  #spareEnd = 0;
  readonly reads: Reads;

  constructor() {
    const reads = new Reads(false);
    const onread = { buffer: reads.buffer, callback: (bytes: number) => this.#deliver(bytes) };
    super({ onread } as SocketConstructorOpts);
    this.reads = reads;
  }

  /** Once the last part of a read has been written, nothing refers to its buffer any more. */
  lend(chunk: Buffer, isMemoryTight: boolean): (() => void) | undefined {
    const spare = this.#spare;
    this.reads.isSmall = isMemoryTight;
    if (chunk.buffer !== spare?.buffer || chunk.byteOffset + chunk.length !== this.#spareEnd) return undefined;
    return () => sparesFor(spare.length)?.putBack(spare);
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
    const spare = sparesFor(bytes)?.take();
    const chunk = spare?.subarray(0, bytes) ?? Buffer.allocUnsafe(bytes);
    readBuffer.copy(chunk, 0, 0, bytes);
    if (this.readableLength === 0 && !this.readableFlowing) {
      this.#fresh = chunk;
      this.#spare = spare;
      this.#spareEnd = bytes;
      this.emit('readable');
      this.#spare = undefined;
      if (!this.#fresh) return true;
      this.#fresh = undefined;
    }
    this.#isWaiting = false;
    return this.push(chunk);
  }
}
