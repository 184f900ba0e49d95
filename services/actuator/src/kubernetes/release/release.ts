import { messageOf } from '@tidegate/base';
import { POLICY_PREFIX, scalingKeys } from '@tidegate/core/policy';
import { isConflict, type KubernetesClient, resources } from '@tidegate/kubernetes';
import { pause } from '@tidegate/runtime';
import {
  hasSelector,
  RELEASED_ANNOTATION,
  type Service,
  WORKLOAD_ANNOTATION,
  type Workload,
} from '@tidegate/workload-rules';
import { isOptedIn, replicasOf, resourceOf, writeScale } from '../cluster/workload.ts';
import { OUR_SLICES, readyEndpoints, SERVICE_LABEL, serviceNameOf, workloadNameOf } from '../routing/slices.ts';
import { type Managed, reread } from './managed.ts';

const POLL_MS = 500;
const MOST_CONFLICTS = 10;

export interface Outcome {
  namespace: string;
  name: string;
  released: boolean;
  /** What was done, in order. */
  steps: string[];
  error?: string;
}

export interface ReleaseOptions {
  client: KubernetesClient;
  /** How long to wait for a ready pod. */
  timeoutMs: number;
  /** Remove our slices even where no pod became ready. */
  force: boolean;
  dryRun: boolean;
  signal: AbortSignal;
}

/** Whether somebody chose its zero. Where nothing tells, it is taken for ours. */
function isStopped(workload: Workload, { state, slices }: Managed): boolean {
  const annotations = { ...workload.spec.template.metadata?.annotations, ...workload.metadata.annotations };
  if (replicasOf(workload) > 0) return false;
  if (annotations[POLICY_PREFIX + scalingKeys.pausedReplicas.name] === '0') return true;
  if (state && state.uid === workload.metadata.uid) return state.sleptAtGeneration === undefined;
  return !isOptedIn(workload) && slices.length === 0;
}

/** A running actuator may be waking it at the same moment. */
async function wake(client: KubernetesClient, workload: Workload): Promise<void> {
  for (let conflicts = 0; ; conflicts++) {
    const current = await reread(client, workload);
    if (!current || replicasOf(current) > 0) return;
    try {
      return await writeScale(client, current, 1);
    } catch (error) {
      if (!isConflict(error) || conflicts >= MOST_CONFLICTS) throw error;
    }
  }
}

/** The selector that makes Kubernetes fill a Service as we did. */
function selectorFor({ kind, metadata, spec }: Workload, service: Service): Record<string, string> {
  const { matchLabels = {}, matchExpressions = [] } = spec.selector ?? {};
  if (spec.selector && matchExpressions.length === 0) return matchLabels;
  throw new Error(
    `${kind} ${metadata.name} does not select its pods by labels alone; give the Service ${service.metadata.name} a selector yourself`,
  );
}

async function isServed(client: KubernetesClient, namespace: string, serviceName: string): Promise<boolean> {
  const slices = await client.list(resources.endpointSlices, {
    namespace,
    labelSelector: `${SERVICE_LABEL}=${serviceName}`,
  });
  return slices.some((slice) => workloadNameOf(slice) === undefined && readyEndpoints(slice).length > 0);
}

/** Needs no running actuator, and does no harm beside one. Running it again finishes what it could not. */
export async function release(managed: Managed, options: ReleaseOptions): Promise<Outcome> {
  const { id, workloads, slices } = managed;
  const { client, timeoutMs, force, dryRun, signal } = options;
  const [namespace = '', name = ''] = id.split('/');
  const steps: string[] = [];
  async function step(description: string, act: () => Promise<unknown>): Promise<void> {
    if (!dryRun) await act();
    steps.push(description);
  }

  /** Gives whether it is to have pods. */
  async function handBack(workload: Workload): Promise<boolean> {
    const services = await client.list(resources.services, { namespace });
    const filled = services.filter(
      (each) => !hasSelector(each) && each.metadata.annotations?.[WORKLOAD_ANNOTATION] === name,
    );
    for (const service of filled) {
      const patch = { spec: { selector: selectorFor(workload, service) } };
      await step(`give the Service ${service.metadata.name} a selector`, () =>
        client.patch(resources.services, service.metadata, patch),
      );
    }
    let current: Workload | undefined = workload;
    if (isOptedIn(workload)) {
      const patch = { metadata: { annotations: { [RELEASED_ANNOTATION]: 'true' } } };
      await step('mark it as released', async () => {
        await client.patch(resourceOf(workload), workload.metadata, patch);
        // It may have gone to zero before the mark. One that was there already is dealt with below, whoever is first.
        if (replicasOf(workload) > 0) current = await reread(client, workload);
      });
    }
    if (!current) return false;
    if (replicasOf(current) > 0) return true;
    // Taken as it was listed: one that had pods then has just gone to zero by our doing.
    if (isStopped(workload, managed)) {
      steps.push('leave it at 0, where somebody else put it');
      return false;
    }
    await step('scale it to 1', () => wake(client, workload));
    return true;
  }

  async function waitUntilServed(serviceNames: string[]): Promise<void> {
    const deadlineMs = performance.now() + timeoutMs;
    for (const serviceName of serviceNames) {
      while (!(await isServed(client, namespace, serviceName))) {
        if (signal.aborted) throw new Error('interrupted');
        if (performance.now() < deadlineMs) await pause(POLL_MS, signal);
        else if (force) return;
        else
          throw new Error(
            `the Service ${serviceName} has no ready pod yet, so our EndpointSlices stay; run this again, or add --force`,
          );
      }
    }
  }

  try {
    if (workloads.length === 0)
      steps.push('find no workload of this name; if it is of another kind, pass --workload-kind');
    let hasPods = false;
    for (const workload of workloads) hasPods = (await handBack(workload)) || hasPods;
    // Listed again, since an actuator may have written one before it saw the mark.
    const ours = async () =>
      (await client.list(resources.endpointSlices, { namespace, labelSelector: OUR_SLICES })).filter(
        (slice) => workloadNameOf(slice) === name,
      );
    const serviceNames = [...new Set([...slices, ...(await ours())].map(serviceNameOf))];
    if (hasPods && !dryRun) await waitUntilServed(serviceNames);
    for (const { metadata } of await ours()) {
      await step(`delete the EndpointSlice ${metadata.name}`, () => client.delete(resources.endpointSlices, metadata));
    }
    return { namespace, name, released: !dryRun, steps };
  } catch (error) {
    return { namespace, name, released: false, steps, error: messageOf(error) };
  }
}
