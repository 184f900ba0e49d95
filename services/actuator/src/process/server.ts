import { formatDuration, SECOND_MS } from '@tidegate/base';
import { leasePort, startChild } from '@tidegate/processes';
import type { Address } from '@tidegate/runtime';
import { type Launch, ROUTE } from './instance.ts';
import { whenClosed, whenListening } from './listening.ts';
import { type SidecarSettings, startSidecar } from './sidecar.ts';

const SLOW_START_MS = 5 * SECOND_MS;
/** For a process that has no requests left to finish. */
const EXIT_GRACE_MS = 10 * SECOND_MS;

export interface ServerSettings extends SidecarSettings {
  command: readonly string[];
  /** A replica that does not listen within this is stopped and started again. */
  startTimeoutMs: number;
}

/** A replica that serves requests: the user's command on a port of its own, behind a sidecar of its own. */
export function serverLaunch(settings: ServerSettings): Launch {
  const { command, policy, startTimeoutMs } = settings;
  // Where the last replica listened. It lets the sidecar start beside the app instead of after it.
  let expectedHost = '127.0.0.1';

  return async ({ name, log, onLine, ready, troubled }) => {
    const { port, release } = await leasePort();
    const app = startChild({ command, env: { ...process.env, PORT: String(port), TIDEGATE_REPLICA: name }, onLine });
    const assumed = { host: expectedHost, port };
    let sidecar = startSidecar(settings, { name, upstream: assumed, log });
    const stopping = new AbortController();

    const notListening = (afterMs: number) =>
      `the command is not listening on $PORT (${port}) after ${formatDuration(afterMs)}`;
    const neverListened = `${notListening(startTimeoutMs)}; it must listen there, on loopback or on all addresses`;

    /** A wrapper such as `node --watch` or a shell may live on while the server inside it restarts, or is dead. */
    async function followPort(upstream: Address): Promise<string> {
      const { host, port: sidecarPort } = await sidecar.listening;
      do {
        ready({ host, ports: { [ROUTE]: sidecarPort } });
        await whenClosed(upstream, stopping.signal);
        troubled(`the command has stopped listening on $PORT (${port})`);
      } while (await whenListening(port, startTimeoutMs, stopping.signal));
      return neverListened;
    }

    async function serve(): Promise<string> {
      const slow = setTimeout(() => troubled(notListening(SLOW_START_MS)), SLOW_START_MS);
      const upstream = await whenListening(port, startTimeoutMs, stopping.signal);
      clearTimeout(slow);
      if (!upstream) return neverListened;

      if (upstream.host !== assumed.host) {
        expectedHost = upstream.host;
        await sidecar.stop(0);
        if (!stopping.signal.aborted) sidecar = startSidecar(settings, { name, upstream, log });
      }
      return Promise.race([followPort(upstream), sidecar.ended.then((end) => `its sidecar ${end}`)]);
    }

    return {
      failed: Promise.race([app.ended.then((end) => `the command ${end}`), serve()]),
      async stop() {
        stopping.abort();
        // The sidecar exits when the last request is answered. Only then does the app hear of it.
        await sidecar.stop(policy.drainTimeoutMs + EXIT_GRACE_MS);
        await app.stop(EXIT_GRACE_MS);
        release();
      },
    };
  };
}
