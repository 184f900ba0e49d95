import { credentials, loadPackageDefinition } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { PROJECT_ROOT } from '@tidegate/testing';

export const READING = { longs: Number, enums: String, defaults: true };

/** A client made from the .proto files alone, as anyone else's would be. */
export function grpcClient(address: string, security = credentials.createInsecure(), settings = {}) {
  const loaded = loadPackageDefinition(
    loadSync('gateway.proto', { ...READING, includeDirs: [`${PROJECT_ROOT}proto`] }),
  );
  return new loaded.tidegate.v1.GatewayService(address, security, {
    'grpc.enable_http_proxy': 0,
    'grpc.use_local_subchannel_pool': 1,
    ...settings,
  });
}

/** A reply as JSON has it: with no `null` for an absent message, and with none of what only gRPC has. */
export const asJson = (reply) =>
  JSON.parse(
    JSON.stringify(reply, (key, value) => (value === null || /^_|^formatVersion$/.test(key) ? undefined : value)),
  );

/** JSON leaves out the lists of a step that has none, where gRPC has them empty. */
export const withoutEmptyLists = (value) =>
  JSON.parse(JSON.stringify(value, (_, each) => (Array.isArray(each) && each.length === 0 ? undefined : each)));

export const call = (client, method: string, ...args) =>
  new Promise((resolve, reject) => client[method](...args, (error, reply) => (error ? reject(error) : resolve(reply))));
