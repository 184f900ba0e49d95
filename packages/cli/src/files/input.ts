import { createReadStream } from 'node:fs';
import { InputError, messageOf } from '@tidegate/base';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

export const fileProblem = (error: unknown): string =>
  CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);

/** The bytes of a file, or of stdin for `-`. */
export async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  try {
    yield* path === '-' ? process.stdin : createReadStream(path);
  } catch (cause) {
    throw new InputError(`cannot read ${path}: ${fileProblem(cause)}`, { cause });
  }
}

const MOST_CSV_BYTES = 128 * 2 ** 20;

export async function wholeCsv(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MOST_CSV_BYTES) throw new InputError('a CSV file may be 128 MB at most; cut it, or give rates');
    parts.push(chunk);
  }
  return Buffer.concat(parts);
}
