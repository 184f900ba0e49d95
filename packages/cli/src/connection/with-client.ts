import { json } from 'node:stream/consumers';
import { InputError, type ValueType, values } from '@tidegate/base';
import { connectBus, natsSecurityFlags, natsUrls } from '@tidegate/bus';
import { createClient, GatewayError } from '@tidegate/client';
import { createTransport } from '@tidegate/client/transport';
import { type FlagValues, flag, type Log } from '@tidegate/runtime';
import { createDirectClient, type FullClient } from './direct-client.ts';

const DEFAULT_GATEWAY = 'http://127.0.0.1:7070';

const gatewayUrl: ValueType<string> = {
  placeholder: 'URL',
  expected: 'http://HOST:PORT or https://HOST:PORT',
  secret: true,
  read(text) {
    const url = text.includes('://') ? text : `http://${text}`;
    return /^https?:\/\/[^@]+$/.test(url) && URL.canParse(url) ? url : undefined;
  },
};

export const sourceFlags = {
  gateway: flag.optional('gateway', gatewayUrl, "Ask this gateway: the --api of 'gateway' or 'run'.", {
    aliases: ['api'],
    whenUnset: `${DEFAULT_GATEWAY}, unless --nats is given`,
  }),
  token: flag.optional('token', values.text('TEXT'), "The gateway's token. Prefer the environment variable."),
  nats: flag.optional('nats', natsUrls, 'Read straight from this NATS server, with no gateway.'),
  ...natsSecurityFlags,
};

/** For commands that change something. The gateway is read-only, so they ask it only where a run's NATS is. */
export const writerFlags = {
  ...sourceFlags,
  gateway: { ...sourceFlags.gateway, help: "Find a run's NATS through its --api." },
  nats: { ...sourceFlags.nats, help: 'The NATS server, or several of one cluster with commas between.' },
};

type SourceSettings = FlagValues<typeof sourceFlags>;

function withAdvice(error: unknown, { gateway, token }: SourceSettings): unknown {
  if (!(error instanceof GatewayError)) return error;
  if (error.code === 'invalid-argument') return new InputError(error.message);
  if (error.code === 'unauthenticated' && !token) return new Error(`${error.message}; give --token or TIDEGATE_TOKEN`);
  if (error.cause && !gateway) return new Error(`${error.message}; say where to look with --gateway or --nats`);
  return error;
}

const isGatewayTyped = ({ gateway }: SourceSettings, { TIDEGATE_GATEWAY = '' } = process.env) =>
  gateway !== undefined && gateway !== gatewayUrl.read(TIDEGATE_GATEWAY.trim());

const isNatsTyped = ({ nats }: SourceSettings, { TIDEGATE_NATS = '' } = process.env) =>
  String(nats) !== String(natsUrls.read(TIDEGATE_NATS.trim()));

/** Where both are named, the command line wins over the environment, and otherwise the gateway. */
const prefersNats = (flags: SourceSettings) =>
  flags.gateway === undefined || (isNatsTyped(flags) && !isGatewayTyped(flags));

function withoutCredentials(url: string): string {
  const { protocol, host } = new URL(url);
  return `${protocol}//${host}`;
}

/** The flag that would send another command to the same place, unless the environment or the default already does. */
export function sourceArguments(flags: SourceSettings): string[] {
  const { nats, gateway = '' } = flags;
  if (!nats || !prefersNats(flags)) return isGatewayTyped(flags) ? ['--gateway', gateway] : [];
  return isNatsTyped(flags) ? ['--nats', nats.map(withoutCredentials).join(',')] : [];
}

/** The NATS that the flags name, or else that of the run whose gateway they name. */
export async function findNats(flags: SourceSettings, signal: AbortSignal): Promise<string[]> {
  if (flags.nats && !isGatewayTyped(flags)) return flags.nats;
  const { gateway: url = DEFAULT_GATEWAY, token } = flags;
  try {
    const reply = createTransport({ url, token })('internal/run', {}, 'application/json', signal);
    return ((await json(reply)) as { nats: string[] }).nats;
  } catch (error) {
    if (!(error instanceof GatewayError && error.code === 'not-found')) throw withAdvice(error, flags);
    throw new InputError(`the gateway at ${url} is not that of a 'tidegate run' which takes changes; give --nats`);
  }
}

/** Runs `use` with a client of the gateway or of NATS, whichever the flags name. */
export async function withClient(
  { flags, log, signal }: { flags: SourceSettings; log: Log; signal: AbortSignal },
  use: (client: FullClient) => Promise<void>,
): Promise<void> {
  const { gateway, nats, token } = flags;
  const bus = nats && prefersNats(flags) ? connectBus({ ...flags, nats }, { name: 'tidegate-cli', log }) : undefined;
  try {
    await bus?.whenConnected();
    await use(bus ? createDirectClient(bus) : createClient({ url: gateway ?? DEFAULT_GATEWAY, token }));
  } catch (error) {
    throw signal.aborted ? new Error('interrupted') : withAdvice(error, flags);
  } finally {
    await bus?.close();
  }
}
