// A Knative Service, which becomes a Deployment and a Service. What Knative's controller adds to a pod is added here.
import { parseDurationMs, SECOND_MS } from '@tidegate/base';
import { KNATIVE_PREFIX, objectiveKeys, policyKeys } from '@tidegate/core/policy';
import type { Container, KnativeService, Labels, Metadata, Service, Workload } from '../objects.ts';
import { type Draft, inSeconds } from './draft.ts';
import type { Field } from './field.ts';
import type { KnativeSource } from './sources.ts';

const DEFAULT_PORT = 8080;
const PROGRESS_DEADLINE = 'serving.knative.dev/progress-deadline';
/** The annotations that are settings of Knative or of Cloud Run. Those that say who made the object are not. */
const SETTING = /^(?!client\.|.*\/(creator|lastModifier)$)([\w.-]+\.)?(knative\.dev|run\.googleapis\.com)\//;
const SELECTOR_LABELS = ['app', 'app.kubernetes.io/name', 'app.kubernetes.io/instance'];

/** The class `hpa` reads `metric`, `target` and `window` in its own way. */
function convertHpaClass(annotations: Field, draft: Draft): void {
  const [metric, target, window] = [
    annotations.at(`${KNATIVE_PREFIX}metric`),
    annotations.at(`${KNATIVE_PREFIX}target`),
    annotations.at(`${KNATIVE_PREFIX}window`),
  ];
  const [name = 'cpu', amount] = [metric.text(), target.number()];
  if (name === 'memory' && amount) draft.carry(target, { 'memory-target': `${amount}Mi` });
  else if (name === 'cpu' || amount === undefined) draft.carry(target, { 'cpu-target': `${Math.ceil(amount ?? 80)}%` });
  else target.lose(`It is for the custom metric ${name}. Set app-metric or query, with this as its target.`, name);
  if (name !== 'cpu' && amount === undefined) metric.lose('It has no effect without a target.');
  draft.carry(window, { 'scale-down-delay': window.text() ?? '5m' });
}

function convertAutoscaling(annotations: Field, draft: Draft): KnativeSource['class'] {
  const given = annotations.at(`${KNATIVE_PREFIX}class`);
  given.loseUnless(
    ['kpa.autoscaling.knative.dev', 'hpa.autoscaling.knative.dev'],
    'Tidegate takes the place of this autoscaler too.',
  );
  const isHpa = given.text()?.startsWith('hpa.');
  if (isHpa) convertHpaClass(annotations, draft);
  for (const { name, knative: [spelling, ...legacy] = [] } of policyKeys) {
    if (!spelling || (isHpa && ['metric', 'target', 'window'].includes(name))) continue;
    const field = annotations.at(KNATIVE_PREFIX + spelling, ...legacy.map((each) => KNATIVE_PREFIX + each));
    const text = field.text()?.replace('weightedExponential', 'weighted-exponential');
    draft.carry(field, { [name]: isHpa && name === 'min-scale' && text === '0' ? 1 : text });
  }
  draft.suggest('min-scale', isHpa ? '1' : '0');
  draft.suggest('max-scale', '0');
  const hasObjective = draft.ownValue(objectiveKeys.latencyObjectiveMs.name) !== undefined;
  if (!isHpa && hasObjective)
    draft.notes.add("It sets latency-objective, which Knative's algorithm cannot follow, so adaptive scales it.");
  else if (!isHpa) draft.suggest('algorithm', 'knative');
  draft.notes.add(
    "The defaults are those of a new Knative. Put any that your config-autoscaler changes in the chart's defaults.",
  );
  return isHpa ? 'hpa' : 'kpa';
}

function convertLimits(revision: Field, draft: Draft): void {
  const concurrency = revision.at('containerConcurrency');
  draft.carry(concurrency, { 'concurrency-limit': concurrency.count() });
  const [whole, start, idle] = [
    revision.at('timeoutSeconds'),
    revision.at('responseStartTimeoutSeconds'),
    revision.at('idleTimeoutSeconds'),
  ];
  const seconds = (field: Field) => (field.count() ? inSeconds(field.count() ?? 0) : undefined);
  draft.carry(start.count() ? start : whole, { timeout: seconds(start) ?? seconds(whole) });
  draft.carry(whole, { 'drain-timeout': seconds(whole) });
  draft.carry(idle, { 'stream-timeout': seconds(idle) });
  if (whole.isGiven)
    draft.notes.add(
      'timeout limits the wait for a reply and each pause in it, so a reply that keeps coming is not cut off.',
    );
}

function loseRouting({ metadata }: KnativeService, spec: Field, draft: Draft): void {
  const traffic = spec.at('traffic');
  const [first, ...others] = traffic.items();
  const isPlain = others.length === 0 && !first?.at('tag').isGiven && !first?.at('revisionName').isGiven;
  if (isPlain) traffic.take();
  else traffic.lose('A Deployment runs one version. Split traffic in a Gateway, or with an Argo Rollout.');
  if (
    !Object.entries(metadata.labels ?? {}).some(
      ([name, text]) => name.endsWith('knative.dev/visibility') && text === 'cluster-local',
    )
  ) {
    draft.lost.push({
      what: 'the external URL',
      why: `Tidegate has no ingress. Point an Ingress or a Gateway at Service ${metadata.name}.`,
    });
  }
  draft.notes.add(
    `Knative has its own Service named ${metadata.name}. To run both while you move the traffic, apply the new objects under another name or in another namespace.`,
  );
}

