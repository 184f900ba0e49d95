import { isDeepStrictEqual } from 'node:util';
import { messageOf, SECOND_MS } from '@tidegate/base';
import type { Annotations } from '@tidegate/core';
import { ApiError, isNotFound, type KubernetesClient, resources } from '@tidegate/kubernetes';
import { type Log, pause } from '@tidegate/runtime';
import { hasSelector, type Workload } from '@tidegate/workload-rules';
import type { BackendContext, Delivery } from '../backend.ts';
import { type Observation, observe } from './cluster/observation.ts';
import { whyUnseen } from './cluster/unseen.ts';
import type { ClusterView } from './cluster/view.ts';
import { chooseWorkload, idOf, isOptedIn, replicasOf, writeScale } from './cluster/workload.ts';
import { dueClearances } from './events/clearances.ts';
import { missedPods } from './events/missed-pods.ts';
import type { EventRecorder, EventText } from './events/recorder.ts';
import { dueWarnings } from './events/warnings.ts';
import { costPatches } from './plan/deletion-cost.ts';
import { afterScaling, type LeaderMemory } from './plan/memory.ts';
import { type Plan, planWorkload } from './plan/plan.ts';
import type { ActivatorWatch } from './routing/activators.ts';
import { assignPorts, type PortRange } from './routing/ports.ts';
import { attemptWrites, ECHO_MS, type SliceAttempt, writeSlice } from './routing/slice-writer.ts';
import { portsOf, type SliceWrite, sliceWrites } from './routing/slices.ts';
import type { StateStore } from './state/store.ts';

const RETRY_MS = 30 * SECOND_MS;
/** No change of a workload that we cannot see is announced, and the activators must leave when it gets pods. */
const UNSEEN_POLL_MS = SECOND_MS;
const MOST_WARNINGS = 32;

export interface ReconcilerOptions extends BackendContext {
  client: KubernetesClient;
  view: ClusterView;
  store: StateStore;
  activators: ActivatorWatch;
  events: EventRecorder;
  defaults: Annotations;
  systemNamespace: string;
  activatorPorts: PortRange;
  log: Log;
  signal: AbortSignal;
}

/** What the leader holds of one revision, for as long as it leads. */
export interface TrackedRevision {
  uid?: string;
  memory: LeaderMemory;
  delivery?: Delivery;
  observation?: Observation;
  plan?: Plan;
  /** The version that our last scale write replaced. While the view shows it, the view is behind. */
  replacedVersion?: string;
  sliceAttempt?: SliceAttempt;
  /** The ports in its slices when this leader first saw it. */
  workingPorts: number[];
  /** The Warnings given that are no part of a plan. */
  warned: Set<string>;
  /** The uids of the pods that have had a Warning for lacking their sidecar. */
  missedPods?: ReadonlySet<string | undefined>;
}

