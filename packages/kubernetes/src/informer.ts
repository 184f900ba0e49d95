import { messageOf } from '@tidegate/base';
import { backoffMs, type Log, pause } from '@tidegate/runtime';
import type { KubernetesObject } from '@tidegate/workload-rules';
import type { KubernetesClient, Selection } from './client.ts';
import { ApiError, isExpired } from './errors.ts';
import type { ObjectName, Resource } from './resources.ts';

const RETRY = { firstMs: 200, mostMs: 3000 };
/** A watch that ends sooner than this counts as a failure, so that a broken server is not asked in a tight loop. */
const SHORT_WATCH_MS = 1000;

export interface InformerOptions<T extends KubernetesObject, Kept extends KubernetesObject> extends Selection {
  client: KubernetesClient;
  resource: Resource<T>;
  log: Log;
  /** What to keep of each object. */
  trim(object: T): Kept;
  /** The group under which `inGroup` finds an object. Default: its namespace. */
  groupOf?(object: Kept): string | undefined;
  /** `current` is absent for a deletion, and `previous` for an addition. */
  onChange?(current: Kept | undefined, previous: Kept | undefined): void;
  /** Told of each list or watch that fails. It is tried again either way. */
  onFailure?(error: unknown): void;
}

/** A copy of some objects that follows the server. It keeps what it last saw while the server is away. */
export interface Informer<T> {
  /** Resolves once the first full list is in. */
  readonly loaded: Promise<void>;
  /** Whether a watch is open, so that the copy can be taken for the present state. */
  readonly isCurrent: boolean;
  /** Why it is not. */
  readonly problem: string | undefined;
  get(name: ObjectName): T | undefined;
  all(): T[];
  inGroup(group: string): T[];
  close(): Promise<void>;
}

const keyOf = ({ namespace = '', name }: ObjectName) => `${namespace}/${name}`;

/** A server that is behind our version, as after etcd is restored from a backup, answers 504. */
const needsNewList = (error: unknown) => isExpired(error) || (error instanceof ApiError && error.status === 504);

export function startInformer<T extends KubernetesObject, Kept extends KubernetesObject = T>(
  options: InformerOptions<T, Kept>,
): Informer<Kept> {
  const { client, resource, log, trim, onChange, namespace, labelSelector, fieldSelector } = options;
  const { groupOf = (object: Kept) => object.metadata.namespace } = options;
  const selection = { namespace, labelSelector, fieldSelector };
  const objects = new Map<string, Kept>();
  const groups = new Map<string | undefined, Set<Kept>>();
  const stop = new AbortController();
  const { signal } = stop;
  let problem: string | undefined = `${resource.plural} are not listed yet`;
  let markLoaded = () => {};
  const loaded = new Promise<void>((resolve) => {
    markLoaded = resolve;
  });

  function store(key: string, current: Kept | undefined): void {
    const previous = objects.get(key);
    if (current?.metadata.resourceVersion === previous?.metadata.resourceVersion) return;
    if (previous) {
      const members = groups.get(groupOf(previous));
      members?.delete(previous);
      if (members?.size === 0) groups.delete(groupOf(previous));
      objects.delete(key);
    }
    if (current) {
      groups.set(groupOf(current), (groups.get(groupOf(current)) ?? new Set<Kept>()).add(current));
      objects.set(key, current);
    }
    onChange?.(current, previous);
  }

  /** The copy changes only once the whole list is in, so half a list never reads as deletions. */
  async function relist(): Promise<string> {
    const listed = new Map<string, Kept>();
    let version = '';
    for await (const page of client.pages(resource, selection, { signal, timeoutMs: 60_000 })) {
      for (const item of page.items) listed.set(keyOf(item.metadata), trim(item));
      version = page.resourceVersion;
    }
    for (const key of new Set([...objects.keys(), ...listed.keys()])) store(key, listed.get(key));
    markLoaded();
    return version;
  }

  async function follow(): Promise<void> {
    let version: string | undefined;
    let failures = 0;
    while (!signal.aborted) {
      let openedAtMs = Infinity;
      const onOpen = () => {
        openedAtMs = performance.now();
        problem = undefined;
      };
      try {
        version ??= await relist();
        const events = client.watch(resource, selection, { resourceVersion: version, signal, onOpen });
        for await (const { type, object } of events) {
          version = object.metadata.resourceVersion;
          if (type !== 'BOOKMARK') store(keyOf(object.metadata), type === 'DELETED' ? undefined : trim(object));
        }
      } catch (error) {
        if (signal.aborted) return;
        if (needsNewList(error)) version = undefined;
        const next = `cannot watch ${resource.plural}: ${messageOf(error)}`;
        if (next !== problem) log[isExpired(error) ? 'debug' : 'warn'](next);
        problem = next;
        options.onFailure?.(error);
      }
      failures = performance.now() - openedAtMs > SHORT_WATCH_MS ? 0 : failures + 1;
      if (failures > 0) await pause(backoffMs(failures, RETRY), signal);
    }
  }
  const following = follow();

  return {
    loaded,
    get isCurrent() {
      return problem === undefined;
    },
    get problem() {
      return problem;
    },
    get: (name) => objects.get(keyOf(name)),
    all: () => [...objects.values()],
    inGroup: (group) => [...(groups.get(group) ?? [])],
    close() {
      stop.abort();
      return following;
    },
  };
}
