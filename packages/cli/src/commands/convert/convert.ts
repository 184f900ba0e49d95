import {
  type AdoptionOptions,
  type Change,
  isTarget,
  type KubernetesObject,
  type Loss,
  mergedAnnotations,
  type PlannedStep,
  patched,
  planAdoption,
  type SourceAutoscaler,
  targetOf,
  type Workload,
} from '@tidegate/workload-rules';
import { type Converted, convertInventory } from '../../manifests/conversions.ts';
import { openManifests } from '../../manifests/editing.ts';
import { describeEntry, type Entry, type Inventory, takeInventory } from '../../manifests/inventory.ts';
import type { Source } from '../../manifests/sources.ts';

/** What `convert --json` prints for each workload. */
export interface Report {
  namespace?: string;
  name: string;
  kind: string;
  source: SourceAutoscaler['source'];
  /** Its whole policy, from the workload and its pod template. */
  annotations: Record<string, string>;
  lost: Loss[];
  notes: string[];
  allow: string[];
}

type Edits = ReturnType<typeof openManifests>;
type Options = AdoptionOptions & { namespace?: string; onProgress?: (share: number) => void };

const keyOf = (namespace: string | undefined, name: unknown) => `${namespace}/${name}`;

/** Why its manifests must stay as they are, if they must. */
function obstacleTo({ kind, name, found }: Converted): string | undefined {
  if (!found) return `${kind} ${name} is not among the manifests. Add it with -f, and its Services too.`;
  const { verdict, findings } = found.plan;
  if (verdict !== 'unsupported') return undefined;
  return findings
    .flatMap(({ effect, message }) => (effect === 'refuse' || effect === 'hold' ? [message] : []))
    .join(' ');
}

/** A NetworkPolicy that a step creates opens a path, which is left to a person. */
function applyChange(change: Change, candidates: readonly Entry['object'][], edits: Edits): void {
  for (const object of candidates.filter((each) => isTarget(each as unknown as KubernetesObject, change))) {
    if (change.action === 'patch') Object.assign(object, patched(object, change));
    if (change.action === 'delete') edits.remove(object);
  }
}

function orderOfApplying(steps: readonly PlannedStep[]): string[] {
  if (!steps.some(({ stage }) => stage === 'port-names')) return [];
  return [
    'A Service now targets a port by a name that running pods lack. Apply the workload and let it roll out before you apply the Service.',
  ];
}

/** What `check` will say of the output. */
function recheck(workload: Workload, inventory: Inventory, options: Options) {
  const { surroundings, workload: placed } = inventory.situate(workload);
  const { findings } = planAdoption(placed, surroundings, { ...options, capture: undefined });
  return findings.map(({ code, message }) => `tidegate check will report ${code}: ${message}`);
}

export function convertSources(sources: readonly Source[], options: Options = {}) {
  const { namespace: fallback = 'default', kinds } = options;
  const edits = openManifests(sources, options.onProgress);
  const inventory = takeInventory(edits.entries(), fallback, kinds);
  const converted = convertInventory(inventory, options);

  const named = new Map<string, Entry['object'][]>();
  for (const { object } of edits.entries()) {
    const { namespace = fallback, name } = (object.metadata ?? {}) as Partial<KubernetesObject['metadata']>;
    named.set(keyOf(namespace, name), [...(named.get(keyOf(namespace, name)) ?? []), object]);
  }
  for (const { namespace = fallback, name, found, knative } of converted.filter((each) => !obstacleTo(each))) {
    if (knative) named.set(keyOf(namespace, name), edits.replace(knative.original, knative.workload, knative.service));
    // The plan leaves out the HPA that KEDA has made, which a cluster would delete by itself.
    const generated = found?.autoscalers.map((each): Change => ({ action: 'delete', target: targetOf(each) })) ?? [];
    for (const change of [...(found?.plan.changes ?? []), ...generated]) {
      applyChange(change, named.get(keyOf(namespace, change.target.name)) ?? [], edits);
    }
  }

  const after = takeInventory(edits.entries(), fallback, kinds);
  const results = new Map(
    after.workloads.map((each) => [keyOf(each.metadata.namespace, `${each.kind}/${each.metadata.name}`), each]),
  );
  const reports = converted.map((each): Report => {
    const { namespace, name, kind, conversion, found } = each;
    const obstacle = obstacleTo(each);
    const result = obstacle ? undefined : results.get(keyOf(namespace, `${kind}/${name}`));
    return {
      namespace: namespace ?? options.namespace,
      name,
      kind,
      source: conversion.autoscaler.source,
      annotations: result
        ? mergedAnnotations(result)
        : { ...conversion.annotations.workload, ...conversion.annotations.template },
      lost: [
        ...conversion.lost,
        ...(obstacle ? [{ what: 'the whole conversion', why: `${obstacle} Nothing of it was changed.` }] : []),
      ],
      notes: [
        ...conversion.notes,
        ...(result ? [...orderOfApplying(found?.plan.steps ?? []), ...recheck(result, after, options)] : []),
      ],
      allow: conversion.allow,
    };
  });
  const passedOver = edits
    .entries()
    .filter(({ object }) => object.kind === 'ScaledJob' || /^serving\.knative\.dev\//.test(String(object.apiVersion)))
    .map((entry) => `${describeEntry(entry)} is left as it is`);
  return { reports, passedOver, text: edits.text };
}
