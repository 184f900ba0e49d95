import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatDuration, messageOf, SECOND_MS } from '@tidegate/base';
import { type Child, leasePort, removeAtExit, startChild } from '@tidegate/processes';
import { backoffMs, type Log, pause, whenAborted } from '@tidegate/runtime';
import { locateNatsServer } from './locate.ts';

const START_TIMEOUT_MS = 30 * SECOND_MS;
const STOP_GRACE_MS = 5 * SECOND_MS;
const RESTART_BACKOFF = { firstMs: 100, mostMs: 5 * SECOND_MS };

export interface NatsServer {
  url: string;
  /** Stops the server and deletes its storage. */
  close(): Promise<void>;
}

/** Resolves once the server takes clients. */
async function launch(command: string[], log: Log): Promise<Child> {
  let lastLine = '';
  const ready = new AbortController();
  const server = startChild({
    command,
    onLine(line) {
      log.debug(`nats-server | ${line}`);
      lastLine = line;
      if (line.includes('Server is ready')) ready.abort();
    },
  });
  const late = pause(START_TIMEOUT_MS, ready.signal).then(() => `was not ready in ${formatDuration(START_TIMEOUT_MS)}`);
  const outcome = await Promise.race([server.ended, late]);
  if (ready.signal.aborted) return server;
  ready.abort();
  await server.stop(0);
  throw new Error(`nats-server ${outcome}${lastLine && `: ${lastLine}`}`);
}

/**
 * A private server with JetStream on a free loopback port. If it dies it comes back on the same port,
 * with the same storage. Neither it nor its storage outlives this process.
 * @param signal Gives up fetching the binary.
 */
export async function startNatsServer({ log, signal }: { log: Log; signal?: AbortSignal }): Promise<NatsServer> {
  const binary = await locateNatsServer({ log, signal });
  const storage = await mkdtemp(join(tmpdir(), 'tidegate-nats-'));
  removeAtExit(storage);
  const { port, release } = await leasePort();
  const command = [binary, '--addr', '127.0.0.1', '--port', String(port), '--jetstream', '--store_dir', storage];

  const stop = new AbortController();
  const stopped = whenAborted(stop.signal);

  async function relaunch(): Promise<Child | undefined> {
    for (let failures = 1; ; failures++) {
      await pause(backoffMs(failures, RESTART_BACKOFF), stop.signal);
      if (stop.signal.aborted) return undefined;
      try {
        return await launch(command, log);
      } catch (error) {
        log.error(`${messageOf(error)}; trying again`);
      }
    }
  }

  async function supervise(server: Child | undefined): Promise<void> {
    for (; server; server = await relaunch()) {
      const death = await Promise.race([server.ended, stopped]);
      if (death) log.warn(`nats-server ${death}; starting it again. Scale holds until it is back`);
      await server.stop(STOP_GRACE_MS);
    }
  }

  const supervising = supervise(await launch(command, log));
  return {
    url: `nats://127.0.0.1:${port}`,
    async close() {
      stop.abort();
      await supervising;
      release();
      await rm(storage, { recursive: true, force: true });
    },
  };
}
