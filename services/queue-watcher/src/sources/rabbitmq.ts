import { quote } from '@tidegate/base';
import { type Channel, connect } from 'amqplib';
import { credentialsOf, type Entry, hostOf, tlsOf } from '../entry.ts';
import type { OpenServer, Reading } from '../source.ts';
import { causeOf } from './cause.ts';
import { Connections, within } from './connections.ts';
import { JsonApi } from './json-api.ts';
import { namesIn } from './names.ts';
import { managementReader } from './rabbitmq-management.ts';

/** A silent server is found by its heartbeats. A late answer says nothing of it, since one queue can hang alone. */
const HEARTBEAT_SECONDS = 5;
const LONGEST_NAME_BYTES = 255;
const MANAGEMENT_LIMITS = { mostBytes: 1024 * 1024, whenTooLong: 'management must be the URL that comes before /api' };

type CountReady = (queue: string) => Promise<number>;

async function dial(entry: Entry, virtualHost: string, life: AbortController): Promise<CountReady> {
  const socket = { ...tlsOf(entry), signal: life.signal, noDelay: true };
  const connection = await connect(
    {
      protocol: entry.url.protocol.slice(0, -1),
      hostname: hostOf(entry),
      port: Number(entry.url.port),
      vhost: encodeURIComponent(virtualHost),
      heartbeat: HEARTBEAT_SECONDS,
      ...credentialsOf(entry),
    },
    { ...socket, clientProperties: { connection_name: 'tidegate' } },
  );
  connection.on('error', () => {}).on('close', () => life.abort());
  // A channel answers in order, and a missing queue closes it. So each question has one to itself.
  const idleChannels: Channel[] = [];
  return async (queue) => {
    const channel = idleChannels.pop() ?? (await connection.createChannel()).on('error', () => {});
    const { messageCount } = await channel.checkQueue(queue);
    idleChannels.push(channel);
    return messageCount;
  };
}

function explain(error: unknown, virtualHost: string, queue: string): string {
  const cause = causeOf(error);
  if (cause.includes('NOT_FOUND - no queue')) return `there is no queue ${quote(queue)} in ${quote(virtualHost)}`;
  if (cause.includes('Login was refused')) return 'the user and password of its entry in --allow are missing or wrong';
  if (/Expected ConnectionOpenOk|NOT_ALLOWED/.test(cause)) {
    return `the virtual host ${quote(virtualHost)} is missing, or closed to the user; the default one is written %2F`;
  }
  return cause;
}

/** `amqp://HOST:PORT/VHOST/QUEUE`, or `amqps://`. A passive declare tells what is ready, and changes nothing. */
export const open: OpenServer = (entry, { timeoutMs }) => {
  const connections = new Connections((virtualHost, life) => dial(entry, virtualHost, life), timeoutMs);
  const { management } = entry.settings;
  const api = management ? new JsonApi(management, entry, { timeoutMs, ...MANAGEMENT_LIMITS }) : undefined;

  return {
    reader(path) {
      const [virtualHost, queue, ...rest] = namesIn(path);
      if (!virtualHost || !queue || rest.length > 0) {
        throw new Error(`the path must be VHOST/QUEUE, with %2F for a / as in %2F/mail, not ${quote(path)}`);
      }
      // In the management API's URL, a name of dots would be a step up.
      if ([virtualHost, queue].some((name) => /^\.\.?$/.test(name) || Buffer.byteLength(name) > LONGEST_NAME_BYTES)) {
        throw new Error(`a name must be at most ${LONGEST_NAME_BYTES} bytes long, and not . or ..`);
      }
      const readManagement = api && managementReader(api, virtualHost, queue);
      /** A queue that hangs is not asked again until it answers, or it would use up the channels. */
      let question: Promise<number> | undefined;

      async function read(countReady: CountReady): Promise<Reading> {
        question ??= countReady(queue as string).finally(() => {
          question = undefined;
        });
        const ready = await within(timeoutMs, question);
        return readManagement?.(ready) ?? { ready, inFlight: 0, state: { inFlightHidden: true } };
      }

      return () =>
        connections
          .to(virtualHost)
          .then(read)
          .catch((cause) => {
            throw new Error(`RabbitMQ at ${entry.url.host}: ${explain(cause, virtualHost, queue)}`, { cause });
          });
    },
    async close() {
      connections.close();
      await api?.close();
    },
  };
};
