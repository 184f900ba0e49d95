import { SECOND_MS, values } from '@tidegate/base';
import { historyFlags, natsSecurityFlags, natsUrls, storageFlags } from '@tidegate/bus';
import { gatewayAccessFlags } from '@tidegate/gateway';
import { type Address, address, type FlagValues, flag, formatAddress } from '@tidegate/runtime';

export const USUAL_APP_ADDRESS: Address = { host: '127.0.0.1', port: 8080 };
/** Where `status`, `explain` and `watch` look unless they are told otherwise. */
export const USUAL_API_ADDRESS: Address = { host: '127.0.0.1', port: 7070 };

const orFreePort = (usual: Address) => ({ whenUnset: `${formatAddress(usual)}, or a free port if that is busy` });

/** What `run` and `demo` share. */
export const systemFlags = {
  listen: flag.optional('listen', address, 'Where clients reach the app.', orFreePort(USUAL_APP_ADDRESS)),
  api: flag.optional('api', address, 'Serves the dashboard and the decision stream.', orFreePort(USUAL_API_ADDRESS)),
  json: flag.switch('json', 'Print each decision as a line of JSON. The addresses then go to the log.'),
  aggregators: flag.withDefault(
    'aggregators',
    values.integer(0, 16),
    '1',
    'How many aggregators to run. 0 relies on those that already use --nats.',
  ),
  startTimeoutMs: flag.withDefault(
    'start-timeout',
    values.duration({ minMs: SECOND_MS }),
    '60s',
    'A replica that is not ready within this is stopped and started again.',
  ),
  nats: flag.optional('nats', natsUrls, 'A NATS server with JetStream, or several with commas between.', {
    whenUnset: 'a private one on a free loopback port',
  }),
  ...storageFlags,
  ...historyFlags,
  ...natsSecurityFlags,
  ...gatewayAccessFlags,
};

export type SystemFlags = FlagValues<typeof systemFlags>;
