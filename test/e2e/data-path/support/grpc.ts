import { credentials, makeGenericClientConstructor, Server, ServerCredentials } from '@grpc/grpc-js';
import { onTestFinished } from 'vitest';
import { HOST } from './stack.ts';

const method = (path: string, streams: boolean) => ({
  path,
  requestStream: streams,
  responseStream: streams,
  requestSerialize: (text) => Buffer.from(text),
  requestDeserialize: String,
  responseSerialize: (text) => Buffer.from(text),
  responseDeserialize: String,
});
export const SERVICE = {
  say: method('/test.Echo/Say', false),
  chat: method('/test.Echo/Chat', true),
  check: method('/grpc.health.v1.Health/Check', false),
};

export async function grpcApp(handlers): Promise<number> {
  const server = new Server();
  server.addService(SERVICE, handlers);
  onTestFinished(() => server.forceShutdown());
  return new Promise((resolve) =>
    server.bindAsync(`${HOST}:0`, ServerCredentials.createInsecure(), (_, port) => resolve(port)),
  );
}

export function grpcClient(port: number) {
  const Client = makeGenericClientConstructor(SERVICE, 'Echo');
  const client = new Client(`${HOST}:${port}`, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  onTestFinished(() => client.close());
  const call = (name: string, text: string) =>
    new Promise((resolve, reject) => client[name](text, (error, reply) => (error ? reject(error) : resolve(reply))));
  return { client, call };
}
