// Tidegate and the controller manager's HPA, given the same pods and the same figures.
import { isSignedWith, reportKeyOf } from '@tidegate/bus/signature';
import { connect } from 'nats';
import { test } from 'vitest';
import { policy } from '../actuator/system.ts';
import { deployment, pathOf, type Resource } from '../support/index.ts';
import { type Installation, OPT_IN } from '../support/installation.ts';
import type { PodFigures } from '../support/metrics-api.ts';
import type { Stage } from './sources.ts';

const NAMESPACE = 'against-hpa';
const UNKNOWN = 'unknown';
const PATIENCE = { timeout: 180_000, interval: 1000 };

interface PodCase {
  /** By each container that runs. Without it, the pod has no figure. */
  used?: string;
  isPending?: boolean;
  isUnready?: boolean;
  /** Seconds since it started, and since its readiness changed. */
  started?: number;
  changed?: number;
  window?: string;
}

const at = (used: string, count = 1): PodCase[] => Array(count).fill({ used });
const MISSING = {};
const PENDING = { isPending: true };
/** It stays so however long the test takes. */
const YOUNG = { started: -600, changed: 1, window: '10m0s' };

const requesting = (cpu: string, memory = '1Gi') => ({ resources: { requests: { cpu, memory } } });
const mesh = (fields = {}) => ({
  initContainers: [{ name: 'mesh', image: 'inert', restartPolicy: 'Always', ...fields }],
});

/** The target, the pods, the number that both must give, and any change to the pods' spec. Each app requests a core. */
const CASES: Record<string, [string, PodCase[], number | typeof UNKNOWN, Resource?]> = {
  up: ['cpu 50%', [...at('900m'), ...at('1300m')], 5],
  down: ['cpu 50%', at('210m', 4), 2],
  'upper-edge': ['cpu 50%', at('559m', 2), 2],
  'past-upper-edge': ['cpu 50%', at('559000001n', 2), 3],
  'lower-edge': ['cpu 50%', at('450m', 10), 10],
  'past-lower-edge': ['cpu 50%', at('449m', 10), 9],
  'quantity-edge': ['cpu 500m', at('550m', 2), 2],
  'past-quantity-edge': ['cpu 500m', at('551m', 2), 3],
  'missing-up': ['cpu 50%', [...at('700m', 3), MISSING], 4],
  'missing-down': ['cpu 50%', [...at('100m', 4), MISSING], 3],
  'missing-above-100': ['cpu 200%', [...at('100m', 2), MISSING, MISSING], 3],
  'missing-quantity': ['cpu 200m', [...at('10m', 3), MISSING], 2],
  'missing-turns': ['cpu 50%', [...at('400m'), MISSING], 2],
  'pending-up': ['cpu 50%', [...at('700m', 3), PENDING], 4],
  'pending-down': ['cpu 50%', [...at('200m', 2), PENDING], 1],
  'starting-cpu': ['cpu 50%', [...at('1500m'), { used: '4', ...YOUNG }], 3],
  'never-ready': ['cpu 50%', [...at('1500m'), { used: '4', isUnready: true, changed: 3590 }], 3],
  'once-ready': ['cpu 50%', [...at('1500m'), { used: '1', isUnready: true, changed: 60 }], 5],
  'starting-memory': ['memory 50%', [...at('768Mi'), { used: '1280Mi', isUnready: true, ...YOUNG }], 4],
  'memory-quantity': ['memory 512Mi', at('200Mi', 3), 2],
  'native-sidecar': ['cpu 50%', at('750m', 2), 4, mesh(requesting('500m'))],
  'pod-level': ['cpu 50%', at('3', 2), 3, { resources: { requests: { cpu: '4' } } }],
  'no-request': ['cpu 50%', at('1', 2), UNKNOWN, mesh()],
  'no-figures': ['cpu 50%', [MISSING, PENDING], UNKNOWN],
};

function statusOf({ isUnready, started = 3600, changed = 3500 }: PodCase) {
  const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();
  const ready = { type: 'Ready', status: isUnready ? 'False' : 'True', lastTransitionTime: ago(changed) };
  return { phase: 'Running', startTime: ago(started), conditions: [ready] };
}

/** With nothing to slow it, so that its first answer is the arithmetic's. */
function autoscalerOf(name: string): Resource {
  const [resource, amount] = CASES[name][0].split(' ');
  const target = amount.endsWith('%')
    ? { type: 'Utilization', averageUtilization: Number.parseInt(amount, 10) }
    : { type: 'AverageValue', averageValue: amount };
  const atOnce = { stabilizationWindowSeconds: 0, policies: [{ type: 'Pods', value: 20, periodSeconds: 1 }] };
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
      maxReplicas: 20,
      metrics: [{ type: 'Resource', resource: { name: resource, target } }],
      behavior: { scaleUp: atOnce, scaleDown: atOnce },
    },
  };
}

