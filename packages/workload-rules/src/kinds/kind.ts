import type { ValueType } from '@tidegate/base';
import type { WorkloadKind } from '../objects.ts';

const USUAL_TEMPLATE_PATH = ['spec', 'template'];

export const ROLLOUT: WorkloadKind = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Rollout',
  plural: 'rollouts',
  templatePath: USUAL_TEMPLATE_PATH,
};

const usualPlural = (kind: string) => `${kind.toLowerCase()}s`;

/** Kubernetes' own groups of workloads have no dot, and every other group has one. */
const TYPE = /^([a-z0-9-]+(?:\.[a-z0-9-]+)+\/[a-z][a-z0-9-]*)\/([A-Z][A-Za-z0-9]*)$/;
const OPTION = /^(?:plural=(?<plural>[a-z][a-z0-9-]*)|template=\.?(?<template>spec(?:\.[A-Za-z][\w-]*)*))$/;

export const workloadKind: ValueType<WorkloadKind> = {
  placeholder: 'KIND',
  expected:
    'GROUP/VERSION/Kind, such as argoproj.io/v1alpha1/Rollout, and then perhaps ,plural=NAME or ,template=spec.PATH',
  read(text) {
    const [type = '', ...rest] = text.split(',');
    const [, apiVersion, kind] = TYPE.exec(type) ?? [];
    const options = rest.map((option) => OPTION.exec(option)?.groups);
    if (!apiVersion || !kind || options.includes(undefined)) return undefined;
    const option = (name: string) => options.findLast((each) => each?.[name])?.[name];
    const templatePath = option('template')?.split('.') ?? USUAL_TEMPLATE_PATH;
    return { apiVersion, kind, plural: option('plural') ?? usualPlural(kind), templatePath };
  },
};

/** As `workloadKind` reads it. */
export function formatKind({ apiVersion, kind, plural, templatePath }: WorkloadKind): string {
  const template = templatePath.join('.');
  return [
    `${apiVersion}/${kind}`,
    ...(plural === usualPlural(kind) ? [] : [`plural=${plural}`]),
    ...(template === USUAL_TEMPLATE_PATH.join('.') ? [] : [`template=${template}`]),
  ].join(',');
}
