import { readValue } from '@tidegate/base';
import { namespaceName, type RevisionFilter, revisionName } from '@tidegate/protocol';
import { flag } from '@tidegate/runtime';

export const namespaceFlag = flag.optional('namespace', namespaceName, 'Only this namespace.', { short: 'n' });

/** For a command that takes one revision. */
export const bareNameFlag = { ...namespaceFlag, help: 'The namespace of a bare NAME.', whenUnset: 'default' };

/** A bare name is in `namespace`, or else in `default`. */
export const readRevision = (text: string, namespace?: string) =>
  readValue(revisionName, namespace && !text.includes('/') ? `${namespace}/${text}` : text, 'the revision');

export const filterOf = (text: string | undefined, namespace?: string): RevisionFilter =>
  text === undefined ? { namespace } : readRevision(text, namespace);
