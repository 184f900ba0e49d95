import { hostname } from 'node:os';
import { values } from '@tidegate/base';
import { connectBus, natsFlags, storageFlags } from '@tidegate/bus';
import { reportSecretFlag } from '@tidegate/bus/signature';
import { trafficKeys } from '@tidegate/core/policy';
import { type AdminRoute, adminFlag, defineService, flag } from '@tidegate/runtime';
import { startActivator } from './activator.ts';
import { isHost } from './pod.ts';

export * from './activator.ts';

export const command = defineService({
  name: 'activator',
  description: `Stands in for the pods of revisions that are at zero, or short of room. It has a port for each route in the registry, holds requests, wakes the revision, and gives each request to a pod with a free slot. With NATS down it serves from the last registry that it saw.

    SIGTERM starts a drain, in which held requests are still served. On --admin, /routes lists the ports that it listens on.`,
  examples: ['tidegate activator --nats nats:4222 --host :: --admin 0.0.0.0:9090'],
  flags: {
    host: flag.withDefault(
      'host',
      { ...values.text('HOST'), expected: 'an IP address or a host name, without a port', read: readHost },
      '127.0.0.1',
      "Where to open the routes' ports. :: is every address of both families.",
    ),
    id: flag.optional('id', values.text('NAME'), 'Its name in reports.', { whenUnset: 'the host name' }),
    admin: adminFlag,
    timeoutMs: { ...flag.fromPolicy(trafficKeys.drainTimeoutMs), help: 'How long a drain may take.' },
    quietPeriodMs: {
      ...flag.fromPolicy(trafficKeys.drainQuietPeriodMs),
      help: 'A drain goes on until no request has arrived for this long, since routing learns of it late.',
    },
    memoryBudget: {
      ...flag.fromPolicy(trafficKeys.memoryBudget),
      help: 'What connections and requests may hold. One revision gets two thirds of what the others leave free.',
    },
    ...natsFlags,
    ...storageFlags,
    reportSecret: reportSecretFlag,
  },
  async start({ flags, log, metrics }) {
    const { host, id = hostname(), memoryBudget, reportSecret } = flags;
    const bus = connectBus(flags, { name: `activator ${id}`, log });
    const activator = await startActivator({ bus, id, host, memoryBudget, reportSecret, log, metrics });
    const listRoutes: AdminRoute = (_, response) =>
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ connected: bus.connected, routes: activator.routes() }));
    return {
      whyNotReady: activator.whyNotReady,
      routes: { '/routes': listRoutes },
      stopSteps: [() => activator.drain(flags), () => activator.close(0), () => bus.close()],
    };
  },
});

function readHost(text: string): string | undefined {
  const host = text.replace(/^\[(.*)\]$/, '$1');
  return isHost(host) ? host : undefined;
}
