import type { ValueType } from '@tidegate/base';

/** The name that a fleet's reports and decisions go by. */
export interface RevisionName {
  namespace: string;
  name: string;
}

// Kubernetes' rules. They keep wildcards, spaces and underscores out of NATS subjects.
const NAMESPACE = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const NAME = /^(?!.*(\.\.|\.-|-\.))[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;

export const isNamespace = (text: string): boolean => NAMESPACE.test(text);

export const isRevisionName = ({ namespace, name }: RevisionName): boolean => isNamespace(namespace) && NAME.test(name);

/** `namespace/name`. */
export const revisionId = ({ namespace, name }: RevisionName): string => `${namespace}/${name}`;

/** Reads `namespace/name`, or a bare name in the namespace `default`. */
export const revisionName: ValueType<RevisionName> = {
  placeholder: 'NAMESPACE/NAME',
  expected: 'NAMESPACE/NAME, in lower-case letters, digits and dashes (a name may also hold dots)',
  read(text) {
    const slash = text.indexOf('/');
    const revision = { namespace: slash < 0 ? 'default' : text.slice(0, slash), name: text.slice(slash + 1) };
    return isRevisionName(revision) ? revision : undefined;
  },
};

export const namespaceName: ValueType<string> = {
  placeholder: 'NAMESPACE',
  expected: 'a namespace, in lower-case letters, digits and dashes',
  read: (text) => (isNamespace(text) ? text : undefined),
};
