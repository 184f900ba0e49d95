import { readFileSync } from 'node:fs';
import { createSecureContext, type Server } from 'node:tls';
import { InputError, messageOf, values } from '@tidegate/base';
import { type FlagValues, flag, type Log } from '@tidegate/runtime';

const RELOAD_INTERVAL_MS = 2000;
const file = values.text('FILE');

/** Who may read the gateway, and how. */
export const gatewayAccessFlags = {
  token: flag.optional(
    'token',
    values.text('TEXT'),
    'The bearer token that callers must give. Required off loopback. Prefer the environment variable.',
  ),
  tokenFile: flag.optional('token-file', file, 'Read the token from this file, at start.'),
  allowHost: flag.repeated(
    'allow-host',
    values.matching('NAME', /^[\w.-]+$/, 'a host name, with no scheme or port'),
    "On loopback, a Host and Origin to accept besides loopback's own, such as a reverse proxy's.",
  ),
  tlsCert: flag.optional(
    'tls-cert',
    file,
    'Serve TLS with this certificate chain, in PEM. A renewed one is picked up.',
  ),
  tlsKey: flag.optional('tls-key', file, 'Its private key.'),
};

export type AccessSettings = Partial<FlagValues<typeof gatewayAccessFlags>>;

function readFile(path: string, flagName: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (cause) {
    throw new InputError(`cannot read ${flagName}: ${messageOf(cause)}`, { cause });
  }
}

export function readToken({ token, tokenFile }: AccessSettings): string | undefined {
  if (token !== undefined && tokenFile !== undefined) throw new InputError('give --token or --token-file, not both');
  const text = tokenFile === undefined ? token : readFile(tokenFile, '--token-file').trim();
  if (text === undefined || /^[!-~]+$/.test(text)) return text;
  const source = tokenFile === undefined ? '--token' : `--token-file ${tokenFile}`;
  throw new InputError(`${source} must hold one token: printable ASCII, with no spaces`);
}

export interface KeyPair {
  cert: string;
  key: string;
}

export function readKeyPair({ tlsCert, tlsKey }: AccessSettings): KeyPair | undefined {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) throw new InputError('--tls-cert and --tls-key go together');
  const pair = { cert: readFile(tlsCert, '--tls-cert'), key: readFile(tlsKey, '--tls-key') };
  try {
    // OpenSSL would take an empty file as "none", and fail only at each handshake.
    if (!pair.cert || !pair.key) throw new Error('a file is empty');
    createSecureContext(pair);
    return pair;
  } catch (cause) {
    throw new InputError(`--tls-cert and --tls-key are not a certificate and its key in PEM: ${messageOf(cause)}`);
  }
}

/** Gives renewed files to `servers`. It polls, because Kubernetes swaps a Secret's files by a link that a watch misses. */
export function reloadKeyPair(settings: AccessSettings, first: KeyPair, servers: Server[], log: Log): () => void {
  let current = first;
  let lastProblem = '';
  const timer = setInterval(() => {
    try {
      const next = readKeyPair(settings);
      lastProblem = '';
      if (!next || next.cert === current.cert) return;
      for (const server of servers) server.setSecureContext(next);
      current = next;
      log.info('loaded a new TLS certificate');
    } catch (error) {
      if (messageOf(error) !== lastProblem) log.warn({ error: messageOf(error) }, 'keeping the old TLS certificate');
      lastProblem = messageOf(error);
    }
  }, RELOAD_INTERVAL_MS);
  return () => clearInterval(timer);
}
