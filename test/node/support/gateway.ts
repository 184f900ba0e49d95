// What Tidegate says of itself, asked as its users would ask.
import type { History, Savings } from '@tidegate/client';
import type { DecisionRecord, ShardOverview } from '@tidegate/protocol';
import { SYSTEM } from '../../kubernetes/support/installation.ts';
import { api } from './cluster.ts';
import { send } from './traffic.ts';

async function get(route: string) {
  const { data } = await api.get('Secret', SYSTEM, 'tidegate-gateway');
  const headers = { authorization: `Bearer ${atob(data.token)}` };
  const { status, body } = await send(`http://tidegate-gateway.${SYSTEM}:7070/v1/${route}`, { method: 'GET', headers });
  if (status !== 200) throw new Error(`the gateway answered ${status} ${body}`);
  return JSON.parse(body);
}

export const decisionOf = async (namespace: string, name: string): Promise<DecisionRecord> =>
  (await get(`revisions/${namespace}/${name}`)).decision;

export const shardOverview = (): Promise<ShardOverview> => get('shards');

/** The last hour, by the minute. */
export const historyOf = (namespace: string, name: string): Promise<History> =>
  get(`revisions/${namespace}/${name}/history?since=1h&step=1m`);

export const savingsOf = (namespace: string): Promise<Savings> => get(`savings?namespace=${namespace}`);
