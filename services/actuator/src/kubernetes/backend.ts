import { messageOf } from '@tidegate/base';
import { isConflict } from '@tidegate/kubernetes';
import { revisionId } from '@tidegate/protocol';
import type { Backend, BackendContext } from '../backend.ts';
import type { Change } from './cluster/view.ts';
import { idOf, isOptedIn } from './cluster/workload.ts';
import { createReconciler, type ReconcilerOptions, type TrackedRevision } from './reconciler.ts';
import { watchActivators } from './routing/activators.ts';
import { createWorkQueue } from './work-queue.ts';

const WORKLOADS_AT_ONCE = 16;

export interface KubernetesBackendOptions extends Omit<ReconcilerOptions, keyof BackendContext | 'activators'> {
  activatorService: string;
  onFailure(): void;
}

export interface KubernetesBackend extends Backend {
  tracked(): TrackedRevision[];
}

function startReconciling(options: KubernetesBackendOptions, context: BackendContext) {
  const { view, store, systemNamespace, activatorService, log, signal } = options;
  const activatorServiceId = `${systemNamespace}/${activatorService}`;
  const activators = watchActivators({
    slices: () => view.otherSlices(activatorServiceId),
    onChange: (id) => onChange(id === undefined ? { scope: 'cluster' } : { scope: 'workload', id }),
    log,
  });
  const reconciler = createReconciler({ ...options, ...context, activators });
  const queue = createWorkQueue({
    concurrency: WORKLOADS_AT_ONCE,
    work: reconciler.reconcile,
    onError(revision, error) {
      if (signal.aborted) return;
      // A conflict only means that the view was behind: the retry reads it, and plans again.
      if (isConflict(error)) return log.debug({ revision, error: messageOf(error) }, 'judging again');
      options.onFailure();
      log.warn({ revision, error: messageOf(error) }, 'a write failed, and will be tried again');
    },
  });

  function addWhere(matches: (id: string, tracked: TrackedRevision) => boolean): void {
    for (const [id, tracked] of reconciler.revisions) if (matches(id, tracked)) queue.add(id);
  }

  function onChange(change: Change): void {
    switch (change.scope) {
      case 'workload': {
        const { id } = change;
        const isOurs = reconciler.revisions.has(id) || view.workloadsNamed(id).some(isOptedIn);
        if (isOurs || view.ourSlices(id).length > 0) queue.add(id);
        break;
      }
      case 'service':
        if (change.id === activatorServiceId) activators.refresh();
        addWhere(
          (_, { observation }) => observation?.services.some(({ service }) => idOf(service) === change.id) ?? false,
        );
        break;
      case 'namespace':
        addWhere((id) => id.startsWith(`${change.namespace}/`));
        break;
      case 'cluster':
        addWhere(() => true);
    }
  }

  const stopListening = view.listen(onChange);
  activators.refresh();
  // The saved state names those that were deleted, or opted out, while nobody was leading.
  for (const id of [...view.ids(), ...store.ids()]) queue.add(id);

  return {
    reconciler,
    queue,
    close() {
      stopListening();
      activators.close();
      return queue.close();
    },
  };
}

/** The backend for one term as leader. It turns each change and each decision into a workload to look at. */
export function createKubernetesBackend(options: KubernetesBackendOptions): KubernetesBackend {
  let running: ReturnType<typeof startReconciling> | undefined;
  return {
    async start(context) {
      running = startReconciling(options, context);
    },
    deliver(delivery) {
      const { desiredReplicas, replicas } = delivery.decision;
      const id = revisionId(delivery.decision);
      if (running?.reconciler.deliver(id, delivery)) running.queue.add(id, { urgent: desiredReplicas > replicas });
    },
    tracked: () => [...(running?.reconciler.revisions.values() ?? [])],
    close: async () => running?.close(),
  };
}
