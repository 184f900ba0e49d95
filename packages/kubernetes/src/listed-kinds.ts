// What the API server says of the kinds of workload that the operator has listed.
import { flag } from '@tidegate/runtime';
import {
  groupOf,
  type KubernetesObject,
  type ServedKind,
  type WorkloadKind,
  workloadKind,
} from '@tidegate/workload-rules';
import type { CallOptions, KubernetesClient } from './client.ts';
import { resource } from './resources.ts';

export const workloadKindsFlag = flag.repeated(
  'workload-kind',
  workloadKind,
  'A further kind of workload, with a scale subresource: GROUP/VERSION/Kind[,plural=NAME][,template=spec.PATH].',
);

interface Definition extends KubernetesObject {
  spec: { versions: { name: string; subresources?: { scale?: { specReplicasPath: string } } }[] };
}

const DEFINITIONS = resource<Definition>('apiextensions.k8s.io/v1', 'CustomResourceDefinition');

export type Discovery = { served: ServedKind; whyAbsent?: undefined } | { served?: undefined; whyAbsent: string };

/** Every user may ask this, whatever their rights to the objects. */
export async function discoverKind(
  client: KubernetesClient,
  kind: WorkloadKind,
  call?: CallOptions,
): Promise<Discovery> {
  const offered = await client.discover(kind.apiVersion, call);
  const found = offered.find((each) => each.kind === kind.kind && !each.name.includes('/'));
  const title = `${kind.kind} of ${kind.apiVersion}`;
  if (!found) return { whyAbsent: `The cluster has no ${title}. Install its CRD, or correct the name or the version.` };
  if (found.name !== kind.plural) return { whyAbsent: `The plural of ${title} is ${found.name}. List it with that.` };
  if (!found.namespaced) return { whyAbsent: `${title} is in no namespace, so it cannot be a workload.` };
  if (offered.some(({ name }) => name === `${kind.plural}/scale`)) return { served: kind };
  return { served: { ...kind, scaleProblem: `${title} has no scale subresource, so it cannot be scaled.` } };
}

/** The field that `scale` stands for. A kind that an extension server offers has no CRD to name one. */
export async function replicasPathOf(client: KubernetesClient, kind: WorkloadKind, call?: CallOptions) {
  const definition = await client.get(DEFINITIONS, { name: `${kind.plural}.${groupOf(kind)}` }, call);
  const version = definition?.spec.versions.find(({ name }) => kind.apiVersion.endsWith(`/${name}`));
  return version?.subresources?.scale?.specReplicasPath.split('.').slice(1);
}
