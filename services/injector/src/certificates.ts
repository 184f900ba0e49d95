// The webhook's certificates are self-signed: each is its own authority, so there is no signing key to guard.
import 'reflect-metadata';
import { createPrivateKey, KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { HOUR_MS } from '@tidegate/base';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const CLOCK_SKEW_MS = HOUR_MS;
const FORMAT_VERSION = 1;

/** In PEM. */
export interface Identity {
  cert: string;
  key: string;
}

export interface Requirements {
  hosts: readonly string[];
  lifetimeMs: number;
}

export async function issue({ hosts, lifetimeMs }: Requirements, nowMs: number): Promise<Identity> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // Verifiers look an authority up by its name, so each has its own.
    name: `CN=tidegate-injector-${nowMs}`,
    notBefore: new Date(nowMs - CLOCK_SKEW_MS),
    notAfter: new Date(nowMs + lifetimeMs),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature | x509.KeyUsageFlags.keyCertSign, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }))),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: `${certificate.toString('pem')}\n`, key };
}

export const expiryMsOf = ({ cert }: Identity): number => Date.parse(new X509Certificate(cert).validTo);

function covers({ cert }: Identity, hosts: readonly string[]): boolean {
  const certificate = new X509Certificate(cert);
  return hosts.every((host) => (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host)));
}

const lastingBeyond = (identities: readonly Identity[], hosts: readonly string[], timeMs: number) =>
  identities.find((identity) => covers(identity, hosts) && expiryMsOf(identity) > timeMs);

/**
 * What to store and trust from now on, oldest first. A successor is added with a third of the lifetime left, and
 * served with a sixth left, so every API server trusts it long before any replica uses it.
 */
export async function renewed(
  identities: readonly Identity[],
  needs: Requirements,
  nowMs: number,
): Promise<Identity[]> {
  const unexpired = identities.filter((identity) => expiryMsOf(identity) > nowMs);
  const isCovered = lastingBeyond(unexpired, needs.hosts, nowMs + needs.lifetimeMs / 3);
  return isCovered ? unexpired : [...unexpired, await issue(needs, nowMs)];
}

export const toServe = (identities: readonly Identity[], needs: Requirements, nowMs: number): Identity | undefined =>
  lastingBeyond(identities, needs.hosts, nowMs + needs.lifetimeMs / 6);

export const encodeIdentities = (identities: readonly Identity[]): string =>
  JSON.stringify({ version: FORMAT_VERSION, identities });

/** Damaged text holds no identities, and so gets replaced. */
export function decodeIdentities(text: string): Identity[] {
  let stored: { version: number; identities: Identity[] };
  try {
    stored = JSON.parse(text);
    if (!(stored.version > FORMAT_VERSION)) {
      return stored.identities.filter(({ cert, key }) =>
        new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)),
      );
    }
  } catch {
    return [];
  }
  throw new Error(
    `the certificates are stored in format ${stored.version}, by a newer Tidegate; empty the Secret to go back`,
  );
}
