import { Socket, type SocketConstructorOpts } from 'node:net';
import { takeHandle } from './internals.ts';
import type { Charged } from './memory.ts';
import { Reads, readBuffer } from './read-buffer.ts';

const END_OF_HEAD = Buffer.from('\r\n\r\n');
/** So that a body full of blank lines cannot make a piece of each. */
const LEAST_PIECE_BYTES = 256;

/** After a head where it can, because Node's timeout would run on for one that a hold has left half parsed. */
function endOfPiece(bytes: Buffer, start: number): number {
  const from = start + LEAST_PIECE_BYTES;
  const next = from < bytes.length ? bytes.indexOf(END_OF_HEAD, from) : -1;
  const found = next < 0 ? bytes.lastIndexOf(END_OF_HEAD, from) : next;
  return found < start ? bytes.length : found + END_OF_HEAD.length;
}

/**
 * An accepted connection that is read no further than it has to be. Left to itself, Node's server reads 64 KB at a time
 * and parses all of it: the start of a body that has to wait, or thousands of pipelined requests.
 */
export class ClientSocket extends Socket implements Charged {
  chargedBytes = 0;
  readonly reads: Reads;
  /** While set, closing waits for the client's own end. A reset, which unread bytes cause, could destroy the reply. */
  lingers = false;
  #mode: 'stream' | 'pieces' | 'dropping' = 'stream';
  #afterPiece: ((bytes: number) => void) | undefined = undefined;
  #unfed: Buffer | undefined = undefined;
  /** By Node's server, and by us. */
  #isPaused = false;
  #isHeld = false;

  /** @param accepted Paused, and of no further use. */
  constructor(accepted: Socket) {
    const reads = new Reads(true);
    const onread = { buffer: reads.buffer, callback: (bytes: number) => this.#received(readBuffer.subarray(0, bytes)) };
    super({ handle: takeHandle(accepted), onread, allowHalfOpen: true } as SocketConstructorOpts);
    this.reads = reads;
    // The server counts its connections by that one.
    this.once('close', () => accepted.destroy());
  }

  get unfedBytes(): number {
    return this.#unfed?.length ?? 0;
  }

  /** From now on `data` comes a head at a time, in memory that is only lent, and stops as soon as it is told to. */
  feedInPieces(first: Buffer, afterPiece: (bytes: number) => void): void {
    // A listener of ours makes Node's server parse what is emitted, instead of reading the connection itself.
    const ignore = () => {};
    this.on('data', ignore).off('data', ignore);
    this.#mode = 'pieces';
    this.#afterPiece = afterPiece;
    this.#unfed = first;
    this.#feedUnfed();
  }

  /** Makes it an ordinary stream again, which begins with `early`. */
  feedAsStream(early: Buffer): void {
    this.#mode = 'stream';
    if (early.length > 0) this.unshift(Buffer.from(early));
    this.read(0);
  }

  /** Nothing more is parsed, but the client's end is still noticed. */
  dropTheRest(): void {
    this.#mode = 'dropping';
    this.#unfed = undefined;
    super.resume();
  }

  hold(isHeld: boolean): void {
    if (isHeld === this.#isHeld || this.#mode !== 'pieces') return;
    this.#isHeld = isHeld;
    this.#stopOrGo();
  }

  override pause(): this {
    if (this.#mode === 'stream') return super.pause();
    this.#isPaused = true;
    return this.#stopOrGo();
  }

  override resume(): this {
    if (this.#mode === 'stream') return super.resume();
    if (!this.#isPaused) return this;
    this.#isPaused = false;
    return this.#stopOrGo();
  }

  override destroySoon(): void {
    if (this.lingers) this.end();
    else super.destroySoon();
  }

  get #mayFeed(): boolean {
    return this.#mode === 'pieces' && !this.#isPaused && !this.#isHeld && !this.destroyed;
  }

  #stopOrGo(): this {
    if (this.#mode !== 'pieces') return this;
    if (!this.#mayFeed) return super.pause();
    if (!this.#unfed) return super.resume();
    // Not at once, because the parser may be the caller.
    process.nextTick(() => this.#feedUnfed());
    return this;
  }

  #feedUnfed(): void {
    const unfed = this.#unfed;
    if (!unfed || !this.#mayFeed) return;
    this.#unfed = undefined;
    if (this.#received(unfed)) this.#stopOrGo();
  }

  /** Gives false to stop the reading. */
  #received(bytes: Buffer): boolean {
    let start = 0;
    while (start < bytes.length && this.#mayFeed && !this.#unfed) {
      const end = endOfPiece(bytes, start);
      this.emit('data', end - start === bytes.length ? bytes : bytes.subarray(start, end));
      this.#afterPiece?.(end - start);
      start = end;
    }
    if (start === bytes.length || this.#mode === 'dropping') return true;
    const rest = bytes.subarray(start);
    if (this.#mode === 'stream') return this.push(Buffer.from(rest));
    this.#unfed = Buffer.concat(this.#unfed ? [this.#unfed, rest] : [rest]);
    return false;
  }
}