/** Knative lets a probe leave its port out, and probes the port itself where there is no probe. */
function servingContainer(container: Container, name: string): Container {
  const [{ containerPort = DEFAULT_PORT, ...port } = {}] = container.ports ?? [];
  const variables = { PORT: `${containerPort}`, K_SERVICE: name, K_CONFIGURATION: name, K_REVISION: name };
  const { env = [], readinessProbe = {} } = container;
  const added = Object.entries(variables).filter(([variable]) => !env.some((each) => each.name === variable));
  const withPort = (probe: NonNullable<Container['readinessProbe']>) => {
    const handler = (['httpGet', 'tcpSocket', 'grpc'] as const).find((each) => probe[each]) ?? 'tcpSocket';
    return probe.exec
      ? probe
      : { ...probe, [handler]: { ...probe[handler], port: probe[handler]?.port || containerPort } };
  };
  return {
    ...container,
    ports: [{ name: 'http', ...port, containerPort }],
    env: [...env, ...added.map(([variable, value]) => ({ name: variable, value }))],
    // Kubernetes would wait 10 seconds between probes, and so would a request that wakes the workload.
    readinessProbe: withPort({ ...readinessProbe, periodSeconds: readinessProbe.periodSeconds || 1 }),
    ...(container.livenessProbe && { livenessProbe: withPort(container.livenessProbe) }),
    ...(container.startupProbe && { startupProbe: withPort(container.startupProbe) }),
  };
}

function withoutSettings({ labels = {}, annotations = {} }: Metadata): Pick<Metadata, 'labels' | 'annotations'> {
  const kept = (all: Labels) => Object.entries(all).filter(([name]) => !SETTING.test(name));
  const parts = Object.entries({ labels: kept(labels), annotations: kept(annotations) });
  return Object.fromEntries(parts.flatMap(([part, all]) => (all.length > 0 ? [[part, Object.fromEntries(all)]] : [])));
}

/** The Deployment and the Service that run the same pods, with no policy yet. */
export function plainObjectsFor({ metadata, spec: { template } }: KnativeService): {
  workload: Workload;
  service: Service;
} {
  const { name, namespace } = metadata;
  const { containerConcurrency, timeoutSeconds, responseStartTimeoutSeconds, idleTimeoutSeconds, ...pod } =
    template.spec;
  const serving = Math.max(
    0,
    pod.containers.findIndex(({ ports }) => ports?.length),
  );
  const containers = pod.containers.map((given, index) => {
    const container = {
      ...given,
      name: given.name || (pod.containers.length > 1 ? `user-container-${index}` : 'user-container'),
    };
    return index === serving ? servingContainer(container, name) : container;
  });
  const initContainers = pod.initContainers?.map((each, index) => ({
    ...each,
    name: each.name || `init-container-${index}`,
  }));
  const podMetadata = withoutSettings(template.metadata ?? {});
  const selector = {
    [SELECTOR_LABELS.find((label) => (podMetadata.labels?.[label] ?? name) === name) ?? 'workload']: name,
  };
  const deadlineMs = parseDurationMs(template.metadata?.annotations?.[PROGRESS_DEADLINE] ?? '');
  const own = withoutSettings(metadata);
  const identity = { name, ...(namespace && { namespace }), ...(own.labels && { labels: own.labels }) };
  const portName = containers[serving]?.ports?.[0]?.name ?? 'http';
  return {
    workload: {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { ...identity, ...own },
      spec: {
        selector: { matchLabels: selector },
        ...(deadlineMs && { progressDeadlineSeconds: Math.ceil(deadlineMs / SECOND_MS) }),
        template: {
          metadata: { ...podMetadata, labels: { ...podMetadata.labels, ...selector } },
          spec: { enableServiceLinks: false, ...pod, containers, ...(initContainers && { initContainers }) },
        },
      },
    },
    service: {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: identity,
      spec: {
        selector,
        ports: [
          {
            name: 'http',
            port: 80,
            targetPort: portName,
            ...(portName === 'h2c' && { appProtocol: 'kubernetes.io/h2c' }),
          },
        ],
      },
    },
  };
}

export function convertKnativeSettings(knative: KnativeService, draft: Draft): KnativeSource {
  const { metadata = {}, spec: given } = knative.spec.template;
  const { template, ...rest } = knative.spec;
  draft.needsRequests = true;
  draft.openAnnotations(knative.metadata, SETTING);
  const annotations = draft.openAnnotations(metadata, SETTING, 'spec.template.metadata');
  if (parseDurationMs(metadata.annotations?.[PROGRESS_DEADLINE] ?? '')) annotations.at(PROGRESS_DEADLINE).take();
  if (metadata.name)
    draft.lost.push({
      what: 'spec.template.metadata.name',
      why: 'A Deployment has no named revisions. Put the version in a label.',
    });
  const revision = draft.open(given, 'spec.template.spec');
  convertLimits(revision, draft);
  // The rest of it is the pod's, and is copied.
  revision.take();
  const autoscalerClass = convertAutoscaling(annotations, draft);
  loseRouting(knative, draft.open(rest, 'spec'), draft);
  const settings = { ...draft.settings };
  const [minReplicas, maxReplicas] = [Number(settings['min-scale'] ?? 0), Number(settings['max-scale'] ?? 0)];
  return { source: 'knative', class: autoscalerClass, minReplicas, maxReplicas, settings };
}
