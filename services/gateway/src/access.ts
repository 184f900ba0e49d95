import { createHash, timingSafeEqual } from 'node:crypto';
import { InputError, quote } from '@tidegate/base';
import { type Address, formatAddress, isLoopback } from '@tidegate/runtime';
import { refusal } from './refusal.ts';

export interface AccessOptions {
  token: string | undefined;
  /** Names besides loopback's by which a loopback listener may be reached, as through a reverse proxy. */
  allowedHosts: string[];
}

/** Each check throws a refusal. */
export interface Access {
  /**
   * A web page on another site can make a browser call loopback, either openly, which shows in `Origin`,
   * or under the site's own name by changing its DNS answer, which shows in `Host`.
   */
  checkSite(host: string | undefined, origin?: string): void;
  checkToken(authorization: string | undefined): void;
}

// Comparing digests takes the same time whatever the lengths.
const digest = (text: string) => createHash('sha256').update(text).digest();

const parse = (url: string) => (URL.canParse(url) ? new URL(url) : undefined);

/** @throws InputError if the listener would be open to the network without a token. */
export function createAccess(listener: Address, flag: string, { token, allowedHosts }: AccessOptions): Access {
  const isLocal = isLoopback(listener.host);
  if (!isLocal && !token) {
    const where = `${flag} ${formatAddress(listener)}`;
    throw new InputError(`${where} is not on loopback, so it needs a token: set TIDEGATE_TOKEN or --token-file`);
  }
  const expected = token && digest(token);
  const isAllowed = (hostname: string) => allowedHosts.some((name) => name.toLowerCase() === hostname);

  return {
    checkSite(host = '', origin) {
      if (!isLocal) return;
      const target = parse(`http://${host}`);
      const hostname = target?.hostname.replace(/^\[|\]$/g, '') ?? '';
      if (!isLoopback(hostname) && !isAllowed(hostname)) {
        throw refusal('forbidden', `the Host ${quote(host)} is not this gateway's; see --allow-host`);
      }
      if (origin === undefined) return;
      const page = parse(origin);
      if (!page || (page.host !== target?.host && !isAllowed(page.hostname))) {
        throw refusal('forbidden', `the Origin ${quote(origin)} is not this gateway's; see --allow-host`);
      }
    },

    checkToken(authorization = '') {
      if (!expected) return;
      const given = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
      if (!given) throw refusal('unauthenticated', 'this gateway needs a bearer token');
      if (!timingSafeEqual(digest(given), expected)) throw refusal('unauthenticated', 'the token is wrong');
    },
  };
}
