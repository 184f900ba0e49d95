import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '@tidegate/base';
import { revisionId } from '@tidegate/protocol';
import { formatAddress, type Log } from '@tidegate/runtime';
import type { EndpointSlice } from '@tidegate/workload-rules';
import { type EndpointPod, readyEndpoints } from './slices.ts';

const ASK_EVERY_MS = 1000;
const ANSWER_WITHIN_MS = 3000;

/** A ready activator pod. */
export interface Activator extends Omit<EndpointPod, 'ports'> {
  adminPort: number | undefined;
}

/** What an activator last said of one revision. */
export interface ActivatorStatus extends Activator {
  /** The port that it listens on for each route. */
  listening: Readonly<Record<string, number>>;
  /** Why it could not wake the revision now, even where it listens. */
  problem: string | undefined;
}

interface Answer {
  ports: Map<string, Record<string, number>>;
  problem: string | undefined;
}

/** A pod of a dual-stack Service is in two slices. */
export function activatorsIn(slices: readonly EndpointSlice[]): Activator[] {
  const byName = new Map<string, Activator>();
  for (const slice of slices) {
    const adminPort = slice.ports?.find(({ name }) => name === 'admin')?.port;
    for (const { addresses, targetRef, nodeName } of readyEndpoints(slice)) {
      const name = targetRef?.name ?? addresses[0] ?? '';
      const all = [...(byName.get(name)?.addresses ?? []), ...addresses].sort();
      const namespace = slice.metadata.namespace ?? '';
      byName.set(name, { namespace, name, uid: targetRef?.uid, addresses: all, nodeName, adminPort });
    }
  }
  return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name));
}

async function ask({ addresses: [host = ''], adminPort }: Activator): Promise<Answer> {
  if (adminPort === undefined) throw new Error('its Service has no port named admin');
  const url = `http://${formatAddress({ host, port: adminPort })}/routes`;
  const response = await fetch(url, { signal: AbortSignal.timeout(ANSWER_WITHIN_MS), redirect: 'error' });
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const { connected, routes } = JSON.parse(body) as {
    connected: boolean;
    routes: { namespace: string; name: string; route: string; port: number }[];
  };
  const ports: Answer['ports'] = new Map();
  for (const each of routes) ports.set(revisionId(each), { ...ports.get(revisionId(each)), [each.route]: each.port });
  return { ports, problem: connected ? undefined : 'is not connected to NATS' };
}

export interface ActivatorWatchOptions {
  /** The slices of the activators' own Service. */
  slices(): EndpointSlice[];
  /** With an `id`, only that revision is affected. */
  onChange(id?: string): void;
  log: Log;
}

export interface ActivatorWatch {
  statusFor(id: string): ActivatorStatus[];
  /** Reads the slices again. */
  refresh(): void;
  close(): void;
}

/** Keeps asking each ready activator what it listens on, since being ready does not say that it knows a new route. */
export function watchActivators({ slices, onChange, log }: ActivatorWatchOptions): ActivatorWatch {
  const UNASKED: Answer = { ports: new Map(), problem: 'has not answered yet' };
  const answers = new Map<string, Answer>();
  const asking = new Set<string>();
  const keyOf = ({ name, uid, addresses }: Activator) => `${name}/${uid}/${addresses[0]}`;
  let activators: Activator[] = [];

  async function update(activator: Activator): Promise<void> {
    const key = keyOf(activator);
    if (asking.has(key)) return;
    asking.add(key);
    const before = answers.get(key) ?? UNASKED;
    const answer = await ask(activator).catch((error): Answer => {
      return { ports: before.ports, problem: `does not answer on its admin port (${messageOf(error.cause ?? error)})` };
    });
    asking.delete(key);
    if (!answers.has(key)) return;
    answers.set(key, answer);
    if (answer.problem !== before.problem) {
      if (answer.problem) log.warn(`the activator ${activator.name} ${answer.problem}`);
      return onChange();
    }
    for (const id of new Set([...before.ports.keys(), ...answer.ports.keys()])) {
      if (!isDeepStrictEqual(before.ports.get(id), answer.ports.get(id))) onChange(id);
    }
  }

  function refresh(): void {
    const current = activatorsIn(slices());
    if (isDeepStrictEqual(current, activators)) return;
    activators = current;
    const keys = new Set(current.map(keyOf));
    for (const key of answers.keys()) if (!keys.has(key)) answers.delete(key);
    for (const activator of current.filter((each) => !answers.has(keyOf(each)))) {
      answers.set(keyOf(activator), UNASKED);
      void update(activator);
    }
    onChange();
  }

  const timer = setInterval(() => activators.forEach(update), ASK_EVERY_MS);
  return {
    refresh,
    statusFor: (id) =>
      activators.map((activator) => {
        const { ports, problem } = answers.get(keyOf(activator)) ?? UNASKED;
        return { ...activator, listening: ports.get(id) ?? {}, problem };
      }),
    close() {
      clearInterval(timer);
      answers.clear();
    },
  };
}
