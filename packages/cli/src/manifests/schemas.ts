// Files have not been through an API server, so the fields that the rules read are checked here.
import { ROLLOUT, readQuantity, typeOf, type WorkloadKind } from '@tidegate/workload-rules';
import { z } from 'zod';

const some = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).partial();

const text = z.string({
  error: ({ input }) => (input === undefined ? undefined : 'must be text, so put it in quotes'),
});
const labels = z.record(text, text);
const name = text.regex(/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/, 'must be lower-case letters, digits, dashes and dots');
const port = z.int().min(0).max(65_535);
const portReference = z.union([port, text], { error: "must be a port's name or number" });

const metadata = some({
  name: text,
  namespace: text,
  labels,
  annotations: labels,
  ownerReferences: z.array(z.object({ kind: text, name: text })),
  managedFields: z.array(some({ manager: text })),
});
const named = z.object({ metadata: metadata.extend({ name }) });

const selector = some({
  matchLabels: labels,
  matchExpressions: z.array(z.object({ key: text, operator: text, values: z.array(text).optional() })),
});

const quantities = z.record(
  text,
  z.custom<string>((given) => readQuantity(String(given)) !== undefined, 'must be a quantity, such as 100m or 128Mi'),
);
const resources = some({ requests: quantities, limits: quantities });

const call = z.object({ port: portReference });
const handler = some({ httpGet: call, tcpSocket: call, grpc: z.object({ port }) });
const container = some({
  args: z.array(z.unknown()),
  ports: z.array(z.object({ containerPort: port, name: text.optional() })),
  resources,
  livenessProbe: handler,
  readinessProbe: handler,
  startupProbe: handler,
  lifecycle: some({ postStart: handler, preStop: handler }),
}).extend({ name: text });

const podSpec = some({
  initContainers: z.array(container.extend({ args: z.array(text).optional() })),
  volumes: z.array(z.object({ name: text })),
  terminationGracePeriodSeconds: z.int(),
  resources,
}).extend({ containers: z.array(container).min(1) });

const peer = some({ podSelector: selector, namespaceSelector: selector });
const networkRules = z.array(
  some({ from: z.array(peer), to: z.array(peer), ports: z.array(some({ port: portReference, endPort: port })) }),
);
const scrapes = z.array(some({ port: text, path: text }));
const scope = z.object({ scopeName: text, operator: text, values: z.array(text).optional() });
const range = some({
  min: quantities,
  max: quantities,
  default: quantities,
  defaultRequest: quantities,
  maxLimitRequestRatio: quantities,
}).extend({ type: text });
const routeBackend = z.object({ name: text });
const ingressBackend = some({ service: z.object({ name: text }) });
const ingressRule = some({ http: z.object({ paths: z.array(z.object({ backend: ingressBackend })) }) });

const addedMetadata = some({ labels });
const rolloutSpec = some({
  workloadRef: z.object({ kind: text, name: text }),
  strategy: some({
    blueGreen: some({ activeMetadata: addedMetadata, previewMetadata: addedMetadata }),
    canary: some({ stableMetadata: addedMetadata, canaryMetadata: addedMetadata }),
  }),
});

/** The template may be absent, or have no containers, where the object takes it from another. */
export function customSchema(kind: WorkloadKind): z.ZodType {
  const template = some({ metadata, spec: podSpec.extend({ containers: z.array(container).optional() }) });
  const atItsPath = kind.templatePath.reduceRight<z.ZodType>((inner, field) => some({ [field]: inner }), template);
  return (typeOf(kind) === typeOf(ROLLOUT) ? named.extend({ spec: rolloutSpec }) : named).and(atItsPath);
}

const scaleTargetRef = some({ kind: text, name: text, deploymentName: text, deployment: text }).refine(
  ({ name, deploymentName, deployment }) => name ?? deploymentName ?? deployment,
  { path: ['name'], error: 'is missing' },
);

/** Knative fills in a container's name, and the ports of its probes. */
const revisionSpec = z.object({
  initContainers: z.array(z.object({})).optional(),
  containers: z
    .array(some({ name: text, ports: z.array(some({ containerPort: port })), env: z.array(z.object({ name: text })) }))
    .min(1),
});

export const schemas = {
  workloads: named.extend({
    spec: z.object({
      selector: z.object({}).optional(),
      template: z.object({ metadata: metadata.optional(), spec: podSpec }),
    }),
  }),
  services: named.extend({
    spec: some({
      selector: labels,
      ports: z.array(some({ name: text, appProtocol: text, targetPort: portReference }).extend({ port })),
    }),
  }),
  autoscalers: named.extend({ spec: z.object({ scaleTargetRef }) }),
  // The first versions of Knative had no template here, and those are not converted.
  knativeServices: named.extend({
    spec: some({ template: z.object({ metadata: metadata.optional(), spec: revisionSpec }) }),
  }),
  networkPolicies: named.extend({
    spec: some({ podSelector: selector, policyTypes: z.array(text), ingress: networkRules, egress: networkRules }),
  }),
  monitors: named.extend({ spec: some({ selector, endpoints: scrapes, podMetricsEndpoints: scrapes }) }),
  quotas: named.extend({
    spec: some({ hard: quantities, scopes: z.array(text), scopeSelector: some({ matchExpressions: z.array(scope) }) }),
  }),
  limitRanges: named.extend({ spec: some({ limits: z.array(range) }) }),
  openShiftRoutes: named.extend({
    spec: some({ alternateBackends: z.array(routeBackend), port: some({ targetPort: portReference }) }).extend({
      to: routeBackend,
    }),
  }),
  ingresses: named.extend({ spec: some({ defaultBackend: ingressBackend, rules: z.array(ingressRule) }) }),
  backendConfigs: named.extend({ spec: some({ healthCheck: some({ port, requestPath: text }) }).optional() }),
  namespaces: named,
};
