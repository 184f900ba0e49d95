import { createHash } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { STATUS_PREFIX } from '@tidegate/core/policy';
import type { EndpointSlice, Service } from '@tidegate/workload-rules';

export const SERVICE_LABEL = 'kubernetes.io/service-name';
const MANAGER_LABEL = 'endpointslice.kubernetes.io/managed-by';
const MANAGER = 'tidegate.dev';
/** An annotation, since a workload's name can be too long for a label. */
const WORKLOAD_ANNOTATION = `${STATUS_PREFIX}workload`;
const TARGET_LABEL = `${STATUS_PREFIX}target`;
const MOST_ENDPOINTS = 1000;

export const OUR_SLICES = `${MANAGER_LABEL}=${MANAGER}`;

/** A pod that a slice can point at. */
export interface EndpointPod {
  namespace: string;
  name: string;
  uid: string | undefined;
  addresses: readonly string[];
  nodeName: string | undefined;
  /** The port for each port of the Service, by that port's name. */
  ports: Readonly<Record<string, number>>;
}

/** The name of the workload that we wrote it for, or `undefined` for anybody else's slice. */
export const workloadNameOf = ({ metadata }: EndpointSlice): string | undefined =>
  metadata.labels?.[MANAGER_LABEL] === MANAGER ? metadata.annotations?.[WORKLOAD_ANNOTATION] : undefined;

export const serviceNameOf = ({ metadata }: EndpointSlice): string => metadata.labels?.[SERVICE_LABEL] ?? '';

export const leadsToActivators = ({ metadata }: EndpointSlice): boolean =>
  metadata.labels?.[TARGET_LABEL] === 'activators';

/** In an EndpointSlice, an absent condition means ready. */
export const readyEndpoints = ({ endpoints }: EndpointSlice) =>
  (endpoints ?? []).filter(({ conditions }) => conditions?.ready !== false);

export const portsOf = ({ ports }: EndpointSlice): number[] => (ports ?? []).flatMap(({ port }) => port ?? []);

export const familiesOf = ({ spec }: Service): string[] => spec.ipFamilies ?? ['IPv4'];

export const familyOf = (address: string): string => (isIPv6(address) ? 'IPv6' : 'IPv4');

function groupByPorts(targets: readonly EndpointPod[]): Map<string, EndpointPod[]> {
  const groups = new Map<string, EndpointPod[]>();
  for (const target of targets) {
    const key = JSON.stringify(Object.entries(target.ports).sort());
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(target);
  }
  groups.delete('[]');
  return groups;
}

function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/**
 * The slices that send a Service's traffic to `targets`. A slice has one address family and one set of
 * port numbers, and during a rollout pods may differ in those, so there can be several.
 */
export function slicesFor(
  service: Service,
  workloadName: string,
  kind: 'activators' | 'pods',
  targets: readonly EndpointPod[],
): EndpointSlice[] {
  const { namespace, name, uid = '' } = service.metadata;
  const sorted = targets.toSorted((a, b) => a.name.localeCompare(b.name));

  return familiesOf(service).flatMap((family) => {
    const reachable = sorted
      .map((target) => ({ ...target, addresses: target.addresses.filter((each) => familyOf(each) === family) }))
      .filter(({ addresses }) => addresses.length > 0);

    return [...groupByPorts(reachable)].flatMap(([portsKey, group]) =>
      chunks(group, MOST_ENDPOINTS).map((members, index) => {
        const hash = createHash('sha256').update(`${portsKey}${index}`).digest('hex').slice(0, 8);
        // ingress-nginx ignores a slice whose name does not start with its Service's.
        const parts = [name, 'tidegate', family === 'IPv6' && 'ipv6', (kind === 'pods' || index > 0) && hash];
        return {
          metadata: {
            namespace,
            name: parts.filter(Boolean).join('-'),
            labels: { [SERVICE_LABEL]: name, [MANAGER_LABEL]: MANAGER, [TARGET_LABEL]: kind },
            annotations: { [WORKLOAD_ANNOTATION]: workloadName },
            ownerReferences: [{ apiVersion: 'v1', kind: 'Service', name, uid, controller: true }],
          },
          addressType: family,
          ports: (service.spec.ports ?? []).flatMap(({ name = '', protocol = 'TCP', appProtocol }) => {
            const port = Object.entries(members[0]?.ports ?? {}).find(([portName]) => portName === name)?.[1];
            return port === undefined ? [] : [{ name, protocol, port, ...(appProtocol && { appProtocol }) }];
          }),
          endpoints: members.map(({ namespace, name, uid, addresses, nodeName }) => ({
            addresses: addresses.slice(0, 1),
            conditions: { ready: true, serving: true, terminating: false },
            targetRef: { kind: 'Pod', namespace, name, ...(uid && { uid }) },
            ...(nodeName && { nodeName }),
          })),
        };
      }),
    );
  });
}

export type SliceWrite = { verb: 'create' | 'update' | 'delete'; slice: EndpointSlice };

const essence = ({ metadata, ports, endpoints }: EndpointSlice) => [metadata.ownerReferences, ports, endpoints];

/** Deletions come last, so that a Service is never without endpoints in between. */
export function sliceWrites(existing: readonly EndpointSlice[], wanted: readonly EndpointSlice[]): SliceWrite[] {
  const unwanted = new Map(existing.map((slice) => [slice.metadata.name, slice]));
  const writes = wanted.flatMap((slice): SliceWrite[] => {
    const present = unwanted.get(slice.metadata.name);
    unwanted.delete(slice.metadata.name);
    if (!present) return [{ verb: 'create', slice }];
    if (isDeepStrictEqual(essence(present), essence(slice))) return [];
    const metadata = { ...slice.metadata, resourceVersion: present.metadata.resourceVersion };
    return [{ verb: 'update', slice: { ...slice, metadata } }];
  });
  return [...writes, ...[...unwanted.values()].map((slice): SliceWrite => ({ verb: 'delete', slice }))];
}
