// What `tidegate convert` prints is applied as it is. Neither KEDA nor Knative is installed, so none of theirs may be left.
import { tidegate } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { deployment, type Resource, service } from '../support/index.ts';
import type { Stage } from './sources.ts';

const WORKER = { image: 'inert', ports: undefined, readinessProbe: undefined };

const scaler = (apiVersion: string, kind: string, spec: Resource): Resource => ({
  apiVersion,
  kind,
  metadata: { name: 'web' },
  spec: { scaleTargetRef: { kind: 'Deployment', name: 'web' }, ...spec },
});

export function testConverted(stage: Stage) {
  async function apply(name: string, ...objects: Resource[]) {
    const { cluster, system } = stage();
    const namespace = await cluster.createNamespace(name);
    const input = objects.map((object) => JSON.stringify(object)).join('\n');
    const { code, stdout } = await tidegate(['convert', '-f', '-', '--allow-loss'], { input });
    expect(code).toBe(0);
    await cluster.kubectl(['apply', '-n', namespace, '-f', '-'], stdout);
    return system.workload(namespace, 'web');
  }

  async function growsUnderLoad(name: string, ...objects: Resource[]) {
    const workload = await apply(name, ...objects);
    await workload.settlesAt(1);
    const port = stage().cluster.service(name, 'web');
    await workload.until('has an endpoint', () => port.endpoints().length > 0);
    const load = port.load({ clients: 4, holdMs: 1000 });
    await workload.settlesAt(2).finally(load.stop);
    expect(load.tally.failures).toEqual([]);
  }

  test('converted from an HPA scales on CPU', async () => {
    const container = { ...WORKER, resources: { requests: { cpu: '100m' } } };
    const hpa = scaler('autoscaling/v1', 'HorizontalPodAutoscaler', {
      maxReplicas: 5,
      targetCPUUtilizationPercentage: 50,
    });
    const workload = await apply('from-hpa', deployment('web', { container }), hpa);
    stage().sources.metrics.serve('from-hpa', async () =>
      (await workload.pods()).map((pod, _, all) => ({
        pod,
        used: { app: { cpu: `${Math.floor(100 / all.length)}m` } },
      })),
    );
    await workload.settlesAt(2);
  });

  test('converted from a ScaledObject wakes for its queue', async () => {
    const { redis, redisServer } = stage().sources;
    const metadata = { address: new URL(redisServer).host, listName: 'converted', listLength: '2' };
    const scaled = scaler('keda.sh/v1alpha1', 'ScaledObject', { triggers: [{ type: 'redis', metadata }] });
    const workload = await apply('from-keda', deployment('web', { replicas: 0, container: WORKER }), scaled);
    await workload.decides('on an empty list', ({ loadKnown, desiredReplicas }) => loadKnown && desiredReplicas === 0);
    await redis('RPUSH', 'converted', 'a', 'b', 'c', 'd');
    await workload.settlesAt(2);
  });

  test('converted from an HTTPScaledObject scales on requests', () => {
    const spec = { replicas: { min: 1, max: 2 }, scalingMetric: { concurrency: { targetValue: 2 } } };
    return growsUnderLoad(
      'from-keda-http',
      deployment('web'),
      service('web'),
      scaler('http.keda.sh/v1alpha1', 'HTTPScaledObject', spec),
    );
  });

  test('converted from a Knative Service scales on requests', () => {
    const annotations = Object.fromEntries(
      Object.entries({ minScale: '1', maxScale: '2', target: '2' }).map(([name, text]) => [
        `autoscaling.knative.dev/${name}`,
        text,
      ]),
    );
    const template = { metadata: { annotations }, spec: { containers: [{ image: 'test-app' }] } };
    return growsUnderLoad('from-knative', {
      apiVersion: 'serving.knative.dev/v1',
      kind: 'Service',
      metadata: { name: 'web' },
      spec: { template },
    });
  });
}
