import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { accessSync, constants, readFileSync } from 'node:fs';
import { isIP, type Socket } from 'node:net';
import { InputError, messageOf } from '@tidegate/base';
import { type ConnectionOptions, connect, credsAuthenticator, ErrorCode, type NatsConnection, NatsError } from 'nats';
import type { NatsSettings } from './settings.ts';

const DEFAULT_PORT = '4222';
const CONNECT_TIMEOUT_MS = 4000;
/** A server refuses a client's certificate after the handshake, and its reset can overtake the alert that says so. */
const REFUSED_CERTIFICATE = /ECONNRESET|EPIPE|alert (bad )?certificate|alert unknown ca/;

/** Catches at start-up what would otherwise fail on every attempt to connect. */
export function checkSettings({ natsCreds, natsCa, natsCert, natsKey, natsUser, natsPassword }: NatsSettings): void {
  if (!natsCert !== !natsKey) throw new InputError('--nats-cert and --nats-key go together');
  if (natsPassword && !natsUser) throw new InputError('--nats-password needs --nats-user');
  for (const [name, file] of Object.entries({ creds: natsCreds, ca: natsCa, cert: natsCert, key: natsKey })) {
    try {
      if (file) accessSync(file, constants.R_OK);
    } catch (cause) {
      throw new InputError(`cannot read --nats-${name}: ${messageOf(cause)}`, { cause });
    }
  }
}

/** `HOST:PORT`, without any credential that the URL holds. */
function serverOf(url: string): string {
  const { hostname, port } = new URL(url);
  return `${hostname}:${port || DEFAULT_PORT}`;
}

/** Files are read on each attempt, so a rotated secret needs no restart. */
function credentials({ username, password }: URL, settings: NatsSettings): ConnectionOptions {
  if (settings.natsCreds) return { authenticator: credsAuthenticator(readFileSync(settings.natsCreds)) };
  if (settings.natsUser) return { user: settings.natsUser, pass: settings.natsPassword };
  if (settings.natsToken) return { token: settings.natsToken };
  if (password) return { user: decodeURIComponent(username), pass: decodeURIComponent(password) };
  return username ? { token: decodeURIComponent(username) } : {};
}

const usesTls = ({ protocol }: URL, { natsCa, natsCert }: NatsSettings) =>
  protocol === 'tls:' || Boolean(natsCa || natsCert);

function encryption(url: URL, settings: NatsSettings): ConnectionOptions {
  if (!usesTls(url, settings)) return {};
  const { natsCa, natsCert, natsKey } = settings;
  const host = url.hostname.replace(/^\[|\]$/g, '');
  // The library names the server to TLS only if it has resolved the name itself.
  const tls = {
    caFile: natsCa,
    certFile: natsCert,
    keyFile: natsKey,
    ...(isIP(host) ? { host } : { servername: host }),
  };
  return { tls };
}

function causeOf(error: unknown): string {
  if (!(error instanceof NatsError)) return messageOf(error);
  if (error.code === ErrorCode.ConnectionRefused) return 'connection refused';
  if (error.code === ErrorCode.Timeout)
    return 'its name did not resolve in time, or it did not answer as a NATS server';
  if (error.code === ErrorCode.AuthorizationViolation) return 'it refused the credentials (authorization violation)';
  if (error.code === ErrorCode.ServerOptionNotAvailable)
    return 'TLS is required here, but the server does not offer it';
  return messageOf(error.chainedError ?? error);
}

/**
 * The library leaves its socket open when it gives up on a hung server, and we try for ever. So Node tells us
 * which sockets this call opens. See "leaves its socket open" in library-limits.test.ts.
 */
async function connectWithoutLeak(options: ConnectionOptions): Promise<NatsConnection> {
  const sockets: Socket[] = [];
  const attempt = new AsyncLocalStorage<Socket[]>();
  const remember = (opened: unknown) => attempt.getStore()?.push((opened as { socket: Socket }).socket);
  subscribe('net.client.socket', remember);
  try {
    return await attempt.run(sockets, connect, options);
  } catch (error) {
    for (const socket of sockets) socket.destroy();
    throw error;
  } finally {
    unsubscribe('net.client.socket', remember);
    // While it is enabled, it slows every promise in the process.
    attempt.disable();
  }
}

/** One connection to one server. It is never resumed: whoever used it starts again on the next. */
export async function dial(url: string, settings: NatsSettings, options: ConnectionOptions): Promise<NatsConnection> {
  try {
    return await connectWithoutLeak({
      ...options,
      servers: serverOf(url),
      // The library's own look-up asks DNS before the hosts file, and is not covered by the timeout.
      resolve: false,
      reconnect: false,
      timeout: CONNECT_TIMEOUT_MS,
      maxPingOut: 2,
      noAsyncTraces: true,
      ...credentials(new URL(url), settings),
      ...encryption(new URL(url), settings),
    });
  } catch (cause) {
    const said = causeOf(cause);
    const reason =
      usesTls(new URL(url), settings) && REFUSED_CERTIFICATE.test(said)
        ? `it hung up (${said.trim()}). If it wants a client certificate, check --nats-cert and --nats-key`
        : said;
    throw new Error(`cannot connect to NATS at ${serverOf(url)}: ${reason}`, { cause });
  }
}