/** `undefined` while it has no answer, or only a passing failure. */
function answerOf({ status }: Resource): number | typeof UNKNOWN | undefined {
  const [able, active] = ['AbleToScale', 'ScalingActive'].map((wanted) =>
    status.conditions?.find(({ type }: Resource) => type === wanted),
  );
  if (/missing request|did not receive metrics|no metrics returned/.test(active?.message)) return UNKNOWN;
  return able?.status === 'True' && active?.status === 'True' ? status.desiredReplicas : undefined;
}

/** Makes the workload of one case, and gives its pods' figures. */
async function arrange(stage: Stage, name: string): Promise<PodFigures[]> {
  const { cluster, system } = stage();
  const { api } = cluster;
  const [target, podCases, , spec] = CASES[name];
  const [resource, amount] = target.split(' ');
  const annotations = policy({ mode: 'shadow', [`${resource}-target`]: amount });
  // The test node leaves a pod with a selector alone, so its status is the test's to write.
  const podSpec = { nodeSelector: { node: 'none' }, ...spec };
  // On the template, so that no pod gets a sidecar even if the injector cannot read its workload in time.
  const podAnnotations = policy({ 'count-requests': 'false' });
  const template = { podLabels: OPT_IN, podAnnotations, podSpec, container: requesting('1') };
  await api.apply(deployment(name, { replicas: podCases.length, annotations, ...template }), NAMESPACE);
  const pods = await system.until(`${name} has its pods`, async () => {
    const made = await api.list('Pod', NAMESPACE, `app=${name}`);
    return made.length === podCases.length && made;
  });

  const figures: PodFigures[] = [];
  for (const [index, podCase] of podCases.entries()) {
    const [pod, { used, window, isPending }] = [pods[index], podCase];
    if (!isPending) await api.patch('Pod', NAMESPACE, `${pod.metadata.name}/status`, { status: statusOf(podCase) });
    const containers = [...pod.spec.containers, ...(pod.spec.initContainers ?? [])];
    const byContainer = containers.map((container) => [container.name, { [resource]: used }]);
    if (used) figures.push({ pod, window, used: Object.fromEntries(byContainer) });
  }
  return figures;
}

/** Only the actuator reports in this namespace. */
async function isNextReportSigned({ natsSettings, secret }: Installation): Promise<boolean> {
  const key = reportKeyOf((await secret('tidegate-reports')).secret, NAMESPACE);
  const { nats: servers, natsUser: user, natsPassword: pass } = natsSettings;
  const nats = await connect({ servers, user, pass });
  const { value: report } = await nats.subscribe(`tidegate.stats.${NAMESPACE}.*`)[Symbol.asyncIterator]().next();
  await nats.close();
  return isSignedWith(report.data, key);
}

export function testAgainstHpa(stage: Stage) {
  test('in shadow mode claims for CPU and memory what the HPA gives for the same figures', async ({ expect }) => {
    const { cluster, system, sources } = stage();
    const { api } = cluster;
    await cluster.createNamespace(NAMESPACE);
    const names = Object.keys(CASES);
    const expected = Object.fromEntries(Object.entries(CASES).map(([name, [, , answer]]) => [name, answer]));

    const figures = (await Promise.all(names.map((name) => arrange(stage, name)))).flat();
    sources.metrics.serve(NAMESPACE, () => figures);

    const decisionOf = (name: string) => system.bus.explain({ namespace: NAMESPACE, name });
    async function claims() {
      const all = await Promise.all(names.map(async (name) => (await decisionOf(name))?.claims[0]));
      return Object.fromEntries(all.map((claim, index) => [names[index], claim?.known ? claim.replicas : UNKNOWN]));
    }
    await expect.poll(claims, PATIENCE).toEqual(expected);
    const explanation = async () => (await decisionOf('no-request'))?.explanation;
    await expect.poll(explanation, PATIENCE).toMatch(/the container mesh requests no cpu/);
    expect(await isNextReportSigned(system)).toBe(true);

    // Only now, since an HPA changes the pods. For the same reason, only its first answer counts.
    const answers: typeof expected = {};
    cluster.watch('HorizontalPodAutoscaler', (autoscaler) => {
      const answer = answerOf(autoscaler);
      if (answer !== undefined) answers[autoscaler.metadata.name] ??= answer;
    });
    await api.apply(names.map(autoscalerOf), NAMESPACE);
    await system.until('every HPA has answered', () => Object.keys(answers).length === names.length);
    expect(answers).toEqual(expected);
    for (const kind of ['HorizontalPodAutoscaler', 'Deployment']) await api.call('DELETE', pathOf(kind, NAMESPACE));
  });
}
