/** Every socket reads into this, and is done with it before its callback returns. It takes 64 KiB and a head at once. */
export const readBuffer = Buffer.allocUnsafe(96 * 1024);

/** Enough for a usual head. What a socket does not read stays with the kernel, and slows its sender. */
export const SMALL_READ_BYTES = 8 * 1024;
const smallReadBuffer = readBuffer.subarray(0, SMALL_READ_BYTES);

/** For the `onread` option of a socket. A change of `isSmall` holds from the read after next. */
export class Reads {
  constructor(public isSmall: boolean) {}

  readonly buffer = (): Buffer => (this.isSmall ? smallReadBuffer : readBuffer);
}
