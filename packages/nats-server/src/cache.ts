import { lstatSync, mkdirSync } from 'node:fs';
import { mkdtemp, rename, rm, stat, utimes } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { messageOf, SECOND_MS } from '@tidegate/base';
import { isExecutable } from '@tidegate/processes';
import { type Log, pause } from '@tidegate/runtime';
import type { Source } from './source.ts';
import { OLDEST_VERSION, whyUnusable } from './version.ts';

const LOCK_STALE_AFTER_MS = 10 * SECOND_MS;

/** We run what we find there, so nobody else may be able to write to it. */
function isOursAlone(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const found = lstatSync(folder);
    return found.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o022) === 0;
  } catch {
    return false;
  }
}

/** The user's cache, or a private temporary folder for a user with no home, such as `nobody`. */
export function cacheFolder(env: NodeJS.ProcessEnv): string {
  const usual = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
  const base =
    env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME) ? env.XDG_CACHE_HOME : join(env.HOME || homedir(), usual);
  const candidates = [join(base, 'tidegate'), join(env.TMPDIR || tmpdir(), `tidegate-cache-${process.getuid?.()}`)];
  const folder = candidates.find(isOursAlone);
  if (folder) return folder;
  throw new Error(
    `nats-server is missing, and ${candidates[0]} cannot hold one; install it, or set TIDEGATE_NATS_SERVER`,
  );
}

/**
 * Lets one process at a time download. It only saves work: the binary arrives by a rename,
 * so two that both take over a dead holder's lock do each other no harm.
 */
async function withLock(lock: string, signal: AbortSignal | undefined, work: () => Promise<void>): Promise<void> {
  for (;;) {
    signal?.throwIfAborted();
    try {
      mkdirSync(lock);
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
    const held = await stat(lock).catch(() => undefined);
    if (held && Math.abs(Date.now() - held.mtimeMs) > LOCK_STALE_AFTER_MS)
      await rm(lock, { recursive: true, force: true });
    else await pause(100, signal);
  }
  const heartbeat = setInterval(() => utimes(lock, new Date(), new Date()).catch(() => {}), SECOND_MS);
  try {
    await work();
  } finally {
    clearInterval(heartbeat);
    await rm(lock, { recursive: true, force: true });
  }
}

async function fetchFrom(source: Source, destination: string, signal?: AbortSignal): Promise<void> {
  const folder = await mkdtemp(join(dirname(destination), 'download-'));
  try {
    const binary = await source.fetch(folder, signal);
    const problem = await whyUnusable(binary);
    if (problem) throw new Error(problem.replace(binary, 'its binary'));
    await rename(binary, destination);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Gives the cached binary, taking it first from the earliest source that has a usable one. */
export async function cachedBinary(
  folder: string,
  { sources, log, signal }: { sources: Source[]; log: Log; signal?: AbortSignal },
): Promise<string> {
  const binary = join(folder, 'nats-server');
  const isCached = async () => isExecutable(binary) && !(await whyUnusable(binary));
  if (await isCached()) return binary;

  await withLock(`${binary}.lock`, signal, async () => {
    if (await isCached()) return;
    const failures: string[] = [];
    for (const source of sources) {
      log.info(`fetching nats-server from ${source.name} into ${folder} (only this once)`);
      try {
        return await fetchFrom(source, binary, signal);
      } catch (error) {
        signal?.throwIfAborted();
        failures.push(messageOf(error));
      }
    }
    throw new Error(
      `install nats-server ${OLDEST_VERSION} or later (apt install nats-server, brew install nats-server) or set ` +
        `TIDEGATE_NATS_SERVER to one; it is not on PATH and could not be fetched (${failures.join('; ')})`,
    );
  });
  return binary;
}
