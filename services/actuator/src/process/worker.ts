import { startChild } from '@tidegate/processes';
import { stopCommand } from './command.ts';
import type { Launch } from './instance.ts';

/** A replica that takes no requests: no port and no sidecar. On SIGTERM it has `drain-timeout`, by default, to finish its job. */
export function workerLaunch({
  command,
  stopTimeoutMs,
}: {
  command: readonly string[];
  stopTimeoutMs?: number;
}): Launch {
  return async ({ name, policy, log, onLine, ready }) => {
    const worker = startChild({ command, env: { ...process.env, TIDEGATE_REPLICA: name }, onLine });
    ready({ host: '', ports: {} });
    return {
      pid: worker.pid,
      failed: worker.ended.then((end) => `the command ${end}`),
      stop: () => stopCommand(worker, stopTimeoutMs ?? policy.drainTimeoutMs, name, log),
    };
  };
}
