import { InputError } from '@tidegate/base';
import { findExecutable } from '@tidegate/processes';
import type { Log } from '@tidegate/runtime';
import { aptSource } from './apt.ts';
import { cachedBinary, cacheFolder } from './cache.ts';
import { releaseSource } from './release.ts';
import type { Source } from './source.ts';
import { whyUnusable } from './version.ts';

export interface LocateOptions {
  log: Log;
  signal?: AbortSignal;
  env?: NodeJS.ProcessEnv;
  /** Where Debian puts it, which is not on an ordinary user's PATH. */
  systemFolder?: string;
  /** Default: apt where it exists, then the NATS project's release. */
  sources?: Source[];
}

/**
 * The path of a usable nats-server: TIDEGATE_NATS_SERVER, else an installed one, else one in the user's cache,
 * which is fetched if need be. Several processes may call this at once.
 */
export async function locateNatsServer(options: LocateOptions): Promise<string> {
  const { log, signal, env = process.env, systemFolder = '/usr/sbin' } = options;
  if (env.TIDEGATE_NATS_SERVER) {
    const named = findExecutable(env.TIDEGATE_NATS_SERVER, env.PATH);
    const problem = named ? await whyUnusable(named) : `${env.TIDEGATE_NATS_SERVER} is not an executable file`;
    if (!named || problem) throw new InputError(`TIDEGATE_NATS_SERVER: ${problem}`);
    return named;
  }

  for (const installed of new Set([env.PATH, systemFolder].map((path) => findExecutable('nats-server', path)))) {
    if (!installed) continue;
    const problem = await whyUnusable(installed);
    if (!problem) return installed;
    log.warn(problem);
  }

  const sources = options.sources ?? [aptSource(env), releaseSource()].filter((source) => source !== undefined);
  return cachedBinary(cacheFolder(env), { sources, log, signal });
}
