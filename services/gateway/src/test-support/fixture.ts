import { get } from 'node:http';
import { connectBus } from '@tidegate/bus';
import { connectTestBus } from '@tidegate/bus/testing';
import { createClient } from '@tidegate/client';
import { revisionRecord } from '@tidegate/protocol';
import { formatAddress, Metrics } from '@tidegate/runtime';
import { eventually, quietLog, startNats } from '@tidegate/testing';
import { createParser } from 'eventsource-parser';
import { onTestFinished } from 'vitest';
import { type GatewayOptions, startGateway } from '../gateway.ts';
import { grpcClient } from './grpc-client.ts';

export const web = { namespace: 'shop', name: 'web' };
export const cart = { namespace: 'shop', name: 'cart.v2' };
export const blog = { namespace: 'news', name: 'blog' };

export const ANY_PORT = { host: '127.0.0.1', port: 0 };

/** NATS with three registered revisions. Everything is closed when the test ends. */
export async function startSystem(revisions = [web, cart, blog]) {
  const nats = await startNats();
  const connect = () => connectBus({ nats: [nats.url] }, { name: 'test', log: quietLog });
  const bus = connect();
  const publisher = await connectTestBus(nats.url);
  onTestFinished(async () => {
    await Promise.all([bus.close(), publisher.close()]);
    await nats.close();
  });
  await bus.whenConnected();
  const register = (revision, fields = {}) => bus.registry.put(revisionRecord({ ...revision, ...fields }));
  for (const revision of revisions) await register(revision);

  async function addGateway(options: Partial<GatewayOptions> = {}) {
    const metrics = new Metrics();
    const own = connect();
    onTestFinished(() => own.close());
    const gateway = await startGateway({ bus: own, api: ANY_PORT, grpc: ANY_PORT, log: quietLog, metrics, ...options });
    const grpcAddress = formatAddress({ ...gateway.grpc, host: '127.0.0.1' });
    const grpc = grpcClient(grpcAddress);
    onTestFinished(async () => {
      grpc.close();
      await gateway.close();
    });
    await eventually('the gateway is ready', () => gateway.whyNotReady() === undefined);
    const metric = async (series: string) =>
      Number((await metrics.metrics()).split(`\ntidegate_gateway_${series} `)[1]?.split('\n')[0]);
    const client = createClient({ url: gateway.url, token: options.token });
    return { ...gateway, grpcAddress, grpc, client, metric };
  }

  const publish = (revision, fields = {}) => publisher.publishDecision({ ...revision, ...fields });
  return { nats, bus, publisher, register, publish, addGateway };
}

export async function setUp(options: Partial<GatewayOptions> = {}) {
  const system = await startSystem();
  return { ...system, gateway: await system.addGateway(options) };
}

/** A watch as both protocols show it: a decision is its sequence, and anything else its name. */
export interface Watching {
  seen: (number | string)[];
  /** The code with which the gateway ended it. */
  ended?: { code: string | number; message: string };
  /** It has ended with no error. */
  isComplete?: boolean;
  pause(): void;
  resume(): void;
  cancel(): void;
}

export async function watchOverHttp({ url }, query = {}, headers = {}): Promise<Watching> {
  const target = `${url}v1/decisions?${new URLSearchParams(query)}`;
  const response = await new Promise((resolve) => get(target, { headers, agent: false }, resolve));
  const watching = {
    seen: [],
    pause: () => response.pause(),
    resume: () => response.resume(),
    cancel: () => response.destroy(),
  };
  const parser = createParser({
    onEvent({ event, id, data }) {
      if (event === 'closed') watching.ended = JSON.parse(data);
      else watching.seen.push(event ?? Number(id));
    },
  });
  response.on('end', () => Object.assign(watching, { isComplete: !watching.ended }));
  response.setEncoding('utf8').on('error', () => {});
  response.on('data', (text) => {
    if (response.statusCode === 200) parser.feed(text);
    else watching.ended = JSON.parse(text);
  });
  onTestFinished(watching.cancel);
  return watching;
}

export async function watchOverGrpc({ grpc }, request = {}): Promise<Watching> {
  const stream = grpc.WatchDecisions(request);
  const watching = {
    seen: [],
    pause: () => stream.pause(),
    resume: () => stream.resume(),
    cancel: () => stream.cancel(),
  };
  stream.on('data', ({ decisions, caughtUp, ...others }) => {
    const notice = caughtUp ? 'caught-up' : ['reset', 'interrupted', 'range', 'gap'].find((name) => others[name]);
    watching.seen.push(...(notice ? [notice] : decisions.map(({ sequence }) => sequence)));
  });
  stream.on('end', () => Object.assign(watching, { isComplete: !watching.ended }));
  stream.on('error', ({ code, details }) => {
    watching.ended = { code, message: details };
  });
  onTestFinished(watching.cancel);
  return watching;
}

export const untilSeen = ({ seen }: Pick<Watching, 'seen'>, item: number | string) =>
  eventually(`the subscriber sees ${item}`, () => seen.includes(item));

export const sequencesOf = ({ seen }: Pick<Watching, 'seen'>) => seen.filter((item) => typeof item === 'number');

export const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, at) => first + at);
