import { setMaxListeners } from 'node:events';
import { messageOf } from '@tidegate/base';
import { type Log, pause } from '@tidegate/runtime';
import type { Lease } from '@tidegate/workload-rules';
import type { KubernetesClient } from './client.ts';
import { isConflict } from './errors.ts';
import { type ObjectName, resources } from './resources.ts';

export interface ElectionOptions {
  client: KubernetesClient;
  lease: Required<ObjectName>;
  /** Must differ between candidates. */
  identity: string;
  /** How long after the leader's last renewal another may take over. */
  durationMs: number;
  log: Log;
  /** One term of office. It must stop when `signal` aborts; the lease is given up only after it has. */
  lead(signal: AbortSignal): Promise<void>;
}

export interface Election {
  readonly isLeader: boolean;
  /** Ends the term and frees the lease, so that the next leader need not wait for it to run out. */
  close(): Promise<void>;
}

const microTime = () => new Date().toISOString().replace('Z', '000Z');

/**
 * Stands for leader until closed. Clocks need not agree: a lease has run out when this process has
 * seen it unchanged for its duration, and a leader steps down after two thirds of that without a renewal.
 */
export function runForLeader({ client, lease: name, identity, durationMs, log, lead }: ElectionOptions): Election {
  const retryMs = durationMs / 7.5;
  const tenureMs = (durationMs * 2) / 3;
  const call = { urgent: true, timeoutMs: tenureMs / 2 };
  const stop = new AbortController();
  let seen = { version: '', atMs: 0 };
  let term: { end: AbortController; finished: Promise<void>; expiry?: NodeJS.Timeout } | undefined;

  function isTaken({ metadata, spec }: Lease): boolean {
    const version = metadata.resourceVersion ?? '';
    if (version !== seen.version) seen = { version, atMs: performance.now() };
    if (!spec?.holderIdentity || spec.holderIdentity === identity) return false;
    return performance.now() - seen.atMs < (spec.leaseDurationSeconds ?? 0) * 1000;
  }

  /** Gives whether the lease is now ours. */
  async function claim(): Promise<boolean> {
    const lease = await client.get(resources.leases, name, call);
    if (lease && isTaken(lease)) return false;
    const renewed = { leaseDurationSeconds: Math.ceil(durationMs / 1000), renewTime: microTime() };
    const leaseTransitions = (lease?.spec?.leaseTransitions ?? -1) + 1;
    const acquired = { holderIdentity: identity, acquireTime: renewed.renewTime, leaseTransitions };
    const spec = { ...(lease?.spec?.holderIdentity === identity ? lease.spec : acquired), ...renewed };
    if (lease) await client.update(resources.leases, { ...lease, spec }, call);
    else await client.create(resources.leases, { metadata: name, spec }, call);
    return true;
  }

  function beginTerm(): NonNullable<typeof term> {
    log.info({ identity }, 'became the leader');
    const end = new AbortController();
    setMaxListeners(0, end.signal);
    const finished = lead(end.signal)
      .catch((error) => {
        if (!end.signal.aborted) log.error({ error: messageOf(error) }, 'the leader failed, and will start again');
      })
      .finally(() => end.abort());
    return { end, finished };
  }

  async function endTerm(): Promise<void> {
    if (!term) return;
    clearTimeout(term.expiry);
    term.end.abort();
    await term.finished;
    term = undefined;
    log.info({ identity }, 'no longer the leader');
  }

  async function release(): Promise<void> {
    const lease = await client.get(resources.leases, name, call);
    if (lease?.spec?.holderIdentity !== identity) return;
    await client.update(resources.leases, { ...lease, spec: { ...lease.spec, holderIdentity: '' } }, call);
  }

  async function campaign(): Promise<void> {
    let lastProblem = '';
    while (!stop.signal.aborted) {
      if (term?.end.signal.aborted) await endTerm();
      const askedAtMs = performance.now();
      try {
        if (await claim()) {
          term ??= beginTerm();
          const { end } = term;
          clearTimeout(term.expiry);
          term.expiry = setTimeout(() => end.abort(), askedAtMs + tenureMs - performance.now());
        } else await endTerm();
        lastProblem = '';
      } catch (error) {
        const problem = messageOf(error);
        if (!isConflict(error) && problem !== lastProblem) log.warn({ error: problem }, 'cannot claim the lease');
        lastProblem = problem;
      }
      await pause(retryMs, stop.signal);
    }
    if (!term) return;
    await endTerm();
    await release().catch((error) => log.warn({ error: messageOf(error) }, 'cannot free the lease; it will run out'));
  }
  const campaigning = campaign();

  return {
    get isLeader() {
      return term?.end.signal.aborted === false;
    },
    close() {
      stop.abort();
      return campaigning;
    },
  };
}
