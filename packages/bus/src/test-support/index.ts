// For tests and benchmarks that stand in for an aggregator, or look at what senders publish.
import {
  type DecisionRecord,
  decodeDecision,
  decodeReport,
  encodeDecision,
  type Report,
  statsSubject,
} from '@tidegate/protocol';
import { createLog } from '@tidegate/runtime';
import { append } from '../connection/jetstream/append.ts';
import { DECISIONS, ensureStores, REGISTRY, stateOf } from '../connection/jetstream/stores.ts';
import { purge } from '../connection/jetstream/streams.ts';
import { Link } from '../connection/link.ts';

const BLANK = decodeDecision(Uint8Array.of(0x08, 0x01));

/** A decision made now, with zeros for what is not given. */
export function testDecision(
  fields: Pick<DecisionRecord, 'namespace' | 'name'> & Partial<DecisionRecord>,
): DecisionRecord {
  const usual = { shard: 'test', reason: 'load', algorithm: 'knative', metric: 'concurrency' } as const;
  return { ...BLANK, ...usual, time: new Date().toISOString(), ...fields };
}

export async function connectTestBus(url: string) {
  const link = new Link({ nats: url.split(',') }, { name: 'test', log: createLog('test', 'silent') });
  const session = async () => (await link.nextSession(link.closed)) ?? link.requireSession();
  let prepared: { nats: unknown; done: Promise<void> } | undefined;
  await link.whenConnected();

  /** Makes the stream, if no aggregator has, as release 0.1 did. A test can then name sequences. */
  async function countDecisionsFromOne(): Promise<void> {
    const current = await session();
    const store = { ...DECISIONS, startsAboveEarlierStreams: false };
    if (prepared?.nats !== current.nats) prepared = { nats: current.nats, done: ensureStores(current, [store]) };
    await prepared.done;
  }

  return {
    countDecisionsFromOne,

    /** Appends to the stream with no fence, and gives the sequence. Only a registered revision has a current state. */
    async publishDecision(fields: Parameters<typeof testDecision>[0]): Promise<number> {
      await countDecisionsFromOne();
      return append(await session(), DECISIONS.subject(fields), encodeDecision(testDecision(fields)));
    },

    /** Drops the oldest decisions, as the stream's limits would. */
    async ageOut(throughSequence: number): Promise<void> {
      await purge(await session(), DECISIONS.stream, { seq: throughSequence + 1 });
    },

    /** Resolves once every later report will be heard. */
    async onReport(hear: (report: Report) => void): Promise<void> {
      link.onSession(({ nats }) => {
        nats.subscribe(statsSubject({}), { callback: (error, { data }) => error || hear(decodeReport(data)) });
      });
      await (await session()).nats.flush();
    },

    /** How many writes the registry's bucket has taken. */
    registryWrites: async () => (await stateOf(await session(), REGISTRY))?.lastSequence ?? 0,

    /** The client library's own connection. */
    raw: async () => (await session()).nats,

    close: () => link.close(),
  };
}

export type TestBus = Awaited<ReturnType<typeof connectTestBus>>;
