import { quote } from '@tidegate/base';
import type { Reading } from '../source.ts';

/** Where Redis gives no lag, entries are fetched in order to be counted. Past this many, the rest is estimated. */
const MOST_COUNTED = 200;

export type Command = <Reply>(...words: string[]) => Promise<Reply>;

interface StreamInfo {
  length: number;
  'last-generated-id': string;
  'first-entry': [id: string] | null;
  /** From Redis 7. */
  'entries-added'?: number;
}

interface GroupInfo {
  name: string;
  pending: number;
  'last-delivered-id': string;
  /** From Redis 7, and null while a deleted entry or a moved group keeps it from knowing. */
  lag?: number | null;
  'entries-read'?: number | null;
}

/** RESP3 has maps, where RESP2 has names and values in turn. */
function fieldsOf<Fields>(reply: unknown): Fields {
  if (!Array.isArray(reply)) return reply as Fields;
  return Object.fromEntries(reply.flatMap((name, index) => (index % 2 === 0 ? [[name, reply[index + 1]]] : [])));
}

/** An entry's id is MILLISECONDS-SEQUENCE. */
const timeOf = (id: string): number => Number.parseInt(id, 10);

async function countUndelivered(command: Command, key: string, stream: StreamInfo, deliveredId: string) {
  const firstId = stream['first-entry']?.[0];
  if (!firstId || deliveredId === stream['last-generated-id']) return 0;
  if (timeOf(deliveredId) < timeOf(firstId)) return stream.length;
  const entries = await command<[id: string][]>('XRANGE', key, `(${deliveredId}`, '+', 'COUNT', `${MOST_COUNTED}`);
  if (entries.length < MOST_COUNTED) return entries.length;
  // The rest is taken to have come at the pace of those counted.
  const [fromMs = 0, ...laterMs] = entries.map(([id]) => timeOf(id));
  const times = (timeOf(stream['last-generated-id']) - fromMs + 1) / (Math.max(...laterMs) - fromMs + 1);
  return Math.min(stream.length, Math.round(MOST_COUNTED * Math.max(1, times)));
}

export async function readStream(command: Command, key: string, groupName: string): Promise<Reading> {
  const [streamReply, groupsReply] = await Promise.all([
    command('XINFO', 'STREAM', key),
    command<unknown[]>('XINFO', 'GROUPS', key),
  ]);
  const stream = fieldsOf<StreamInfo>(streamReply);
  const group = groupsReply.map(fieldsOf<GroupInfo>).find(({ name }) => name === groupName);
  if (!group) throw new Error(`the stream ${quote(key)} has no group ${quote(groupName)}; make it with XGROUP CREATE`);
  const lag = group.lag ?? (await countUndelivered(command, key, stream, group['last-delivered-id']));
  const read = group['entries-read'];
  return {
    // Redis 7 can go on counting entries that were trimmed away before they were delivered.
    ready: Math.max(0, Math.min(lag, stream.length)),
    inFlight: group.pending,
    arrivedTotal: stream['entries-added'],
    completedTotal: typeof read === 'number' ? read - group.pending : undefined,
    // An entry stays pending when its consumer dies.
    state: { inFlightMayWait: true },
  };
}
