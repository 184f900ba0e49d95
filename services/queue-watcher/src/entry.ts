import { readFileSync } from 'node:fs';
import { InputError, messageOf } from '@tidegate/base';

export type Setting = 'ca-file' | 'cert-file' | 'key-file' | 'token-file' | 'tenant' | 'management';

/** An entry of `--allow`: one server, with the credentials and files that are for it alone. */
export interface Entry {
  /** With its port spelled out, and without its settings. It may hold credentials. */
  url: URL;
  /** `SCHEME://HOST:PORT`, however that was spelled. */
  origin: string;
  /** The path under which a query server has its API, with no slash at its end. */
  basePath: string;
  settings: Partial<Record<Setting, string>>;
}

export function credentialsOf({ url }: Entry): { username: string; password: string } | undefined {
  if (!url.username && !url.password) return undefined;
  return { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
}

/** Without the brackets of an IPv6 address. */
export const hostOf = ({ url }: Entry): string => url.hostname.replace(/^\[|\]$/g, '');

/** Files are read at each use, so a rotated secret needs no restart. */
export function fileOf({ settings }: Entry, setting: Setting & `${string}-file`): string | undefined {
  const path = settings[setting];
  try {
    return path && readFileSync(path, 'utf8');
  } catch (cause) {
    throw new InputError(`cannot read the ${setting}: ${messageOf(cause)}`, { cause });
  }
}

export function tlsOf(entry: Entry) {
  return { ca: fileOf(entry, 'ca-file'), cert: fileOf(entry, 'cert-file'), key: fileOf(entry, 'key-file') };
}
