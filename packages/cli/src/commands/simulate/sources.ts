import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { count, figure, InputError, nearest, quote } from '@tidegate/base';
import type { Log } from '@tidegate/runtime';
import { DEFAULT_APP, type ReadOptions, readTraffic, type Scenario, scenarios } from '@tidegate/simulator';
import { chunksOf } from '../../files/input.ts';
import { groupRotated, partsAt } from '../../files/parts.ts';
import { createProgress } from './progress.ts';

/** A built-in scenario, or one made from the user's traffic. */
export interface Source {
  scenario: Scenario;
  file?: { notes: string[]; unreadLines: number };
}

async function readFiles(paths: string[], options: ReadOptions, log: Log, signal: AbortSignal): Promise<Source> {
  const parts = (await Promise.all(paths.map(partsAt))).flat();
  const name = paths[0] === '-' ? 'stdin' : basename(paths[0] ?? '');
  const totalBytes = parts.reduce((sum, { bytes = Number.NaN }) => sum + bytes, 0);
  const { progress, show, clear } = createProgress(name, log);
  let readBytes = 0;
  const onRead = (bytes: number) => {
    readBytes += bytes;
    if (totalBytes > 0) progress('reading', readBytes / totalBytes);
    else show(`reading: ${figure(Math.round(readBytes / 1e6))} MB`);
  };
  const files = parts.map(({ path }) => ({ name: basename(path), chunks: chunksOf(path, signal, onRead) }));

  const { reading, description, notes, unreadLines, ...traffic } = await readTraffic(files, options)
    .catch((error) => {
      const isOfContent = error instanceof InputError && !error.message.startsWith('cannot read');
      throw isOfContent ? new InputError(`${name}: ${error.message}`, { cause: error }) : error;
    })
    .finally(clear);
  const inParts = parts.length > 1 ? ` in ${count(parts.length, 'file')}` : '';
  const basics = { annotations: {}, app: DEFAULT_APP, replicas: 1, lateAfterMs: 500 };
  const scenario = { name, description: `${description}${inParts}, read as ${reading}.`, ...traffic, ...basics };
  return { scenario, file: { notes, unreadLines } };
}

function builtIn(name: string): readonly Scenario[] | undefined {
  if (name === 'all') return scenarios;
  const found = scenarios.find((scenario) => scenario.name === name);
  if (found) return [found];
  if (!/^\w[\w-]*$/.test(name) || existsSync(name)) return undefined;
  const guess = nearest(
    name,
    scenarios.map((scenario) => scenario.name),
  );
  throw new InputError(`there is no scenario or file called ${quote(name)}; did you mean ${guess}?`);
}

export async function findSources(
  names: readonly string[],
  options: ReadOptions,
  log: Log,
  signal: AbortSignal,
): Promise<Source[]> {
  const sources: Source[] = [];
  for (const group of groupRotated(names)) {
    const known = builtIn(group[0] ?? '')?.map((scenario) => ({ scenario }));
    sources.push(...(known ?? [await readFiles(group, options, log, signal)]));
  }
  return sources;
}
