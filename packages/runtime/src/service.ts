import type { Address } from './address.ts';
import { type AdminOptions, startAdmin } from './admin.ts';
import { type Command, defineCommand, type Invocation } from './command.ts';
import type { Flag, Flags, FlagValues } from './flags.ts';
import { collectDefaultMetrics, Metrics } from './metrics.ts';
import { whenAborted } from './waiting.ts';

export interface RunningService extends Pick<AdminOptions, 'whyNotReady' | 'warning' | 'routes'> {
  /** Taken one after another when the process is asked to stop. The admin port answers until the last has ended. */
  stopSteps: (() => unknown)[];
}

export interface ServiceDefinition<Table extends Flags> extends Omit<Command<Table>, 'run' | 'isService'> {
  /** Opens the admin port, without `routes`, before `start`, so that a busy port is found before any work begins. */
  opensAdminFirst?: boolean;
  /** Leaves out the metrics of Node itself, which cost memory and time to collect. */
  omitsProcessMetrics?: boolean;
  start(context: Invocation<FlagValues<Table>> & { metrics: Metrics }): RunningService | Promise<RunningService>;
}

/** A long-running command: it starts, serves health and metrics on `--admin`, and stops in order on a signal. */
export function defineService<Table extends Flags & { admin: Flag<Address> }>(service: ServiceDefinition<Table>) {
  return defineCommand<Table>({
    ...service,
    isService: true,
    async run(invocation) {
      const { flags, log, signal } = invocation;
      const metrics = new Metrics();
      if (!service.omitsProcessMetrics) collectDefaultMetrics({ register: metrics });
      let running: RunningService = { whyNotReady: () => 'starting', stopSteps: [] };
      const whyNotReady = () => running.whyNotReady();
      const warning = () => running.warning?.();
      const { admin: address, adminFd: fd } = flags as { admin: Address; adminFd?: number };
      const openAdmin = () => startAdmin({ address, fd, metrics, log, whyNotReady, warning, routes: running.routes });

      let admin = service.opensAdminFirst ? await openAdmin() : undefined;
      running = await service.start({ ...invocation, metrics });
      admin ??= await openAdmin();

      await whenAborted(signal);
      for (const step of running.stopSteps) await step();
      await admin.close();
    },
  });
}
