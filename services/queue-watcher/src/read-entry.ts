import { InputError, messageOf, quote, type ValueType } from '@tidegate/base';
import { credentialsOf, type Entry, fileOf, tlsOf } from './entry.ts';
import type { Scheme } from './source.ts';
import { schemes } from './sources/index.ts';

const SCHEMES = [...schemes.keys()].join(', ');

export type Located = Entry & { scheme: Scheme };

/** Reads an entry, or the URI that a policy gives for a queue or a query server. Its errors repeat no credential. */
export function locate(text: string): Located {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const scheme = url?.hostname ? schemes.get(url.protocol.slice(0, -1)) : undefined;
  if (!url || !scheme) throw new InputError(`a server is SCHEME://HOST:PORT, where the schemes are ${SCHEMES}`);
  const settings = Object.fromEntries(url.searchParams);
  const port = url.port || String(scheme.defaultPort);
  Object.assign(url, { port, search: '' });
  const origin = `${url.protocol}//${url.hostname.toLowerCase()}:${port}`;
  return { url, scheme, origin, basePath: url.pathname.replace(/\/+$/, ''), settings };
}

/** Catches at start-up what would otherwise fail at every reading. */
function check(entry: Located): void {
  const { url, scheme, basePath, settings } = entry;
  const known: readonly string[] = scheme.settings ?? [];
  if (basePath && !url.protocol.startsWith('http')) {
    throw new InputError(`${entry.origin} takes no path; the path belongs in the queue-uri`);
  }
  for (const [name, value] of Object.entries(settings)) {
    const choice = known.length > 0 ? `its settings are ${known.join(', ')}` : 'it takes none';
    if (!known.includes(name)) throw new InputError(`${url.protocol}// has no setting ${quote(name)}; ${choice}`);
    if (!value) throw new InputError(`the setting ${name} needs a value`);
  }
  if (/%(?![\da-f]{2})/i.test(`${url.username}:${url.password}`) && scheme.settings) {
    throw new InputError('a % in a user or a password must be written as %25');
  }
  if (settings['token-file'] && credentialsOf(entry)) throw new InputError('give a token-file or a password, not both');
  if (!settings['cert-file'] !== !settings['key-file']) throw new InputError('cert-file and key-file go together');
  if (settings.management && !/^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/.test(settings.management)) {
    throw new InputError("management must be an http or https URL with no credentials; it uses the entry's own");
  }
  fileOf(entry, 'token-file');
  tlsOf(entry);
}

function mistakeIn(text: string): string | undefined {
  try {
    check(locate(text));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export const allowedServer: ValueType<string> = {
  placeholder: 'SCHEME://HOST:PORT',
  expected: `SCHEME://HOST:PORT, where the scheme is one of ${SCHEMES}`,
  secret: true,
  read: (text) => (mistakeIn(text) ? undefined : text),
  mistakeIn,
};
