import { isDeepStrictEqual } from 'node:util';
import { messageOf, SECOND_MS } from '@tidegate/base';
import {
  ApiError,
  discoverKind,
  type Informer,
  type KubernetesClient,
  replicasPathOf,
  startInformer,
} from '@tidegate/kubernetes';
import { type Log, pause } from '@tidegate/runtime';
import { formatKind, type KubernetesObject, type ServedKind, type WorkloadKind } from '@tidegate/workload-rules';
import { trimObject } from './trim.ts';

/** A CRD can be installed, changed or removed at any time. */
const DISCOVERY_MS = 10 * SECOND_MS;

export interface KindWatchOptions {
  client: KubernetesClient;
  kind: WorkloadKind;
  log: Log;
  onChange(current: KubernetesObject | undefined, previous: KubernetesObject | undefined): void;
}

/** The objects of one listed kind, for as long as the cluster has that kind. Its troubles are its own. */
export interface KindWatch {
  readonly kind: ServedKind;
  /** Resolves once the server has given its objects, or a reason not to. */
  readonly answered: Promise<void>;
  /** Whether an object that it lacks does not exist. */
  readonly isComplete: boolean;
  /** Why its workloads are not being scaled as usual, if they are not. */
  readonly problem: string | undefined;
  /** `undefined` while the cluster lacks the kind. */
  readonly objects: Informer<KubernetesObject> | undefined;
  close(): Promise<void>;
}

export function watchKind({ client, kind: listed, log, onChange }: KindWatchOptions): KindWatch {
  const stop = new AbortController();
  const { signal } = stop;
  let kind: ServedKind = listed;
  let objects: Informer<KubernetesObject> | undefined;
  let isComplete = false;
  let problem: string | undefined;
  let markAnswered = () => {};
  const answered = new Promise<void>((resolve) => {
    markAnswered = resolve;
  });
  const onFailure = (error: unknown) => void (error instanceof ApiError && markAnswered());

  function report(next: string | undefined): void {
    if (next === problem) return;
    problem = next;
    if (next) log.warn({ kind: formatKind(listed) }, next);
    else log.info({ kind: formatKind(listed) }, 'this kind of workload can now be scaled');
  }

  async function stopWatching(): Promise<void> {
    const former = objects;
    await former?.close();
    objects = undefined;
    isComplete = true;
    for (const object of former?.all() ?? []) onChange(undefined, object);
    markAnswered();
  }

  function startWatching(): void {
    isComplete = false;
    objects = startInformer<KubernetesObject>({ client, resource: listed, log, trim: trimObject, onChange, onFailure });
    void objects.loaded.then(() => {
      isComplete = true;
      markAnswered();
    });
  }

  async function discover(): Promise<void> {
    const { served, whyAbsent } = await discoverKind(client, listed, { signal });
    if (served) {
      const former = kind;
      kind = { ...served, replicasPath: await replicasPathOf(client, listed, { signal }) };
      if (!objects) startWatching();
      else if (!isDeepStrictEqual(kind, former)) for (const object of objects.all()) onChange(object, undefined);
    } else await stopWatching();
    report(whyAbsent ?? served?.scaleProblem);
  }

  async function follow(): Promise<void> {
    while (!signal.aborted) {
      try {
        await discover();
      } catch (error) {
        // Once the objects are being watched, the watch is what tells whether they are up to date.
        if (!objects && !signal.aborted) report(`cannot look up ${listed.kind}: ${messageOf(error)}`);
        onFailure(error);
      }
      await pause(DISCOVERY_MS, signal);
    }
    await objects?.close();
  }
  const following = follow();

  return {
    answered,
    get kind() {
      return kind;
    },
    get isComplete() {
      return isComplete;
    },
    get problem() {
      return problem ?? (objects ? objects.problem : `${listed.plural} are not listed yet`);
    },
    get objects() {
      return objects;
    },
    close() {
      stop.abort();
      return following;
    },
  };
}
