import { PolicyError } from '@tidegate/core';
import { policyOf, type RevisionRecord } from './registry.ts';

/** A policy key that somebody set, as readers may see it. */
export interface ShownSetting {
  key: string;
  value: string;
  origin: string;
}

/** A `queue-uri` may hold a password, which those who may read decisions have no need of. */
const withoutCredentials = (text: string) => text.replace(/(:\/\/)\S*@/g, '$1***@');

/** The query of an `app-metrics-url` may hold a token. */
const withoutQuery = (text: string) => text.replace(/^((?:\/|https?:\/\/)[^?]*)\?.*/s, '$1?***');

/** A policy with problems has no settings. */
export function settingsOf(record: RevisionRecord): { settings: ShownSetting[]; problems: readonly string[] } {
  try {
    const settings = policyOf(record).settings.map(({ key, text, origin }) => ({
      key,
      value: withoutQuery(withoutCredentials(text)),
      origin,
    }));
    return { settings, problems: [] };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    return { settings: [], problems: error.problems.map(withoutCredentials) };
  }
}
