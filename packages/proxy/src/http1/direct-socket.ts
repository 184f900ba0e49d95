import { Socket, type SocketConstructorOpts } from 'node:net';
import { Reads, readBuffer } from '../read-buffer.ts';

/** Large reads are copied into buffers that are used again, since making and collecting one costs more than filling it. */
const LARGE_READ_BYTES = readBuffer.length / 2;
const MOST_SPARE_BUFFERS = 8;
const spareBuffers: Buffer[] = [];

/**
 * A socket that hands what it reads straight to a `readable` listener, as undici's parser is. An ordinary one allocates
 * native memory for each read and passes it through the stream's buffer on a later tick. Whatever is not taken at once
 * goes that ordinary way, and so does everything after it until the buffer is empty, which keeps order and backpressure.
 * It saves about 4% of a small request's CPU time.
 */
export class DirectSocket extends Socket {
  #fresh: Buffer | undefined = undefined;
  #isWaiting = false;
  /** While a large read is being parsed: its buffer, and where in that it ends. */
  #large: Buffer | undefined = undefined;
  #largeEnd = 0;
  readonly reads: Reads;

  constructor() {
    const reads = new Reads(false);
    const onread = { buffer: reads.buffer, callback: (bytes: number) => this.#deliver(bytes) };
    super({ onread } as SocketConstructorOpts);
    this.reads = reads;
  }

  /** Once the last part of a read has been written, nothing refers to its buffer any more. */
  lend(chunk: Buffer, isMemoryTight: boolean): (() => void) | undefined {
    const large = this.#large;
    this.reads.isSmall = isMemoryTight;
    if (chunk.buffer !== large?.buffer || chunk.byteOffset + chunk.length !== this.#largeEnd) return undefined;
    return () => void (spareBuffers.length < MOST_SPARE_BUFFERS && spareBuffers.push(large));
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
    const large =
      bytes < LARGE_READ_BYTES ? undefined : (spareBuffers.pop() ?? Buffer.allocUnsafeSlow(readBuffer.length));
    const chunk = large?.subarray(0, bytes) ?? Buffer.allocUnsafe(bytes);
    readBuffer.copy(chunk, 0, 0, bytes);
    if (this.readableLength === 0 && !this.readableFlowing) {
      this.#fresh = chunk;
      this.#large = large;
      this.#largeEnd = bytes;
      this.emit('readable');
      this.#large = undefined;
      if (!this.#fresh) return true;
      this.#fresh = undefined;
    }
    this.#isWaiting = false;
    return this.push(chunk);
  }
}
