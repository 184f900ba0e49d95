import { once } from 'node:events';
import { createRequire } from 'node:module';
import { credentials, loadPackageDefinition, status } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { eventually, PROJECT_ROOT } from '@tidegate/testing';
import { protoPath } from 'grpc-health-check';
import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor/index.js';
import { expect, onTestFinished, test } from 'vitest';
import { setUp, web } from '../test-support/fixture.ts';
import { call, READING } from '../test-support/grpc-client.ts';
import { loadDescriptors } from './descriptors.ts';

function standardClient(file, pick, address) {
  const Client = pick(loadPackageDefinition(loadSync(file, READING)).grpc);
  const client = new Client(address, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  onTestFinished(() => client.close());
  return client;
}

test('the embedded descriptors are those of the .proto files (if not: npm run generate)', () => {
  const fieldsOf = (namespace) =>
    namespace.nestedArray.flatMap((each) => [
      ...(each.fieldsArray ?? []).map(({ fullName, id }) => `${fullName} = ${id}`),
      ...Object.entries(each.values ?? {}).map(([name, id]) => `${each.fullName}.${name} = ${id}`),
      ...(each.methodsArray ?? []).map(({ fullName }) => fullName),
      ...(each.nestedArray ? fieldsOf(each) : []),
    ]);
  const file = loadDescriptors().files.map(({ bytes }) => descriptor.FileDescriptorProto.decode(bytes));
  const embedded = protobuf.Root.fromDescriptor({ file }).lookup('tidegate.v1');
  const written = new protobuf.Root().loadSync(`${PROJECT_ROOT}proto/gateway.proto`, { keepCase: true });
  // A descriptor spells a map as a message of its own.
  const declared = fieldsOf(embedded).filter((name) => !/Entry\.(key|value)/.test(name));
  expect(declared.sort()).toEqual(fieldsOf(written.lookup('tidegate.v1')).sort());
});

test('gRPC and JSON give the same answers', async () => {
  const { register, publish, gateway } = await setUp();
  await register(web, { manager: 'KUBERNETES', annotations: { 'tidegate.dev/target': '5' } });
  await publish(web, {
    desiredReplicas: 4,
    routing: 'SERVE',
    observedConcurrency: 17.5,
    pods: [{ name: 'web-1', state: 'reporting', concurrency: 2.5, rps: 9, queuedRequests: 1 }],
    steps: [{ stage: 'load', text: '17.5 in flight' }],
    hints: ['more load'],
    conditions: ['failing', 'too-warm'],
  });
  const detail = await eventually('the gateway has both', async () => {
    const revision = await gateway.client.getRevision(web);
    return revision.decision && revision.settings.length > 0 && revision;
  });
  const onWire = (each) => ({
    ...each,
    decision: each.decision ? { objective: null, ...each.decision, formatVersion: 1 } : null,
  });

  expect(await call(gateway.grpc, 'GetRevision', web)).toEqual(onWire(detail));
  expect(await call(gateway.grpc, 'ListRevisions', { namespace: 'shop' })).toEqual({
    revisions: (await gateway.client.listRevisions({ namespace: 'shop' })).map(onWire),
    nextPageToken: '',
  });
  expect(await call(gateway.grpc, 'ListShards', {})).toEqual({
    shards: [],
    unowned: ['news/blog', 'shop/cart.v2', 'shop/web'],
  });

  const stream = gateway.grpc.WatchDecisions(web).on('error', () => {});
  expect((await once(stream, 'data'))[0].decisions).toEqual([onWire(detail).decision]);
  stream.cancel();
});

test("gRPC, JSON and the event stream carry an objective's figures, and leave out those that are unknown", async () => {
  const { register, publish, gateway } = await setUp();
  const objective = { objectiveMs: 300, percentile: 95, state: 'met', latencyMs: 212.5, slowShare: 0 };
  await register(web);
  await publish(web, { objective });
  const decision = await eventually('it has come', async () => (await gateway.client.getRevision(web)).decision);
  expect(decision.objective).toStrictEqual(objective);

  const overGrpc = (await call(gateway.grpc, 'GetRevision', web)).decision.objective;
  expect(overGrpc).toMatchObject(objective);
  expect(overGrpc).not.toHaveProperty('learnedTarget');

  const watch = gateway.client.watch(web)[Symbol.asyncIterator]();
  expect((await watch.next()).value.objective).toStrictEqual(objective);
  await watch.return();
});

test('a bad call ends with the status that names its fault', async () => {
  const { gateway } = await setUp();
  await expect(call(gateway.grpc, 'GetRevision', { ...web, name: 'gone' })).rejects.toMatchObject({
    code: status.NOT_FOUND,
  });
  await expect(call(gateway.grpc, 'GetRevision', {})).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
  const [error] = await once(gateway.grpc.WatchDecisions({ since: 'é\nsoon' }), 'error');
  expect(error).toMatchObject({ code: status.INVALID_ARGUMENT, details: expect.stringContaining('since must be') });
});

test('health needs no token, and follows the connection to NATS', async () => {
  const { nats, gateway } = await setUp({ token: 'secret' });
  const health = standardClient(protoPath, (grpc) => grpc.health.v1.Health, gateway.grpcAddress);
  const serving = { status: 'SERVING' };
  expect(await call(health, 'Check', {})).toEqual(serving);
  expect(await call(health, 'List', {})).toEqual({ statuses: { '': serving, 'tidegate.v1.GatewayService': serving } });
  await expect(call(health, 'Check', { service: 'other' })).rejects.toMatchObject({ code: status.NOT_FOUND });

  const seen = [];
  const stream = health.Watch({ service: 'tidegate.v1.GatewayService' }).on('error', () => {});
  stream.on('data', (reply) => seen.push(reply.status));
  await once(stream, 'data');
  await nats.kill();
  await eventually('it changes', () => seen.length > 1);
  expect(seen).toEqual(['SERVING', 'NOT_SERVING']);
  stream.cancel();
});

test.each(['v1', 'v1alpha'])(
  'reflection %s lists the services and gives each file with its imports',
  async (version) => {
    const { gateway } = await setUp();
    const file = createRequire(import.meta.url).resolve(
      `@grpc/reflection/build/proto/grpc/reflection/${version}/reflection.proto`,
    );
    const client = standardClient(file, (grpc) => grpc.reflection[version].ServerReflection, gateway.grpcAddress);
    const stream = client.ServerReflectionInfo();
    stream.write({ listServices: '' });
    stream.write({ fileContainingSymbol: 'tidegate.v1.GatewayService.WatchDecisions' });
    stream.write({ fileByFilename: 'decision.proto' });
    stream.write({ fileContainingSymbol: 'tidegate.v1.DecisionMaker' });
    const [list, bySymbol, byName, unknown] = await stream.end().toArray();

    const namesIn = ({ fileDescriptorResponse }) =>
      fileDescriptorResponse.fileDescriptorProto.map((bytes) => descriptor.FileDescriptorProto.decode(bytes).name);
    expect(list.listServicesResponse.service).toContainEqual({ name: 'tidegate.v1.GatewayService' });
    expect(namesIn(bySymbol)).toEqual(['gateway.proto', 'decision.proto', 'registry.proto']);
    expect(namesIn(byName)).toEqual(['decision.proto']);
    expect(unknown.errorResponse.errorCode).toBe(status.NOT_FOUND);
  },
);
