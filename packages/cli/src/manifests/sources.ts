import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import { InputError, messageOf, values } from '@tidegate/base';
import { flag } from '@tidegate/runtime';

const MAX_MEBIBYTES = 16;

export interface Source {
  name: string;
  text: string;
}

async function readSource(name: string, stream: Readable): Promise<Source> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_MEBIBYTES * 2 ** 20) throw new Error(`it is larger than ${MAX_MEBIBYTES} MiB; split it`);
    chunks.push(chunk);
  }
  return { name, text: new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)) };
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /\.(ya?ml|json)$/.test(name));
  if (names.length === 0) throw new Error('the folder has no .yaml, .yml or .json file');
  return names.sort().map((name) => join(path, name));
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  ABORT_ERR: 'interrupted',
  EACCES: 'this user may not read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
};

const unreadable = (name: string) => (cause: NodeJS.ErrnoException) => {
  throw new InputError(`cannot read ${name}: ${CAUSES[cause.code ?? ''] ?? messageOf(cause)}`, { cause });
};

/** As kubectl's `-f`: a file, a folder's files, or `-` for standard input. */
export async function readSources(paths: readonly string[], signal: AbortSignal): Promise<Source[]> {
  const sources: Source[] = [];
  for (const path of new Set(paths)) {
    if (path === '-')
      sources.push(await readSource('stdin', addAbortSignal(signal, process.stdin)).catch(unreadable('stdin')));
    else {
      for (const file of await filesAt(path).catch(unreadable(path))) {
        sources.push(await readSource(file, createReadStream(file)).catch(unreadable(file)));
      }
    }
  }
  return sources;
}

export const filesFlag = flag.repeated(
  'filename',
  values.text('FILE'),
  'Manifests in YAML or JSON: a file, a folder, or - for stdin.',
  { short: 'f', aliases: ['file'] },
);
