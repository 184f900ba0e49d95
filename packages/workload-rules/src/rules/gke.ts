// GKE's Ingress sends requests and health checks straight to the endpoints of a Service, through a network endpoint
// group. It works out the check and its firewall rule from port numbers, which the sidecar changes.
import { type Finding, finding } from '../findings.ts';
import { type BackendConfig, type Ingress, nameOf, type Service, titleOf } from '../objects.ts';
import { portNumber, tcpPorts } from '../ports.ts';
import type { Exposure } from '../routes.ts';
import { annotateTemplate, mergePatch, type Step, targetOf } from '../steps.ts';
import type { Rule, Subject } from './subject.ts';

const CONFIG_ANNOTATION = 'cloud.google.com/backend-config';
const NEG_ANNOTATION = 'cloud.google.com/neg';
/** Where Google's load balancers and their health checks come from. */
const GOOGLE_RANGES = '130.211.0.0/22 and 35.191.0.0/16';

function isGkeIngress({ metadata: { annotations = {} } }: Ingress): boolean {
  const ownClass = annotations['kubernetes.io/ingress.class'];
  if (ownClass !== undefined) return ownClass.startsWith('gce');
  return Object.keys(annotations).some((name) => /^networking\.gke\.io\/|ingress\.\w+-static-ip-name$/.test(name));
}

const backendsOf = ({ spec }: Ingress) =>
  [
    spec.defaultBackend,
    ...(spec.rules ?? []).flatMap(({ http }) => http?.paths ?? []).map(({ backend }) => backend),
  ].flatMap((backend) => backend?.service ?? []);

const configsText = ({ metadata: { annotations = {} } }: Service) =>
  annotations[CONFIG_ANNOTATION] ?? annotations[`beta.${CONFIG_ANNOTATION}`];

/** GKE puts the NEG annotation on every Service of a cluster, so it tells something only in a manifest. */
function isBehindLoadBalancer({ service, servicePort }: Exposure, { surroundings }: Subject): boolean {
  const { uid, annotations = {} } = service.metadata;
  const backends = (surroundings.ingresses ?? []).filter(isGkeIngress).flatMap(backendsOf);
  const ports = backends.filter(({ name }) => name === nameOf(service)).map(({ port }) => port?.number ?? port?.name);
  if (ports.length > 0) return ports.some((port) => port === servicePort.port || port === servicePort.name);
  const sign = uid === undefined ? NEG_ANNOTATION : `${NEG_ANNOTATION}-status`;
  return annotations[sign] !== undefined || configsText(service) !== undefined;
}

const balancedExposures = (subject: Subject) =>
  subject.exposures.filter((exposure) => exposure.proxied && isBehindLoadBalancer(exposure, subject));

function configNameOf({ service, servicePort }: Exposure): string | undefined {
  try {
    const { ports, default: fallback } = JSON.parse(configsText(service) ?? '{}');
    return ports?.[servicePort.name ?? ''] ?? ports?.[servicePort.port] ?? fallback;
  } catch {
    // GKE reports a malformed annotation itself.
    return undefined;
  }
}

/** The path that GKE takes from a readiness probe on the same port, as long as there is no sidecar. */
function probedPath({ appPort }: Exposure, { pod: { spec } }: Subject): string | undefined {
  const probe = spec.containers
    .map(({ readinessProbe }) => readinessProbe?.httpGet)
    .find((call) => call && portNumber(tcpPorts(spec), call.port) === appPort);
  return probe && (probe.path ?? '/');
}

