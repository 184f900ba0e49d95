import { revisionRecord } from '@tidegate/protocol';
import { eventually, startNatsCluster } from '@tidegate/testing';
import { expect, it, onTestFinished } from 'vitest';
import { busFor, setUp, shardOn, web } from '../test-support/fixture.ts';
import { connectTestBus } from '../test-support/index.ts';

/** A new subscriber's events until it has caught up: a decision is its sequence, and a reset its message. */
async function eventsFrom(bus, start) {
  const events = [];
  for await (const event of bus.decisions.follow({}, start, new AbortController().signal)) {
    if (event.kind === 'caught-up') return events;
    events.push(event.message ?? event.decision.sequence);
  }
}

const after = (afterSequence) => ({ from: 'sequence', afterSequence });

async function publish(other, count) {
  const sequences = [];
  while (sequences.length < count) sequences.push(await other.publishDecision(web));
  return sequences;
}

it.each([
  ['this release', ({ server }) => shardOn(server).then((shard) => shard.close())],
  ['release 0.1', ({ other }) => other.countDecisionsFromOne()],
])('resets a subscriber to a lost stream of %s, however far the new one has got', async (_, makeStream) => {
  const { server, other } = await setUp();
  await makeStream({ server, other });
  const [, lastSeen] = await publish(other, 2);

  await server.restart({ emptyStorage: true });
  await shardOn(server);
  const bus = busFor(server.url);
  await bus.registry.put(revisionRecord(web));
  const sequences = await publish(other, 5);
  expect(await eventsFrom(bus, after(lastSeen))).toEqual(['NATS has lost the decision stream', sequences[4]]);
});

it('gives the whole of a new stream from 0 or from any time, until some has aged out', async () => {
  const { server, bus, other } = await setUp();
  await Promise.all([shardOn(server), shardOn(server)]);
  await bus.registry.put(revisionRecord(web));
  const starts = [after(0), { from: 'time', timeMs: 0 }];
  for (const start of starts) expect(await eventsFrom(bus, start)).toEqual([]);

  const sequences = await publish(other, 3);
  expect(sequences).toEqual([0, 1, 2].map((index) => sequences[0] + index));
  expect(Number.isSafeInteger(sequences[0] * 2)).toBe(true);
  for (const start of starts) expect(await eventsFrom(bus, start)).toEqual(sequences);
  expect(await eventsFrom(bus, after(sequences[0]))).toEqual(sequences.slice(1));

  await other.ageOut(sequences[0]);
  for (const start of starts)
    expect(await eventsFrom(bus, start)).toEqual([expect.stringMatching(/aged out/), sequences[2]]);
});

it('lets a subscriber resume from where an empty stream left it, also after a restart', async () => {
  const { server, bus, other } = await setUp();
  await shardOn(server);
  const events = bus.decisions.follow({}, { from: 'current' }, new AbortController().signal)[Symbol.asyncIterator]();
  const { sequence } = (await events.next()).value;
  await events.return();

  await server.restart();
  const resumed = busFor(server.url);
  await shardOn(server);
  expect(await publish(other, 2)).toEqual([sequence + 1, sequence + 2]);
  expect(await eventsFrom(resumed, after(sequence))).toEqual([sequence + 1, sequence + 2]);
});

it('keeps the sequences of a stream that release 0.1 made', async () => {
  const { server, other } = await setUp();
  await other.countDecisionsFromOne();
  await shardOn(server);
  expect(await publish(other, 2)).toEqual([1, 2]);
});

it('stores every decision in a new replicated stream, which starts high from nats-server 2.10', async () => {
  const cluster = await startNatsCluster();
  const other = await connectTestBus(cluster.url);
  onTestFinished(() => other.close().then(cluster.close));
  await shardOn(cluster, {}, { natsReplicas: 3 });
  const nats = await other.raw();
  const { streams } = await nats.jetstreamManager({ checkAPI: false });
  await eventually('it has a leader', async () => Boolean((await streams.info('tidegate-decisions')).cluster.leader));

  const sequences = await Promise.all([web, web, web].map(other.publishDecision));
  expect(sequences).toEqual([0, 1, 2].map((index) => sequences[0] + index));
  expect(sequences[0] === 1).toBe(nats.info.version.startsWith('2.9.'));

  // A replica that is behind its leader is caught up too soon, and gives the rest as live decisions.
  const followed = [];
  for await (const event of busFor(cluster.url).decisions.follow({}, after(0), new AbortController().signal)) {
    if (event.kind === 'caught-up') continue;
    if (followed.push(event.message ?? event.decision.sequence) === sequences.length) break;
  }
  expect(followed).toEqual(sequences);
});
