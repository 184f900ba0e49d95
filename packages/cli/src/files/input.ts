import { createReadStream } from 'node:fs';
import { addAbortSignal, pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '@tidegate/base';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  Z_BUF_ERROR: 'the gzip is cut short',
  Z_DATA_ERROR: 'the gzip is damaged',
};
const GZIP_START = Buffer.from([0x1f, 0x8b]);
/** As much as a file gives at a time. zlib's own quarter of that costs four times the trips to its thread. */
const GUNZIP_CHUNK_BYTES = 64 * 1024;

export const fileProblem = (error: unknown): string =>
  CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);

/** Looks at the first chunk, and gives all of them again. */
export async function peek(rest: AsyncGenerator<Buffer>): Promise<[Buffer | undefined, AsyncGenerator<Buffer>]> {
  const { value: first } = await rest.next();
  async function* all() {
    if (first) yield first;
    yield* rest;
  }
  return [first, all()];
}

/**
 * The bytes of a file, or of stdin for `-`, unpacked if they are gzip.
 * @param onRead Told the size of each part as it is stored.
 */
export async function* chunksOf(
  path: string,
  signal: AbortSignal,
  onRead?: (bytes: number) => void,
): AsyncGenerator<Buffer> {
  async function* stored() {
    for await (const chunk of addAbortSignal(signal, path === '-' ? process.stdin : createReadStream(path))) {
      onRead?.(chunk.length);
      yield chunk;
    }
  }
  try {
    const [first, chunks] = await peek(stored());
    const isGzip = first?.subarray(0, GZIP_START.length).equals(GZIP_START);
    // A failure anywhere in the pipeline comes out of its last stream.
    yield* isGzip ? pipeline(chunks, createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES }), () => {}) : chunks;
  } catch (cause) {
    if (signal.aborted) throw new Error('interrupted', { cause });
    throw new InputError(`cannot read ${path}: ${fileProblem(cause)}`, { cause });
  }
}