function configureCheck({ service }: Exposure, config: BackendConfig | undefined, requestPath: string): Step[] {
  const description = `Have the load balancer check ${requestPath}, on each endpoint's own port.`;
  if (config) {
    const change = mergePatch(config, { spec: { healthCheck: { requestPath, port: null } } });
    return [{ stage: 'network', description, change }];
  }
  // Its BackendConfig is somewhere that we cannot see.
  if (configsText(service) !== undefined) return [{ stage: 'network', description }];
  const name = `${nameOf(service)}-tidegate`;
  const object: BackendConfig = {
    apiVersion: 'cloud.google.com/v1',
    kind: 'BackendConfig',
    metadata: { name },
    spec: { healthCheck: { requestPath } },
  };
  const annotations = { [CONFIG_ANNOTATION]: JSON.stringify({ default: name }) };
  return [
    { stage: 'network', description, change: { action: 'create', target: targetOf(object), object } },
    {
      stage: 'network',
      description: `Give ${titleOf(service)} that BackendConfig.`,
      change: mergePatch(service, { metadata: { annotations } }),
    },
  ];
}

function healthCheckOf(exposure: Exposure, subject: Subject): Finding[] {
  const { workload, settings, surroundings } = subject;
  const config = surroundings.backendConfigs?.find((each) => nameOf(each) === configNameOf(exposure));
  const { port, requestPath } = config?.spec?.healthCheck ?? {};
  // A check on a port that the sidecar does not serve goes on as before.
  if (port !== undefined && port !== exposure.appPort) return [];
  const checker = `GKE's health check of ${titleOf(exposure.service)}`;
  const path = requestPath ?? probedPath(exposure, subject) ?? '/';
  const misdirected = (message: string) => [
    finding('gke-health-check', message, configureCheck(exposure, config, path)),
  ];

  if (port !== undefined) {
    return misdirected(
      `${checker} is fixed to port ${port}, which is not the sidecar's or the activator's, so it would not test what gets the requests. Remove healthCheck.port from its BackendConfig.`,
    );
  }
  if (requestPath === undefined && path !== '/') {
    return misdirected(
      `${checker} takes its path from a readiness probe on the serving port. With the sidecar there is none, so it would ask for / instead of ${path}. Set healthCheck.requestPath in a BackendConfig.`,
    );
  }
  const bare = path.replace(/\?.*/, '');
  if (settings.ignorePaths.includes(bare)) return [];
  const cause = `${checker} asks for ${bare} through the sidecar, so it would count as requests and keep the workload awake.`;
  // To ignore the root would leave real requests uncounted.
  if (bare === '/') {
    const fix =
      'Give it a path of its own with healthCheck.requestPath in a BackendConfig, and list that in tidegate.dev/ignore-paths.';
    return [finding('gke-check-counted', `${cause} ${fix}`)];
  }
  const step = annotateTemplate(workload, "Leave the load balancer's checks uncounted.", {
    'ignore-paths': [...settings.ignorePaths, bare].join(','),
  });
  return [finding('gke-check-counted', `${cause} List the path in tidegate.dev/ignore-paths.`, [step])];
}

export const gkeHealthChecks: Rule = (subject) =>
  balancedExposures(subject).flatMap((exposure) => healthCheckOf(exposure, subject));

/** GKE's own rule lists the numbers that it found when it last looked at the Ingress, and new pods do not make it look. */
export const gkeFirewall: Rule = (subject) => {
  const ports = [...new Set(balancedExposures(subject).map(({ proxied }) => proxied?.sidecarPort))].join(', ');
  if (ports === '') return [];
  const zero = 'keep min-scale at 1 or more unless you have seen the load balancer reach the activators';
  if (subject.sidecar.capture === 'redirect') {
    const message = `GKE's firewall rule knows the app's port, and not the activators'. Allow theirs from ${GOOGLE_RANGES}, and ${zero}.`;
    return [finding('gke-firewall', message)];
  }
  const message = `GKE's firewall rule knows the app's port, and may learn late of the sidecar's (${ports}) and the activators'. Allow them from ${GOOGLE_RANGES}, and ${zero}.`;
  const description = `Add a firewall rule that allows TCP port ${ports} from ${GOOGLE_RANGES} to the cluster's nodes.`;
  return [finding('gke-firewall', message, [{ stage: 'network', description }])];
};