/** Makes each revision's plan, and carries it out in an order that is safe to interrupt anywhere. */
export function createReconciler(options: ReconcilerOptions) {
  const { client, view, store, activators, events, registry, defaults, systemNamespace, log, signal } = options;
  const revisions = new Map<string, TrackedRevision>();
  const unseen = new Set<string>();

  function warnOnce(tracked: TrackedRevision, workload: Workload, code: string, message: string): void {
    const key = `${workload.metadata.uid}/${code}/${message}`;
    if (tracked.warned.has(key) || tracked.warned.size >= MOST_WARNINGS) return;
    warn(workload, { code, message });
    tracked.warned.add(key);
  }

  function warn(workload: Workload, { code, message }: Omit<EventText, 'type'>): void {
    log.warn({ revision: idOf(workload), code }, message);
    events.record(workload, { type: 'Warning', code, message });
  }

  /** Writes the Events that are due, and gives the time at which the next may be. */
  function reportTroubles(tracked: TrackedRevision, workload: Workload, { troubles, memory }: Plan): number {
    const nowMs = performance.now();
    const warnings = dueWarnings(memory.troubles ?? new Map(), troubles, nowMs);
    // One that has opted out has no troubles only because nobody looks any more.
    const open = isOptedIn(workload) ? memory.openConditions : undefined;
    const clearances = dueClearances(open ?? new Map(), troubles, warnings.history, nowMs);
    tracked.memory = { ...memory, troubles: warnings.history, openConditions: clearances.open };
    for (const trouble of warnings.due) warn(workload, trouble);
    for (const event of clearances.due) events.record(workload, event);
    return Math.min(warnings.againAtMs, clearances.againAtMs);
  }

  function reportMissedPods(tracked: TrackedRevision, { pods, assessment }: Observation): void {
    const { due, told } = missedPods(assessment.sidecarRole ? pods : [], tracked.missedPods);
    tracked.missedPods = told;
    for (const { pod, event } of due) events.record(pod, event);
  }

  function planNow(tracked: TrackedRevision, observation: Observation): Plan {
    const id = idOf(observation.workload);
    const saved = store.get(id);
    return planWorkload({
      ...observation,
      ourSlices: view.ourSlices(id),
      activators: activators.statusFor(id),
      // A workload that is made again under its name takes over the ports, and nothing else.
      ports: assignPorts({
        id,
        routes: observation.assessment.routes.map(({ name }) => name),
        held: saved?.ports ?? {},
        working: tracked.workingPorts,
        range: options.activatorPorts,
        isTaken: (port) => store.isPortTaken(port, id),
      }),
      state: saved?.uid === tracked.uid ? saved : undefined,
      memory: tracked.memory,
      delivery: tracked.delivery,
      defaults,
      clusterPause: view.pause,
      isViewCurrent: view.isCurrentFor(observation.workload),
      nowMs: performance.now(),
    });
  }

  /** Gives false if a refusal has just begun or ended, which the plan did not know. */
  async function route(tracked: TrackedRevision, writes: SliceWrite[]): Promise<boolean> {
    const wasRefused = tracked.memory.sliceRefusal !== undefined;
    tracked.sliceAttempt = await attemptWrites(client, writes, tracked.sliceAttempt, signal);
    tracked.memory.sliceRefusal = tracked.sliceAttempt.refusal;
    return wasRefused === (tracked.sliceAttempt.refusal !== undefined);
  }

  async function scale(tracked: TrackedRevision, workload: Workload, { replicas, event }: NonNullable<Plan['scale']>) {
    const { namespace = '', name, resourceVersion } = workload.metadata;
    const from = replicasOf(workload);
    try {
      // Requests are being held for a wake, so it goes ahead of whatever else is waiting.
      await writeScale(client, workload, replicas, { signal, urgent: from === 0 });
    } catch (error) {
      if (!(error instanceof ApiError && error.status < 500)) tracked.memory.replicasInDoubt = replicas;
      throw error;
    }
    tracked.replacedVersion = resourceVersion;
    tracked.memory = afterScaling(tracked.memory, replicas, performance.now());
    options.scaled({ namespace, name }, from, replicas);
    events.record(workload, event);
  }

  /** A failure costs only the choice of pod, so it does not stop the scale-down. */
  async function markBusyPods({ workload, pods }: Observation, delivery: Delivery | undefined): Promise<void> {
    if (workload.kind === 'StatefulSet' || !delivery?.isFresh()) return;
    const writes = costPatches(pods, delivery.decision.pods).map(({ pod, patch }) =>
      client.patch(resources.pods, pod, patch, { signal }).catch((error) => {
        if (!isNotFound(error)) log.warn({ pod: pod.name, error: messageOf(error) }, 'cannot set a deletion cost');
      }),
    );
    await Promise.all(writes);
  }

  async function forget(id: string): Promise<number | undefined> {
    const [namespace = '', name = ''] = id.split('/');
    for (const write of sliceWrites(view.ourSlices(id), [])) await writeSlice(client, write, signal);
    if (store.get(id)) {
      registry.delete({ namespace, name });
      // The state goes last, since nothing else would lead a later leader to the record.
      const isDeleted = await Promise.race([registry.flushed().then(() => true), pause(ECHO_MS, signal)]);
      if (!isDeleted) return RETRY_MS;
      await store.save(id, undefined);
    }
    revisions.delete(id);
    // Another workload may have been waiting for the name.
    return view.workloadsNamed(id).some(isOptedIn) ? 0 : undefined;
  }

  function track(id: string) {
    if (whyUnseen(store.get(id), view)) return undefined;
    const { chosen: workload, refused } = chooseWorkload(view.workloadsNamed(id), store.get(id)?.uid);
    if (!workload) return undefined;
    const { uid } = workload.metadata;
    const known = revisions.get(id);
    const tracked: TrackedRevision =
      known && known.uid === uid
        ? known
        : { uid, memory: {}, workingPorts: view.ourSlices(id).flatMap(portsOf), warned: new Set() };
    revisions.set(id, tracked);
    return { workload, refused, tracked };
  }

  async function carryOut(tracked: TrackedRevision, observation: Observation, plan: Plan): Promise<void> {
    const { workload } = observation;
    const { id, ports } = plan.state;
    const isRemoval = plan.scale !== undefined && plan.scale.replicas < replicasOf(workload);
    const saved = store.get(id);
    const isKnown = saved?.uid === tracked.uid && isDeepStrictEqual(saved?.ports, ports);

    // No port is published before it is saved. Other state must not delay a record or a rise.
    if (!isKnown) await store.save(id, plan.state);
    registry.set(plan.record);
    let isRouted: boolean;
    try {
      if (plan.scale && !isRemoval) await scale(tracked, workload, plan.scale);
    } finally {
      // A rise that keeps being refused must not leave a Service with old endpoints.
      isRouted = await route(tracked, plan.slices);
    }
    await store.save(id, plan.state);
    if (!isRemoval || !isRouted) return;

    if (plan.scale?.replicas !== 0) await markBusyPods(observation, tracked.delivery);
    // Those writes took time, in which a request may have come.
    const { scale: latest } = planNow(tracked, observation);
    if (latest && latest.replicas === plan.scale?.replicas) await scale(tracked, workload, latest);
  }

  function isUnseen(id: string): boolean {
    const why = whyUnseen(store.get(id), view);
    if (why && !unseen.has(id)) log.warn({ revision: id }, `it is left as it is, because ${why}`);
    if (why) unseen.add(id);
    else unseen.delete(id);
    return why !== undefined;
  }

  /** Gives the delay after which to look again, if any. */
  async function reconcile(id: string): Promise<number | undefined> {
    if (isUnseen(id)) return UNSEEN_POLL_MS;
    const found = track(id);
    if (!found) return forget(id);
    const { workload, refused, tracked } = found;
    for (const rival of refused) {
      warnOnce(
        tracked,
        rival,
        'name-taken',
        `${workload.kind} ${id} is already scaled under this name. Rename one of the two.`,
      );
    }
    if (!store.get(id) && store.isFull) {
      warnOnce(tracked, workload, 'too-many-workloads', "It is not scaled, because the actuator's state is full.");
      return RETRY_MS;
    }
    if (workload.metadata.resourceVersion === tracked.replacedVersion) return undefined;

    const observation = observe(workload, view, { defaults, systemNamespace }, tracked.observation);
    const plan = planNow(tracked, observation);
    if (plan.isFinished) {
      for (const { service } of observation.services.filter((each) => !hasSelector(each.service))) {
        const message = `The Service ${service.metadata.name} has no selector, and Tidegate no longer fills it. Give it one.`;
        warnOnce(tracked, workload, 'service-left-empty', message);
      }
      return forget(id);
    }

    Object.assign(tracked, { observation, plan });
    reportMissedPods(tracked, observation);
    const againAtMs = reportTroubles(tracked, workload, plan);
    try {
      await carryOut(tracked, observation, plan);
    } catch (error) {
      if (error instanceof ApiError && [400, 403, 422].includes(error.status)) {
        warnOnce(tracked, workload, 'write-refused', error.message);
      }
      throw error;
    }
    const echoAtMs = plan.slices.length > 0 ? performance.now() + ECHO_MS : Infinity;
    const delayMs = Math.min(plan.againAtMs, againAtMs, echoAtMs) - performance.now();
    return delayMs === Infinity ? undefined : Math.max(1, Math.ceil(delayMs));
  }

  return {
    revisions: revisions as ReadonlyMap<string, TrackedRevision>,
    reconcile,
    /** Gives false for a revision that is not one of this cluster's. */
    deliver(id: string, delivery: Delivery): boolean {
      const found = track(id);
      if (found) found.tracked.delivery = delivery;
      return found !== undefined;
    },
  };
}
