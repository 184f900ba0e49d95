import { createHash } from 'node:crypto';
import { revisionName } from '@tidegate/protocol';
import type { ConfigMap } from '@tidegate/workload-rules';

export const STATE_NAME = 'tidegate-state';
export const VERSION_KEY = 'format-version';
export const FORMAT_VERSION = '1';

/** The `sleptAtGeneration` of a workload that was at zero when it opted in. Generations count from 1. */
export const ADOPTED_AT_ZERO = 0;

const KEY_LENGTH = 253;

/** What must be known of a workload after a restart, and can be read neither from it nor from NATS. */
export interface WorkloadState {
  /** `namespace/name`. */
  id: string;
  uid: string;
  /** Its listed kind, as `--workload-kind` takes it. Absent for a Deployment or a StatefulSet. */
  kind?: string;
  /** The activators' port for each route. */
  ports: Record<string, number>;
  /**
   * The workload's generation when we were about to scale it to zero. It tells our zero from somebody
   * else's, which `managedFields` cannot: a Scale of 0 has no `replicas` field for anybody to own.
   */
  sleptAtGeneration?: number;
  /** An HPA scales it, or did until less than a window ago. */
  shadowed?: true;
}

/** `namespace.name`, which always has a dot and so is never `VERSION_KEY`. */
export function stateKey(id: string): string {
  const key = id.replace('/', '.');
  if (key.length <= KEY_LENGTH) return key;
  return key.slice(0, KEY_LENGTH - 16) + createHash('sha256').update(id).digest('hex').slice(0, 16);
}

const isPort = (port: unknown) => Number.isInteger(port) && Number(port) > 0 && Number(port) < 65_536;

function parseEntry(key: string, text: string): WorkloadState | undefined {
  try {
    const state = JSON.parse(text);
    const isNamed = stateKey(state.id) === key && revisionName.read(state.id) && typeof state.uid === 'string';
    return isNamed && Object.values(state.ports).every(isPort) ? state : undefined;
  } catch {
    return undefined;
  }
}

/** @throws where a later release wrote it. */
export function readStates(configMap: ConfigMap | undefined): { states: WorkloadState[]; unreadable: string[] } {
  const { [VERSION_KEY]: version = FORMAT_VERSION, ...entries } = configMap?.data ?? {};
  if (version !== FORMAT_VERSION) {
    throw new Error(`the ConfigMap ${STATE_NAME} has format ${version}, and this release reads ${FORMAT_VERSION}`);
  }
  const parsed = Object.entries(entries).map(([key, text]) => ({ key, state: parseEntry(key, text) }));
  return {
    states: parsed.flatMap(({ state }) => state ?? []),
    unreadable: parsed.filter(({ state }) => !state).map(({ key }) => key),
  };
}
