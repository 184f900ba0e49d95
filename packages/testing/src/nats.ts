import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { locateNatsServer } from '@tidegate/nats-server';
import { createLog } from '@tidegate/runtime';
import { freePort } from './ports.ts';
import { startProcess } from './processes.ts';

export const quietLog = createLog('test', process.env.TIDEGATE_TEST_LOG ? 'debug' : 'silent', 'text');

export interface TestNats {
  url: string;
  port: number;
  /** The folder of its JetStream. */
  storage: string;
  readonly pid: number | undefined;
  /** Kills the server and keeps its storage. */
  kill(signal?: NodeJS.Signals): Promise<void>;
  /** Starts it again on the same port, killing it first if need be. */
  restart(options?: { emptyStorage?: boolean }): Promise<void>;
  close(): Promise<void>;
}

/** A real server with JetStream. `config` is added to its configuration file. */
export async function startNats({ config = '', host = '127.0.0.1' } = {}): Promise<TestNats> {
  const binary = await locateNatsServer({ log: quietLog });
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-nats-'));
  const [configFile, storage] = [join(folder, 'nats.conf'), join(folder, 'storage')];
  const port = await freePort();
  writeFileSync(configFile, `listen: "${host}:${port}"\njetstream { store_dir: "${storage}" }\n${config}\n`);

  const launch = async () => {
    const started = startProcess(binary, ['-c', configFile]);
    await started.waitFor(/Server is ready/);
    return started;
  };
  let server = await launch();
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => void (await server.stop(signal));

  return {
    url: `nats://${host}:${port}`,
    port,
    storage,
    get pid() {
      return server.child.pid;
    },
    kill,
    async restart({ emptyStorage = false } = {}) {
      await kill('SIGTERM');
      if (emptyStorage) rmSync(storage, { recursive: true, force: true });
      server = await launch();
    },
    async close() {
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
