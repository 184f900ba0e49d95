import { status } from '@grpc/grpc-js';
import { shardOn } from '@tidegate/bus/testing/fixture';
import { eventually } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import {
  blog,
  cart,
  range,
  sequencesOf,
  setUp,
  startSystem,
  untilSeen,
  watchOverGrpc,
  watchOverHttp,
  web,
} from './test-support/fixture.ts';

const PROTOCOLS = [
  {
    protocol: 'http',
    watch: watchOverHttp,
    codes: { slow: 'too-slow', full: 'too-many-subscribers', stop: 'unavailable' },
  },
  {
    protocol: 'grpc',
    watch: watchOverGrpc,
    codes: { slow: status.RESOURCE_EXHAUSTED, full: status.RESOURCE_EXHAUSTED, stop: status.UNAVAILABLE },
  },
];

describe.each(PROTOCOLS)('a watch over $protocol', ({ protocol, watch, codes }) => {
  test("starts with each revision's latest decision, then follows, within its filter", async () => {
    const { publish, addGateway } = await startSystem();
    for (const revision of [web, cart, blog, web]) await publish(revision);
    const gateway = await addGateway();
    const watches = await Promise.all([{}, { namespace: 'shop' }, cart].map((filter) => watch(gateway, filter)));
    for (const each of watches) await untilSeen(each, 2);

    for (const revision of [blog, web, cart]) await publish(revision);
    for (const each of watches) await untilSeen(each, 7);
    expect(watches.map(({ seen }) => seen)).toEqual([
      [2, 3, 4, 5, 6, 7],
      [2, 4, 6, 7],
      [2, 7],
    ]);
  });

  test('starts after a sequence, or from a time', async () => {
    const { publish, gateway } = await setUp();
    for (const revision of [web, web, cart]) await publish(revision);
    const before = Date.now();
    await eventually('the clock moves on', () => Date.now() > before + 2);
    const since = new Date().toISOString();
    for (const revision of [web, web]) await publish(revision);

    const starts = [
      { afterSequence: 0 },
      { afterSequence: 1, ...web },
      { afterSequence: 5 },
      { since },
      { since: '1h' },
    ];
    const watches = await Promise.all(starts.map((start) => watch(gateway, { ...start, progress: true })));
    for (const each of watches) await untilSeen(each, 'caught-up');
    await publish(web);
    for (const each of watches) await untilSeen(each, 6);
    expect(watches.map(sequencesOf)).toEqual([range(1, 6), [2, 4, 5, 6], [6], [4, 5, 6], range(1, 6)]);
  });

  test('passes from history to live decisions with no gap and no duplicate, while they keep coming', async () => {
    const { publish, gateway } = await setUp();
    const watches = [];
    for (const sequence of range(1, 400)) {
      await publish(sequence % 2 ? web : cart);
      if (sequence % 40 === 0) watches.push(watch(gateway, { afterSequence: 7 }));
    }
    for (const each of await Promise.all(watches)) {
      await untilSeen(each, 400);
      expect(each.seen).toEqual(range(8, 400));
    }
  });

  test('is told when what it asks for has aged out, and is given the current state', async () => {
    const { publish, publisher, addGateway } = await startSystem();
    for (const revision of [web, web, web, cart, web]) await publish(revision);
    await publisher.ageOut(3);
    const gateway = await addGateway();

    for (const start of [{ afterSequence: 1 }, { since: '1h' }, { afterSequence: 99 }]) {
      const watching = await watch(gateway, start);
      await untilSeen(watching, 5);
      expect(watching.seen).toEqual(['reset', 4, 5]);
    }
  });

  test('hears that NATS is away, carries on when it is back, and is reset when it comes back empty', async () => {
    const { nats, bus, register, publish, gateway } = await setUp();
    const watching = await watch(gateway, { progress: true });
    await untilSeen(watching, 'caught-up');
    for (const _ of range(1, 3)) await publish(web);
    await untilSeen(watching, 3);

    await nats.kill('SIGTERM');
    await untilSeen(watching, 'interrupted');
    await nats.restart();
    await untilSeen(watching, await eventually('it is published', () => publish(web)));
    expect(watching.seen).not.toContain('reset');

    await nats.restart({ emptyStorage: true });
    await untilSeen(watching, 'reset');
    await eventually('the revision is registered again', () => bus.connected && register(web).then(() => true));
    await eventually('it is published', () => publish(web));
    await eventually('the new stream is followed', () => sequencesOf(watching).length === 5);
    expect(sequencesOf(watching)).toEqual([1, 2, 3, 4, 1]);
  });

  test('that was away while NATS lost its storage is reset, though the new stream has passed its place', async () => {
    const { nats, bus, register, publish, addGateway } = await startSystem();
    const lastSeen = await publish(web);
    await nats.restart({ emptyStorage: true });
    await shardOn(nats);
    await eventually('the revision is registered again', () => bus.connected && register(web).then(() => true));
    let last = 0;
    for (const _ of range(1, 3)) last = await publish(web);

    const watching = await watch(await addGateway(), { afterSequence: lastSeen });
    await untilSeen(watching, last);
    expect(watching.seen).toEqual(['reset', last]);
  });

  test('that stalls is cut off with the reason, slows nobody else, and can resume with no gap', async () => {
    const { publish, gateway } = await setUp({ maxLag: 50 });
    const [stalled, healthy] = await Promise.all([
      watch(gateway, { progress: true }),
      watchOverHttp(gateway, { progress: true }),
    ]);
    for (const each of [stalled, healthy]) await untilSeen(each, 'caught-up');
    stalled.pause();

    // Large decisions fill the socket's buffers sooner.
    const explanation = 'x'.repeat(30_000);
    let last = 0;
    while ((await gateway.metric(`calls_total{protocol="${protocol}",code="too-slow"}`)) === 0) {
      for (const _ of range(1, 20)) last = await publish(web, { explanation });
      await untilSeen(healthy, last);
      expect(last).toBeLessThan(5000);
    }
    expect(sequencesOf(healthy)).toEqual(range(1, last));

    stalled.resume();
    const ended = await eventually('it reads why', () => stalled.ended);
    expect(ended).toEqual({ code: codes.slow, message: expect.stringContaining('more than 50 decisions behind') });
    const resumed = await watch(gateway, { afterSequence: sequencesOf(stalled).at(-1) });
    await untilSeen(resumed, last);
    expect([...sequencesOf(stalled), ...resumed.seen]).toEqual(range(1, last));
  });

  test('past the limit on subscribers is refused, until another leaves', async () => {
    const { gateway } = await setUp({ maxSubscribers: 1 });
    const first = await watch(gateway, { progress: true });
    await untilSeen(first, 'caught-up');
    const second = await watch(gateway);
    const refusal = await eventually('it is refused', () => second.ended);
    expect(refusal).toEqual({ code: codes.full, message: expect.stringContaining('--max-subscribers') });

    first.cancel();
    await eventually('it has left', async () => (await gateway.metric(`subscribers{protocol="${protocol}"}`)) === 0);
    await untilSeen(await watch(gateway, { progress: true }), 'caught-up');
  });

  test('is told when the gateway stops', async () => {
    const { gateway } = await setUp();
    const watching = await watch(gateway, { progress: true });
    await untilSeen(watching, 'caught-up');
    await gateway.close();
    expect(await eventually('it ends', () => watching.ended)).toEqual({
      code: codes.stop,
      message: 'the gateway is stopping',
    });
  });
});

