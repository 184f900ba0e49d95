import { createServer, type Server as NetServer, type Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { createServer as createSecureServer } from 'node:tls';
import {
  type MethodDefinition,
  Server,
  ServerCredentials,
  type ServerDuplexStream,
  type ServerUnaryCall,
  type ServerWritableStream,
  type sendUnaryData,
  status,
} from '@grpc/grpc-js';
import type { Decision, ErrorCode, History } from '@tidegate/client';
import type { RevisionFilter } from '@tidegate/protocol';
import { encodeOnce } from '../encode-once.ts';
import type { ServerOptions } from '../listener.ts';
import type { HistoryRequest, MomentRequest, RangeRequest } from '../past.ts';
import { asRefusal } from '../refusal.ts';
import { readWatch, type WatchFields } from '../requests.ts';
import type { ListRequest } from '../service.ts';
import { isAlwaysSent, type Update } from '../subscriber.ts';
import { loadDescriptors } from './descriptors.ts';
import { HEALTH_SERVICE, healthHandlers } from './health.ts';
import { encodeFirstPart } from './history-parts.ts';
import { REFLECTION_SERVICES, type ReflectionRequest, reflect } from './reflection.ts';

const GATEWAY_SERVICE = 'tidegate.v1.GatewayService';

const STATUSES: Record<ErrorCode, status> = {
  'invalid-argument': status.INVALID_ARGUMENT,
  unauthenticated: status.UNAUTHENTICATED,
  forbidden: status.PERMISSION_DENIED,
  'not-found': status.NOT_FOUND,
  'too-slow': status.RESOURCE_EXHAUSTED,
  'too-many-questions': status.RESOURCE_EXHAUSTED,
  'too-many-subscribers': status.RESOURCE_EXHAUSTED,
  unavailable: status.UNAVAILABLE,
};

const SERVER_SETTINGS = {
  'grpc.enable_channelz': 0,
  'grpc.max_receive_message_length': 16_384,
  'grpc.max_concurrent_streams': 1000,
  'grpc.keepalive_time_ms': 60_000,
  'grpc.max_connection_idle_ms': 300_000,
};

type Call = Pick<ServerUnaryCall<unknown, unknown>, 'metadata' | 'getHost'>;

const onWire = (decision: Decision | undefined) => decision && { ...decision, formatVersion: 1 };

/** Protobuf messages can be joined end to end, so a batch is its decisions' own encodings, one after another. */
function updateEncoder({ responseSerialize }: MethodDefinition<unknown, object>): (update: Update) => Buffer {
  const encodeDecisions = encodeOnce((decision) => responseSerialize({ decisions: [onWire(decision)] }));
  return (update) => {
    if (update.type === 'decisions') return encodeDecisions(update.decisions);
    return responseSerialize({ [update.type === 'caught-up' ? 'caughtUp' : update.type]: update });
  };
}

/** Gives a plain server to listen with, so that both protocols share their handling of addresses and certificates. */
export function createGrpcServer({ service, access, metrics, keyPair }: ServerOptions): NetServer {
  /** Runs `work` for a caller that may, and gives the status to end with if it fails. */
  async function guarded(call: Call, work: () => Promise<void>) {
    try {
      access.checkSite(call.getHost());
      access.checkToken(call.metadata.get('authorization')[0]?.toString());
      await work();
      metrics.finished('grpc', 'ok');
      return undefined;
    } catch (error) {
      const { code, message } = asRefusal(error);
      metrics.finished('grpc', code);
      return { code: STATUSES[code], details: message };
    }
  }

  const unary =
    <Request>(answer: (request: Request) => Promise<object>) =>
    async (call: ServerUnaryCall<Request, object>, reply: sendUnaryData<object>) => {
      const failure = await guarded(call, async () => reply(null, await answer(call.request)));
      if (failure) reply(failure);
    };

  const streaming =
    <Stream extends Call & Writable>(serve: (call: Stream) => Promise<void>) =>
    async (call: Stream) => {
      const failure = await guarded(call, () => serve(call));
      if (failure) call.emit('error', failure);
      else call.end();
    };

  const descriptors = loadDescriptors();
  const gateway = descriptors.service(GATEWAY_SERVICE);
  const watchMethod = gateway.WatchDecisions as MethodDefinition<unknown, object>;
  const historyMethod = gateway.GetHistory as MethodDefinition<unknown, History>;
  const server = new Server(SERVER_SETTINGS);

  server.addService(
    {
      ...gateway,
      WatchDecisions: { ...watchMethod, responseSerialize: updateEncoder(watchMethod) },
      GetHistory: {
        ...historyMethod,
        responseSerialize: (history: History) => encodeFirstPart(history, historyMethod.responseSerialize),
      },
    },
    {
      ListRevisions: unary(async (request: ListRequest) => {
        const page = await service.listRevisions(request);
        return { ...page, revisions: page.revisions.map((each) => ({ ...each, decision: onWire(each.decision) })) };
      }),
      GetRevision: unary(async (request: RevisionFilter) => {
        const revision = await service.getRevision(request);
        return { ...revision, decision: onWire(revision.decision) };
      }),
      ListShards: unary(() => service.listShards()),
      GetHistory: unary((request: HistoryRequest) => service.past.history(request)),
      GetDecisionAt: unary(async (request: MomentRequest) => {
        const past = await service.past.decisionAt(request);
        return { ...past, decision: onWire(past.decision) };
      }),
      GetSavings: unary((request: RangeRequest) => service.past.savings(request)),
      WatchDecisions: streaming((call: ServerWritableStream<WatchFields & { progress?: boolean }, Update>) => {
        const { progress = false } = call.request;
        // The call's own status says that it has ended.
        const isWanted = (update: Update) => isAlwaysSent(update) || (progress && update.type !== 'end');
        return service.watch(readWatch(call.request), {
          protocol: 'grpc',
          peer: call.getPeer(),
          send: (update, written) => (isWanted(update) ? call.write(update, written) : written()),
          onClose: (listener) => void call.once('close', listener),
        });
      }),
    },
  );

  // Kubernetes' probes cannot send a token, so health needs none.
  server.addService(
    descriptors.service(HEALTH_SERVICE),
    healthHandlers(GATEWAY_SERVICE, () => service.whyNotReady() === undefined),
  );

  for (const name of REFLECTION_SERVICES) {
    server.addService(descriptors.service(name), {
      ServerReflectionInfo: streaming(async (call: ServerDuplexStream<ReflectionRequest, object>) => {
        for await (const response of reflect(descriptors.files, call.iterator({ destroyOnReturn: false }))) {
          await new Promise((written) => call.write(response, written));
        }
      }),
    });
  }

  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  const accept = (socket: Socket) => injector.injectConnection(socket);
  const listener = keyPair
    ? createSecureServer({ ...keyPair, ALPNProtocols: ['h2'], noDelay: true }, accept)
    : createServer({ noDelay: true }, accept);
  return listener.once('close', () => server.forceShutdown());
}
