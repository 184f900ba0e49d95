import type { Duplex } from 'node:stream';

const CLOSE_OPCODE = 0x8;
/** A close frame with the code 1001. Towards a server it must be masked, and a mask of zeros changes nothing. */
const GOING_AWAY = {
  'to-client': Buffer.of(0x88, 0x02, 0x03, 0xe9),
  'to-app': Buffer.of(0x88, 0x82, 0, 0, 0, 0, 0x03, 0xe9),
};

/** Follows where a WebSocket's frames end, which is where one of ours may go. It reads nothing of what they hold. */
export class FrameBounds {
  hasSeenClose = false;
  readonly #head: number[] = [];
  #payloadBytesLeft = 0;

  get isBetweenFrames(): boolean {
    return this.#head.length === 0 && this.#payloadBytesLeft === 0;
  }

  /** Passes over `chunk` from `start` until it or a frame ends, and gives where that is. */
  advance(chunk: Buffer, start: number): number {
    let at = start;
    while (this.#payloadBytesLeft === 0 && at < chunk.length) {
      this.#head.push(chunk[at++] as number);
      if (this.#readHead()) break;
    }
    const passedBytes = Math.min(this.#payloadBytesLeft, chunk.length - at);
    this.#payloadBytesLeft -= passedBytes;
    return at + passedBytes;
  }

  /** Gives true once the head is whole. RFC 6455 has its layout in section 5.2. */
  #readHead(): boolean {
    const head = this.#head;
    const [first = 0, second] = head;
    if (second === undefined) return false;
    const length = second & 0x7f;
    const lengthBytes = length === 127 ? 8 : length === 126 ? 2 : 0;
    if (head.length < 2 + lengthBytes + (second & 0x80 ? 4 : 0)) return false;
    this.#payloadBytesLeft = lengthBytes
      ? head.slice(2, 2 + lengthBytes).reduce((sum, byte) => sum * 256 + byte)
      : length;
    this.hasSeenClose ||= (first & 0x0f) === CLOSE_OPCODE;
    head.length = 0;
    return true;
  }
}

/** One direction of a tunnel. Unlike a pipe, it can tell a WebSocket's reader that the proxy is going away. */
export class Relay {
  readonly #frames: FrameBounds | undefined;
  #isLeaving = false;
  readonly #from: Duplex;
  readonly #to: Duplex;
  readonly #goodbye: Buffer | undefined;

  /** @param direction Given for a WebSocket. */
  constructor(from: Duplex, to: Duplex, direction: keyof typeof GOING_AWAY | undefined, moved: () => void) {
    this.#from = from;
    this.#to = to;
    this.#goodbye = direction && GOING_AWAY[direction];
    this.#frames = direction && new FrameBounds();
    to.on('drain', () => from.resume());
    from.on('data', (chunk: Buffer) => {
      moved();
      this.#pass(chunk);
    });
    from.resume();
  }

  end(): void {
    this.#to.end();
    // What still comes is dropped, so that the other end is noticed.
    this.#from.resume();
  }

  /** Ends it after the frame that is under way. */
  goAway(): void {
    const frames = this.#frames;
    this.#isLeaving = true;
    if (frames?.isBetweenFrames === false && this.#from.readable) return;
    if (frames?.isBetweenFrames && !frames.hasSeenClose && this.#to.writable) this.#to.write(this.#goodbye);
    this.end();
  }

  #pass(chunk: Buffer): void {
    const frames = this.#frames;
    if (!this.#to.writable) return;
    let end = frames ? 0 : chunk.length;
    while (frames && end < chunk.length) {
      end = frames.advance(chunk, end);
      if (this.#isLeaving) break;
    }
    if (!this.#to.write(end < chunk.length ? chunk.subarray(0, end) : chunk)) this.#from.pause();
    if (this.#isLeaving) this.goAway();
  }
}