test('live subscribers share one consumer in NATS', async () => {
  const { publish, publisher, gateway } = await setUp();
  await publish(web);
  const watches = await Promise.all(
    range(1, 20).map((at) => watchOverHttp(gateway, at % 2 ? {} : { afterSequence: 0 })),
  );
  for (const each of watches) await untilSeen(each, 1);

  const manager = await (await publisher.raw()).jetstreamManager();
  const stream = await manager.streams.find('tidegate.decisions.shop.web');
  await eventually('one consumer is left', async () => (await manager.streams.info(stream)).state.consumer_count === 1);
  await publish(web);
  for (const each of watches) await untilSeen(each, 2);
});

test('a deleted revision leaves the current state', async () => {
  const { bus, publish, gateway } = await setUp();
  for (const revision of [web, cart]) await publish(revision);
  await untilSeen(await watchOverHttp(gateway), 2);
  await bus.registry.delete(web);
  await eventually('the gateway knows', async () => (await gateway.client.listRevisions()).length === 2);

  const watching = await watchOverHttp(gateway);
  await untilSeen(watching, 2);
  expect(watching.seen).toEqual([2]);
});

test.each(['deleted first', 'replaced in place'])(
  "a successor is not given its predecessor's decision, %s",
  async (way) => {
    const { bus, register, publish, gateway, addGateway } = await setUp();
    for (const revision of [web, cart]) await publish(revision);
    await untilSeen(await watchOverHttp(gateway), 2);
    if (way === 'deleted first') await bus.registry.delete(web);
    await register(web, { uid: 'successor', annotations: { 'tidegate.dev/max-scale': '3' } });

    for (const each of [gateway, await addGateway()]) {
      const detail = await eventually('the gateway knows the successor', async () => {
        const found = await each.client.getRevision(web);
        return found.settings.length > 0 && found;
      });
      expect(detail.decision).toBeUndefined();
      const watching = await watchOverHttp(each);
      await untilSeen(watching, 2);
      expect(watching.seen).toEqual([2]);
    }
  },
);
