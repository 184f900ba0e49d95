import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@tidegate/base';
import { fileProblem } from './input.ts';

/** What logrotate and the kubelet add to a log's name: `.1`, `.2.gz`, `-20260309` or `.20260309-100000.gz`. */
const ROTATION = /(?<=[._]log)([.-]\d[\d-]*)?(\.gz)?$/;

/** Puts each log together with its rotated parts. Any other path stands alone. */
export function groupRotated(paths: readonly string[]): string[][] {
  const groups = new Map<string | number, string[]>();
  for (const [at, path] of paths.entries()) {
    const key = ROTATION.test(path) ? path.replace(ROTATION, '') : at;
    groups.set(key, [...(groups.get(key) ?? []), path]);
  }
  return [...groups.values()].map((group) => [...new Set(group)]);
}

export interface Part {
  path: string;
  /** Unknown for stdin or a pipe. */
  bytes: number | undefined;
}

/** The file at a path, or all the files under a folder, as a load balancer leaves them. */
export async function partsAt(path: string): Promise<Part[]> {
  if (path === '-') return [{ path, bytes: undefined }];
  const unreadable = (cause: unknown) => {
    throw new InputError(`cannot read ${path}: ${fileProblem(cause)}`, { cause });
  };
  const found = await stat(path).catch(unreadable);
  if (!found.isDirectory()) return [{ path, bytes: found.isFile() ? found.size : undefined }];
  const parts: Part[] = [];
  for (const name of (await readdir(path).catch(unreadable)).sort()) {
    if (!name.startsWith('.')) parts.push(...(await partsAt(join(path, name))));
  }
  return parts;
}
