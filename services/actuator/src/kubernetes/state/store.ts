import { isConflict, isNotFound, type KubernetesClient, resources } from '@tidegate/kubernetes';
import type { Log } from '@tidegate/runtime';
import { FORMAT_VERSION, readStates, STATE_NAME, stateKey, VERSION_KEY, type WorkloadState } from './state.ts';

/** A ConfigMap holds 1 MiB. New workloads are refused earlier, so that those already in can still change. */
const FULL_BYTES = 850_000;

export interface StateStoreOptions {
  client: KubernetesClient;
  namespace: string;
  log: Log;
  signal: AbortSignal;
  /** Somebody else has written the state, so what is in memory can no longer be trusted. */
  onSuperseded(): void;
}

export interface StateStore {
  /** As last saved. */
  get(id: string): WorkloadState | undefined;
  ids(): string[];
  /** Counts a port from the moment that it is passed to `save`. */
  isPortTaken(port: number, exceptById: string): boolean;
  readonly isFull: boolean;
  /** Resolves once it is in the cluster. `undefined` removes it. Saves that wait together share one write. */
  save(id: string, state: WorkloadState | undefined): Promise<void>;
}

/** Every workload's state, in one ConfigMap that only the leader writes. */
export async function openStateStore(options: StateStoreOptions): Promise<StateStore> {
  const { client, namespace, log, signal, onSuperseded } = options;
  const name = { namespace, name: STATE_NAME };
  // A scale-down waits for these writes, and there is only ever one at a time.
  const call = { signal, urgent: true };
  let stored = await client.get(resources.configMaps, name, call);
  const { states, unreadable } = readStates(stored);
  if (unreadable.length > 0) log.warn({ keys: unreadable }, `ignoring unreadable entries of ${STATE_NAME}`);

  const saved = new Map(states.map((state) => [state.id, state]));
  const portOwners = new Map(states.flatMap(({ id, ports }) => Object.values(ports).map((port) => [port, id])));
  let pending = new Map<string, WorkloadState | undefined>();
  let nextWrite: Promise<void> | undefined;
  let lastWrite = Promise.resolve();

  const sizeBytes = () => JSON.stringify(stored?.data ?? {}).length;
  let isFull = sizeBytes() > FULL_BYTES;

  async function send(changes: typeof pending): Promise<void> {
    const entries = (states: typeof pending) =>
      [...states].map(([id, state]) => [stateKey(id), state ? JSON.stringify(state) : null] as const);
    if (stored) {
      const patch = {
        metadata: { resourceVersion: stored.metadata.resourceVersion },
        data: Object.fromEntries(entries(changes)),
      };
      stored = await client
        .patch(resources.configMaps, name, patch, call)
        .catch((error) => (isNotFound(error) ? undefined : Promise.reject(error)));
    }
    if (stored) return;
    const all = entries(new Map([...saved, ...changes])).filter(([, text]) => text !== null);
    const data = { [VERSION_KEY]: FORMAT_VERSION, ...(Object.fromEntries(all) as Record<string, string>) };
    stored = await client.create(resources.configMaps, { metadata: name, data }, call);
  }

  async function write(): Promise<void> {
    const changes = pending;
    pending = new Map();
    nextWrite = undefined;
    try {
      await send(changes);
    } catch (error) {
      if (isConflict(error)) onSuperseded();
      throw error;
    }
    isFull = sizeBytes() > FULL_BYTES;
    for (const [id, state] of changes) {
      const kept = Object.values(state?.ports ?? {});
      for (const port of Object.values(saved.get(id)?.ports ?? {})) if (!kept.includes(port)) portOwners.delete(port);
      if (state) saved.set(id, state);
      else saved.delete(id);
    }
  }

  return {
    get: (id) => saved.get(id),
    ids: () => [...saved.keys()],
    isPortTaken: (port, exceptById) => (portOwners.get(port) ?? exceptById) !== exceptById,
    get isFull() {
      return isFull;
    },
    async save(id, state) {
      if (JSON.stringify(state) === JSON.stringify(saved.get(id))) return;
      for (const port of Object.values(state?.ports ?? {})) portOwners.set(port, id);
      pending.set(id, state);
      if (!nextWrite) {
        nextWrite = lastWrite.then(write);
        lastWrite = nextWrite.catch(() => {});
      }
      return nextWrite;
    },
  };
}
