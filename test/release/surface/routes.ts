import { once } from 'node:events';
import { connect } from 'node:http2';
import { join } from 'node:path';
import protobuf from 'protobufjs';
import type { Checkout } from '../support/checkout.ts';
import type { Facts } from './surface.ts';

// A server cannot list its routes, so each of these is tried. A new route belongs here.
const ADMIN_PATHS = ['/healthz', '/readyz', '/metrics', '/routes', '/stat', '/drain', '/wait-for-drain'];
const GATEWAY_PATHS = [
  '/',
  '/v1/revisions',
  '/v1/revisions?namespace=shop&pageSize=1&pageToken=',
  '/v1/revisions/shop/web.v2',
  '/v1/revisions/shop/web.v2/history',
  '/v1/revisions/shop/web.v2/history?since=3d&until=1m&step=1h',
  '/v1/revisions/shop/web.v2/decision?at=0s',
  '/v1/savings',
  '/v1/savings?namespace=shop&name=web.v2&since=3d&until=1m',
  '/v1/shards',
  '/v1/decisions',
  '/v1/decisions?namespace=shop&name=web.v2&progress=true',
  '/v1/decisions?afterSequence=1',
  '/v1/decisions?since=10m',
  '/v1/decisions?since=10m&until=1m',
];
const STANDARD_METHODS = [
  ...['Check', 'List', 'Watch'].map((method) => `grpc.health.v1.Health/${method}`),
  ...['v1', 'v1alpha'].map((version) => `grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`),
];
const UNIMPLEMENTED = '12';
const EMPTY_MESSAGE = Buffer.alloc(5);

async function routesAt(listener: string, address: string, paths: string[]): Promise<Facts> {
  const facts: Facts = {};
  for (const path of paths) {
    const { ok, headers, body } = await fetch(`http://${address}${path}`);
    await body?.cancel();
    if (ok) facts[`${listener} GET ${path}`] = [headers.get('content-type')?.split(';')[0] ?? ''];
  }
  return facts;
}

/** This drains a sidecar, so it comes after all else. */
export const adminRoutes = (service: string, address: string) => routesAt(`${service} --admin`, address, ADMIN_PATHS);

export const gatewayRoutes = (address: string) => routesAt('gateway --api', address, GATEWAY_PATHS);

/** The methods that the running gateway answers. `buf breaking` holds their messages. */
export async function grpcMethods(checkout: Checkout, address: string): Promise<Facts> {
  const service = 'tidegate.v1.GatewayService';
  const { methods } = protobuf.loadSync(join(checkout.root, 'proto/gateway.proto')).lookupService(service);
  const session = connect(`http://${address}`);
  const facts: Facts = {};
  try {
    for (const method of [...Object.keys(methods).map((name) => `${service}/${name}`), ...STANDARD_METHODS]) {
      const call = session.request({
        ':method': 'POST',
        ':path': `/${method}`,
        'content-type': 'application/grpc',
        te: 'trailers',
      });
      const [headers] = await once(call.end(EMPTY_MESSAGE), 'response');
      if (headers['grpc-status'] !== UNIMPLEMENTED) facts[`gateway --grpc ${method}`] = [];
    }
  } finally {
    session.destroy();
  }
  return facts;
}
