import { isRevisionName, type RevisionName } from './revision-name.ts';

export const STATS_PREFIX = 'tidegate.stats';
export const DECISIONS_PREFIX = 'tidegate.decisions';

/** One revision, one namespace (no `name`), or everything (`{}`). */
export type RevisionFilter = Partial<RevisionName>;

/** `<namespace>.<name>`: the end of a subject, or a key. A dot in a name is written `_`, which no name holds. */
export function revisionTokens({ namespace, name }: RevisionFilter): string {
  // A placeholder lets the parts that are given be checked, so that no text can become a wildcard.
  if (!isRevisionName({ namespace: namespace ?? 'any', name: name ?? 'any' })) {
    throw new RangeError(`not a revision's name: ${JSON.stringify({ namespace, name })}`);
  }
  return `${namespace ?? '*'}.${name?.replaceAll('.', '_') ?? '*'}`;
}

/** The revision named by the last two tokens of a subject or key. */
export function revisionOfSubject(subject: string): RevisionName | undefined {
  const [namespace = '', token = ''] = subject.split('.').slice(-2);
  const revision = { namespace, name: token.replaceAll('_', '.') };
  return isRevisionName(revision) ? revision : undefined;
}

export const statsSubject = (filter: RevisionFilter): string => `${STATS_PREFIX}.${revisionTokens(filter)}`;

export const decisionsSubject = (filter: RevisionFilter): string => `${DECISIONS_PREFIX}.${revisionTokens(filter)}`;
