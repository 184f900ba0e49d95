// What is worth knowing before adoption, though it limits nothing afterwards.
import { formatDuration, listSome } from '@tidegate/base';
import { type Finding, finding } from '../findings.ts';
import { meshOf } from '../mesh.ts';
import {
  type Metadata,
  matchesSelector,
  type PortReference,
  podLabelsOf,
  replicasManagersOf,
  type ScrapeEndpoint,
  titleOf,
  type Workload,
} from '../objects.ts';
import { portName } from '../ports.ts';
import type { Exposure } from '../routes.ts';
import { annotateTemplate, mergePatch, patchTemplateMetadata } from '../steps.ts';
import { RELEASED_ANNOTATION } from '../workload-policy.ts';
import { NATS_PORT } from './network.ts';
import type { Rule, Subject } from './subject.ts';

/** Whether `spec.replicas` comes from a manifest. A live object always has the field, so its managers are asked. */
function declaresReplicas({ metadata, spec }: Workload): boolean {
  if (metadata.uid === undefined) return spec.replicas !== undefined;
  const lastApplied = metadata.annotations?.['kubectl.kubernetes.io/last-applied-configuration'];
  if (lastApplied !== undefined) return /"spec":\{[^{}]*"replicas":/.test(lastApplied);
  return replicasManagersOf(metadata).some(
    ({ manager = '', operation, subresource }) => !subresource && (operation === 'Apply' || manager.includes('helm')),
  );
}

export function declaredReplicas(workload: Workload): Finding[] {
  if (!declaresReplicas(workload)) return [];
  const message =
    'The manifest sets spec.replicas, which every apply, and Argo CD or Flux on every sync, would restore. Remove it from the manifest.';
  const description =
    'Remove spec.replicas from the manifest. If Tidegate has not changed the number yet, the next apply resets it to 1, so wait until it has, or first drop the field with `kubectl apply edit-last-applied`.';
  return [finding('replicas-in-manifest', message, [{ stage: 'handover', description }])];
}

interface Scrape {
  by: string;
  path: string;
}

/** Whether a scraper that is told this port of a pod ends up in the sidecar. Untold, it tries the declared ports. */
function isCounted(reference: PortReference | undefined, { sidecar, pod }: Subject): boolean {
  return sidecar.ports.some(({ appPort, sidecarPort }) =>
    [
      undefined,
      sidecarPort,
      portName(pod.spec, appPort),
      sidecar.capture === 'redirect' ? appPort : undefined,
    ].includes(reference),
  );
}

const isProxied = ({ proxied }: Exposure) => proxied !== undefined;

function annotatedScrapes(subject: Subject): Scrape[] {
  const scrapeOf = ({ annotations = {} }: Metadata, by: string, reachesSidecar: boolean): Scrape[] => {
    const port = annotations['prometheus.io/port'];
    const counted = port === undefined ? reachesSidecar : isCounted(Number(port), subject);
    return annotations['prometheus.io/scrape'] === 'true' && counted
      ? [{ by: `the prometheus.io annotations of ${by}`, path: annotations['prometheus.io/path'] ?? '/metrics' }]
      : [];
  };
  return [
    ...scrapeOf(subject.pod.metadata ?? {}, 'its pods', true),
    ...subject.services.flatMap((service) =>
      scrapeOf(
        service.metadata,
        titleOf(service),
        subject.exposures.some((each) => each.service === service && isProxied(each)),
      ),
    ),
  ];
}

function monitoredScrapes(subject: Subject): Scrape[] {
  return (subject.surroundings.monitors ?? []).flatMap((monitor) => {
    const { selector, endpoints = [], podMetricsEndpoints = [] } = monitor.spec;
    const exposures = subject.exposures.filter(({ service }) => matchesSelector(selector, service.metadata.labels));
    const throughService = ({ port, targetPort }: ScrapeEndpoint) =>
      exposures
        .filter(isProxied)
        .some(({ servicePort }) => (port ? servicePort.name === port : isCounted(targetPort, subject)));
    const atPod = ({ port, portNumber, targetPort }: ScrapeEndpoint) =>
      matchesSelector(selector, podLabelsOf(subject.workload)) && isCounted(port ?? portNumber ?? targetPort, subject);
    return [...endpoints.filter(throughService), ...podMetricsEndpoints.filter(atPod)].map(({ path = '/metrics' }) => ({
      by: titleOf(monitor),
      path,
    }));
  });
}

export const countedScrapes: Rule = (subject) => {
  const { ignorePaths } = subject.settings;
  const scrapes = [...annotatedScrapes(subject), ...monitoredScrapes(subject)]
    .map(({ by, path }) => ({ by, path: path.replace(/^\/?/, '/').replace(/\?.*/, '') }))
    .filter(({ path }) => !ignorePaths.includes(path));
  if (scrapes.length === 0) return [];
  const paths = [...new Set(scrapes.map(({ path }) => path))];
  const message = `Scrapes of ${paths.join(', ')}, set up by ${listSome(scrapes.map(({ by }) => by))}, would count as requests and keep the workload awake. List the path in tidegate.dev/ignore-paths.`;
  const settings = { 'ignore-paths': [...ignorePaths, ...paths].join(',') };
  return [
    finding('scrape-keeps-awake', message, [annotateTemplate(subject.workload, 'Leave scrapes uncounted.', settings)]),
  ];
};

export const ownShutdownHooks: Rule = ({ pod, settings }) =>
  pod.spec.containers
    .filter(({ lifecycle }) => lifecycle?.preStop)
    .map(({ name }) =>
      finding(
        'own-prestop',
        `Container ${name} keeps its own preStop hook, so it is stopped when that ends, drained or not. If the hook only waits, remove it: the injected one waits for the last request, up to ${formatDuration(settings.drainTimeoutMs)}.`,
      ),
    );

const BYPASS_ANNOTATIONS = {
  Istio: ['traffic.sidecar.istio.io/excludeInboundPorts', 'traffic.sidecar.istio.io/excludeOutboundPorts'],
  Linkerd: ['config.linkerd.io/skip-inbound-ports', 'config.linkerd.io/skip-outbound-ports'],
} as const;

/** The kubelet's calls carry no mesh identity, and NATS speaks first, which stalls a proxy that detects protocols. */
export const meshedSidecarPorts: Rule = ({ workload, pod, sidecar, surroundings: { namespace } }) => {
  const mesh = meshOf(pod, namespace);
  if (!mesh) return [];
  // Linkerd's annotations are inherited from the namespace, and one on the pod replaces the inherited list.
  const present = { ...(mesh === 'Linkerd' && namespace?.metadata.annotations), ...pod.metadata?.annotations };
  const including = (name: string, port: number) => {
    const ports =
      present[name]
        ?.split(',')
        .map((each) => each.trim())
        .filter(Boolean) ?? [];
    return ports.includes(String(port)) ? {} : { [name]: [...ports, port].join(',') };
  };
  const [inbound, outbound] = BYPASS_ANNOTATIONS[mesh];
  const annotations = { ...including(inbound, sidecar.adminPort), ...including(outbound, NATS_PORT) };
  if (Object.keys(annotations).length === 0) return [];
  const message = `${mesh}'s proxy may hold up the kubelet's calls to the sidecar (port ${sidecar.adminPort}) and its reports to NATS (port ${NATS_PORT}). Let both go past the mesh, with ${inbound} and ${outbound}.`;
  const description = `Take inbound port ${sidecar.adminPort} and outbound port ${NATS_PORT} out of the mesh, for the app too.`;
  return [
    finding('mesh-ports', message, [
      { stage: 'template', description, change: patchTemplateMetadata(workload, { annotations }) },
    ]),
  ];
};

export function released(workload: Workload): Finding[] {
  if (workload.metadata.annotations?.[RELEASED_ANNOTATION] === undefined) return [];
  const change = mergePatch(workload, { metadata: { annotations: { [RELEASED_ANNOTATION]: null } } });
  const message = `tidegate release has handed this workload back. Remove the annotation ${RELEASED_ANNOTATION} to adopt it again.`;
  return [finding('released', message, [{ stage: 'handover', description: 'Adopt it again.', change }])];
}
