import { isIP } from 'node:net';
import { createClient, ErrorReply } from '@redis/client';
import { quote } from '@tidegate/base';
import { credentialsOf, type Entry, hostOf, tlsOf } from '../entry.ts';
import type { OpenServer, Reading } from '../source.ts';
import { causeOf } from './cause.ts';
import { Connections, within } from './connections.ts';
import { namesIn } from './names.ts';
import { type Command, readStream } from './redis-stream.ts';

/** @param onChange With it, Redis is asked to tell of the next change to each key that is read. */
async function connect(entry: Entry, database: number, signal: AbortSignal, onChange?: (key: string) => void) {
  const host = hostOf(entry);
  const { username, password } = credentialsOf(entry) ?? {};
  const address = { host, port: Number(entry.url.port), reconnectStrategy: false as const };
  const secure = { tls: true as const, servername: isIP(host) ? undefined : host };
  const client = createClient({
    socket: entry.url.protocol === 'rediss:' ? { ...address, ...secure, ...tlsOf(entry) } : address,
    username: username || undefined,
    password,
    database,
    RESP: onChange ? 3 : 2,
    emitInvalidate: onChange !== undefined,
    disableClientInfo: true,
    // These would move the connection to an address that the server names.
    maintNotifications: 'disabled',
    commandOptions: { timeout: undefined },
  });
  client.on('error', () => {}).on('invalidate', (key) => key && onChange?.(String(key)));
  signal.addEventListener('abort', () => client.isOpen && client.destroy());
  return client.connect();
}

/** A server that does not know a command repeats its arguments, and those of HELLO include the password. */
const withoutArguments = (reply: string): string => reply.replace(/,? with args.*/s, '');

function explain(error: unknown, key: string): string {
  const cause = withoutArguments(causeOf(error));
  if (cause.startsWith('WRONGTYPE')) return `${quote(key)} is of another type; a list is DB/KEY, a stream DB/KEY/GROUP`;
  if (cause === 'ERR no such key') return `there is no stream ${quote(key)}; make it with XGROUP CREATE and MKSTREAM`;
  if (/^(MOVED|ASK) /.test(cause)) return `another node of the cluster has ${quote(key)}, and no redirect is followed`;
  if (/^(NOAUTH|WRONGPASS) /.test(cause)) return 'the user and password of its entry in --allow are missing or wrong';
  return cause;
}

/** A list has no key while it is empty, and keeps no trace of a job that was popped. */
const readList = async (command: Command, key: string): Promise<Reading> => ({
  ready: await command<number>('LLEN', key),
  inFlight: 0,
  state: { inFlightHidden: true },
});

/** `redis://HOST:PORT/DB/KEY` for a list, with `/GROUP` for a stream, or `rediss://`. */
export const open: OpenServer = (entry, { log, timeoutMs }) => {
  const server = `Redis at ${entry.url.host}`;
  const changesByKey = new Map<string, number>();
  const noteChange = (key: string) => changesByKey.set(key, (changesByKey.get(key) ?? 0) + 1);

  const connections = new Connections<Command>(async (database, life) => {
    const client = await connect(entry, Number(database), life.signal, noteChange).catch(async (refusal) => {
      if (!(refusal instanceof ErrorReply)) throw refusal;
      const plain = await connect(entry, Number(database), life.signal);
      log.warn(
        { error: withoutArguments(refusal.message) },
        `${server} refuses CLIENT TRACKING, so a list shows no job between polls`,
      );
      return plain;
    });
    client.on('error', () => life.abort());
    // Replies come in order, so after one that is overdue the connection is of no use.
    return (...words) => within(timeoutMs, client.sendCommand(words), () => life.abort());
  }, timeoutMs);

  return {
    reader(path) {
      const [database = '', key, group, ...rest] = namesIn(path);
      if (!/^\d{1,5}$/.test(database) || !key || group === '' || rest.length > 0) {
        throw new Error(`the path must be DB/KEY or DB/KEY/GROUP, with %2F for a / in a name, not ${quote(path)}`);
      }
      return async () => {
        try {
          const command = await connections.to(database);
          const reading = await (group ? readStream(command, key, group) : readList(command, key));
          return { ...reading, changesTotal: changesByKey.get(key) ?? 0 };
        } catch (cause) {
          throw new Error(`${server}: ${explain(cause, key)}`, { cause });
        }
      };
    },
    close: async () => connections.close(),
  };
};
