import { values } from '@tidegate/base';
import { connectBus, natsFlags, storageFlags } from '@tidegate/bus';
import { address, adminFlag, defineService, flag } from '@tidegate/runtime';
import { gatewayAccessFlags } from './credentials.ts';
import { DEFAULT_MAX_LAG, DEFAULT_MAX_QUESTIONS, DEFAULT_MAX_SUBSCRIBERS, startGateway } from './gateway.ts';

export const gatewayCommand = defineService({
  name: 'gateway',
  description: `Serves decisions and history to anyone who wants them: over gRPC (with health and reflection), as JSON, as
    server-sent events at /v1/decisions, and on a dashboard. It only reads, and keeps no state of its own, so run as many
    as you like; a subscriber can resume on any of them.`,
  examples: [
    'tidegate gateway --nats nats://127.0.0.1:4222',
    'tidegate gateway --nats nats://nats:4222 --api 0.0.0.0:7070 --grpc 0.0.0.0:7071 --token-file /etc/tidegate/token',
  ],
  flags: {
    api: flag.withDefault('api', address, '127.0.0.1:7070', 'Serves the dashboard, JSON and server-sent events.'),
    grpc: flag.withDefault('grpc', address, '127.0.0.1:7071', 'Serves gRPC.'),
    admin: adminFlag,
    ...gatewayAccessFlags,
    maxSubscribers: flag.withDefault(
      'max-subscribers',
      values.integer(1),
      String(DEFAULT_MAX_SUBSCRIBERS),
      'The most watches to serve at once.',
    ),
    maxLag: flag.withDefault(
      'max-lag',
      values.integer(1),
      String(DEFAULT_MAX_LAG),
      'Cut off a subscriber that has more than this many decisions waiting for it. It can resume with no gap.',
    ),
    maxQuestions: flag.withDefault(
      'max-questions',
      values.integer(1),
      String(DEFAULT_MAX_QUESTIONS),
      'The most questions about the past (history, past decisions and savings) to answer at once.',
    ),
    ...natsFlags,
    ...storageFlags,
  },
  async start({ flags, log, metrics }) {
    const bus = connectBus(flags, { name: 'gateway', log });
    const gateway = await startGateway({ ...flags, bus, log, metrics });
    log.info({ url: gateway.url }, 'serving the dashboard');
    return { whyNotReady: gateway.whyNotReady, stopSteps: [() => gateway.close(), () => bus.close()] };
  },
});
