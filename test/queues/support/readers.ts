import { quietLog } from '@tidegate/testing';
import { AllowedServers } from '../../../services/queue-watcher/src/allowed-servers.ts';

/** The watcher's own clients, in this process. Takes the test's context, so that concurrent tests can use it. */
export function allowing({ onTestFinished }, allow, timeoutMs = 30_000) {
  const servers = new AllowedServers([allow].flat(), { log: quietLog, timeoutMs, natsFiles: {} });
  onTestFinished(() => servers.close());
  return {
    reader: (uri) => servers.queueReader(uri),
    read: async (uri) => (await servers.queueReader(uri))(),
    query: async (server, query) => (await servers.queryReader(server, query))(),
  };
}
