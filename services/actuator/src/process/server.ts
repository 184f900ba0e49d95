import { formatDuration, SECOND_MS } from '@tidegate/base';
import { leasePort, startChild } from '@tidegate/processes';
import { type Address, pause } from '@tidegate/runtime';
import { stopCommand } from './command.ts';
import { type Launch, ROUTE } from './instance.ts';
import { whenListening, whenUnready, whyNotServing } from './readiness.ts';
import { type SidecarSettings, startSidecar } from './sidecar.ts';

const SLOW_START_MS = 5 * SECOND_MS;
/** For a process that has no requests left to finish. */
const EXIT_GRACE_MS = 10 * SECOND_MS;
const NEEDS_LONGER = 'If it needs longer, raise --start-timeout';

export interface ServerSettings extends SidecarSettings {
  command: readonly string[];
  /** A replica that is not ready within this is stopped and started again. */
  startTimeoutMs: number;
  /** From SIGTERM to SIGKILL. */
  stopTimeoutMs?: number;
  /** Without it, a command is ready once it listens. */
  readinessPath?: string;
}

/** A replica that serves requests: the user's command on a port of its own, behind a sidecar of its own. */
export function serverLaunch(settings: ServerSettings): Launch {
  const { command, startTimeoutMs, stopTimeoutMs = EXIT_GRACE_MS, readinessPath } = settings;
  // Where the last replica listened. It lets the sidecar start beside the app instead of after it.
  let expectedHost = '127.0.0.1';

  return async ({ name, policy, log, onLine, ready, troubled }) => {
    const { port, release } = await leasePort();
    const startedMs = performance.now();
    const app = startChild({ command, env: { ...process.env, PORT: String(port), TIDEGATE_REPLICA: name }, onLine });
    const assumed = { host: expectedHost, port };
    let sidecar = startSidecar(settings, { name, policy, upstream: assumed, log });
    const stopping = new AbortController();
    const { signal } = stopping;

    const notListening = (afterMs: number) =>
      `the command is not listening on $PORT (${port}) after ${formatDuration(afterMs)}`;
    const neverListened = `${notListening(startTimeoutMs)}; it must listen there, on loopback or on all addresses. ${NEEDS_LONGER}`;

    /** @param afterMs Counted from the start of the command. */
    async function whyNotReadyAfter(upstream: Address, afterMs: number): Promise<string | undefined> {
      const leftMs = startedMs + afterMs - performance.now();
      const refusal = readinessPath && (await whyNotServing(upstream, readinessPath, leftMs, signal));
      return refusal && `the command is not ready after ${formatDuration(afterMs)}: ${refusal}`;
    }

    /** One that listens and says that it is not ready is waited for without end: a restart would not bring its database back. */
    async function recovers(upstream: Address): Promise<boolean> {
      while (await whenListening(port, startTimeoutMs, signal)) {
        if (!readinessPath || !(await whyNotServing(upstream, readinessPath, 0, signal))) return true;
        await pause(SECOND_MS, signal);
      }
      return false;
    }

    /** A wrapper such as `node --watch` or a shell may live on while the server inside it restarts, or is dead. */
    async function follow(upstream: Address): Promise<string> {
      const slowStart = await whyNotReadyAfter(upstream, Math.min(SLOW_START_MS, startTimeoutMs));
      if (slowStart) troubled(slowStart);
      const failure = slowStart && (await whyNotReadyAfter(upstream, startTimeoutMs));
      if (failure) return `${failure}. ${NEEDS_LONGER}`;

      const { host, port: sidecarPort } = await sidecar.listening;
      do {
        ready({ host, ports: { [ROUTE]: sidecarPort } });
        troubled(await whenUnready(upstream, readinessPath, signal));
      } while (await recovers(upstream));
      return neverListened;
    }

    async function serve(): Promise<string> {
      const slow = setTimeout(() => troubled(notListening(SLOW_START_MS)), SLOW_START_MS);
      const upstream = await whenListening(port, startTimeoutMs, signal);
      clearTimeout(slow);
      if (!upstream) return neverListened;

      if (upstream.host !== assumed.host) {
        expectedHost = upstream.host;
        await sidecar.stop(0);
        if (!signal.aborted) sidecar = startSidecar(settings, { name, policy, upstream, log });
      }
      return Promise.race([follow(upstream), sidecar.ended.then((end) => `its sidecar ${end}`)]);
    }

    return {
      pid: app.pid,
      failed: Promise.race([app.ended.then((end) => `the command ${end}`), serve()]),
      async stop() {
        stopping.abort();
        // The sidecar exits when the last request is answered. Only then does the app hear of it.
        await sidecar.stop(policy.drainTimeoutMs + EXIT_GRACE_MS);
        await stopCommand(app, stopTimeoutMs, name, log);
        release();
      },
    };
  };
}
