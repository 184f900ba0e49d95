// One workload in an imagined cluster, which carries out each plan so that a test can tell a story.
import { injectSidecar } from '@tidegate/workload-rules';
import { observe } from '../cluster/observation.ts';
import { afterScaling } from '../plan/memory.ts';
import { planWorkload } from '../plan/plan.ts';

export const PORT = 20_001;

const prefixed = (keys) => Object.fromEntries(Object.entries(keys).map(([key, text]) => [`tidegate.dev/${key}`, text]));

export const activator = (name, fields = {}) => ({
  namespace: 'system',
  name,
  addresses: [`10.1.0.${name.length}`],
  listening: { 'web:80': PORT },
  ...fields,
});

export const HPA = {
  kind: 'HorizontalPodAutoscaler',
  metadata: { name: 'web' },
  spec: { scaleTargetRef: { name: 'web' } },
};

export function createScene({ replicas = 1, keys = {}, selector = true } = {}) {
  const template = {
    metadata: { labels: { app: 'web', 'tidegate.dev/enabled': 'true' } },
    spec: { containers: [{ name: 'app', ports: [{ name: 'http', containerPort: 8080 }] }] },
  };
  const sidecar = { image: 'tidegate', nats: ['nats://nats'] };
  const injected = injectSidecar(template, { workloadName: 'web', sidecar, defaults: {} }).pod;
  const metadata = { namespace: 'shop', name: 'web', uid: 'uid' };

  const scene = {
    workload: {
      kind: 'Deployment',
      metadata: { ...metadata, generation: 1, annotations: prefixed(keys) },
      spec: { replicas, template },
    },
    service: {
      kind: 'Service',
      metadata: { ...metadata, annotations: selector ? {} : prefixed({ workload: 'web' }) },
      spec: {
        selector: selector ? { app: 'web' } : undefined,
        ports: [{ name: 'http', port: 80, targetPort: 'http' }],
      },
    },
    autoscalers: [],
    pods: [],
    /** The pods that Kubernetes' own slice lists. */
    listed: [],
    facts: {
      ourSlices: [],
      activators: [activator('one')],
      ports: { 'web:80': PORT },
      state: undefined,
      memory: {},
      delivery: undefined,
      defaults: {},
      clusterPause: undefined,
      isViewCurrent: true,
      nowMs: 0,
    },

    get replicas() {
      return scene.workload.spec.replicas;
    },
    setReplicas(count) {
      scene.workload.spec.replicas = count;
      scene.workload.metadata.generation++;
    },
    annotate: (more) => Object.assign(scene.workload.metadata.annotations, prefixed(more)),
    unlabel: () => delete template.metadata.labels['tidegate.dev/enabled'],
    setReadyPods(count, { listed = true, sidecars = true } = {}) {
      scene.pods = Array.from({ length: count }, (_, index) => ({
        metadata: { namespace: 'shop', name: `web-${index}` },
        spec: (sidecars ? injected : template).spec,
        status: { podIP: `10.2.0.${index}`, conditions: [{ type: 'Ready', status: 'True' }] },
      }));
      scene.listed = listed && selector ? scene.pods : [];
    },
    /** A decision made now, for the present number. It is fresh for 10 s. */
    decide(desiredReplicas, fields = {}) {
      const madeAtMs = scene.facts.nowMs;
      const decision = { replicas: scene.replicas, desiredReplicas, routing: 'SERVE', explanation: 'Why.', ...fields };
      scene.facts.delivery = { decision, isFresh: () => scene.facts.nowMs - madeAtMs <= 10_000 };
    },
    /** What our slices point at. */
    targets: () => scene.facts.ourSlices.flatMap(({ endpoints }) => endpoints.map(({ targetRef }) => targetRef.name)),

    /** Plans and carries out until nothing is left to write, and gives the last plan. */
    settle(afterMs = 0) {
      const { facts, workload } = scene;
      facts.nowMs += afterMs;
      const view = {
        surroundingsOf: () => ({
          services: [scene.service],
          workloads: [workload],
          autoscalers: scene.autoscalers,
          networkPolicies: [],
        }),
        podsOf: () => scene.pods,
        otherSlices: () => [{ endpoints: scene.listed.map(({ metadata }) => ({ targetRef: metadata })) }],
      };
      for (let round = 0; round < 5; round++) {
        const plan = planWorkload({ ...facts, ...observe(workload, view, {}) });
        Object.assign(facts, { state: plan.state, memory: plan.memory });
        for (const { verb, slice } of plan.slices) {
          facts.ourSlices = facts.ourSlices.filter(({ metadata }) => metadata.name !== slice.metadata.name);
          if (verb !== 'delete') facts.ourSlices.push(slice);
        }
        if (plan.scale) {
          scene.setReplicas(plan.scale.replicas);
          facts.memory = afterScaling(facts.memory, plan.scale.replicas, facts.nowMs);
        } else if (plan.slices.length === 0) return plan;
      }
      throw new Error('the plans never stop writing');
    },
    /** Keeps deciding the same, once a second. */
    insist(desiredReplicas, seconds) {
      for (let second = 0; second < seconds; second++) {
        scene.decide(desiredReplicas);
        scene.settle(1000);
      }
      return scene.settle();
    },
    sleep() {
      scene.insist(0, 35);
      scene.setReadyPods(0);
      return scene.settle();
    },
    changeLeader: () => Object.assign(scene.facts, { memory: {}, delivery: undefined }),
  };
  scene.setReadyPods(replicas);
  scene.settle();
  return scene;
}
