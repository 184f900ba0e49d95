// A user's program, which is compiled and never run. It gives only what is required, so a new required input breaks it.
import { type Client, type ClientOptions, createClient, GatewayError, type WatchOptions } from 'tidegate/client';
import { createScaler, type Fleet, PolicyError, parsePolicy, type Scaler, type Verdict } from 'tidegate/core';

export function decide(nowMs: number): Verdict {
  const first: Scaler = createScaler(parsePolicy());
  first.observe({}, nowMs);
  const policy = parsePolicy({ 'tidegate.dev/target': '10' }, {});
  const scaler = createScaler(policy, { snapshot: createScaler(policy, {}).snapshot() });
  const fleet: Fleet = {
    replicas: 1,
    readyReplicas: scaler.reportingPods(nowMs).length + scaler.explain().pods.length,
    troubledPods: [{ name: 'web-1', problem: 'it does not start' }],
    constraints: [{ kind: 'FLOOR', code: 'mine', message: 'One pod stays.' }],
  };
  return scaler.decide(fleet, nowMs);
}

export async function follow(apply: (pods: number) => void): Promise<void> {
  const options: ClientOptions = { url: 'http://127.0.0.1:7070' };
  const client: Client = createClient(options);
  await Promise.all([client.listRevisions(), client.listRevisions({}), client.listShards(), client.listShards({})]);
  apply((await client.getRevision({ namespace: 'shop', name: 'web' })).decision?.desiredReplicas ?? 0);
  const onEvent: WatchOptions['onEvent'] = (event) => (event.type === 'caught-up' ? event.sequence : undefined);
  for (const watch of [client.watch(), client.watch({ onEvent })]) {
    for await (const { desiredReplicas } of watch) apply(desiredReplicas);
  }
}

export const errors: Error[] = [new PolicyError(['a problem']), new GatewayError('unavailable', 'a message')];
