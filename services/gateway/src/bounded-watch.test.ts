import { HOUR_MS } from '@tidegate/base';
import { eventually } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { cart, sequencesOf, setUp, untilSeen, watchOverGrpc, watchOverHttp, web } from './test-support/fixture.ts';

const after = (offsetMs) => new Date(Date.now() + offsetMs).toISOString();

async function whole(opening) {
  const watching = await opening;
  await eventually('it ends', () => watching.isComplete || watching.ended);
  return watching.ended?.message ?? watching.seen;
}

describe.each([
  { protocol: 'http', watch: watchOverHttp },
  { protocol: 'grpc', watch: watchOverGrpc },
])('a watch with an end, over $protocol', ({ protocol, watch }) => {
  test('gives the decisions up to it and frees its place', async () => {
    const { publish, gateway } = await setUp();
    for (const revision of [web, cart, web]) await publish(revision, { time: after(-2 * HOUR_MS) });
    await publish(web);
    expect(await whole(watch(gateway, { since: '3d', until: '1h' }))).toEqual([1, 2, 3]);
    expect(await whole(watch(gateway, { ...web, afterSequence: 1, until: '1h' }))).toEqual([3]);
    expect(await whole(watch(gateway, { until: 'now' }))).toEqual([2, 4]);
    await eventually('none is left', async () => (await gateway.metric(`subscribers{protocol="${protocol}"}`)) === 0);
  });

  test('is told of what has aged out, and is not given the current state', async () => {
    const { publish, publisher, gateway } = await setUp();
    for (const _ of [1, 2]) await publish(web);
    await publisher.ageOut(1);
    expect(await whole(watch(gateway, { since: '3d', until: '2d' }))).toEqual(['gap']);
  });

  test('in the future follows live, hears that NATS is away, and is told when the gateway stops', async () => {
    const { nats, publish, gateway } = await setUp();
    const watching = await watch(gateway, { until: after(HOUR_MS), progress: true });
    await untilSeen(watching, 'caught-up');
    await untilSeen(watching, await publish(web));
    await nats.kill('SIGTERM');
    await untilSeen(watching, 'interrupted');
    await nats.restart();
    await untilSeen(watching, await eventually('it is published', () => publish(web)));
    expect([watching.seen[0], sequencesOf(watching)]).toEqual(['range', [1, 2]]);
    await gateway.close();
    expect(await whole(watching)).toBe('the gateway is stopping');
  });

  test('is refused where it could give nothing', async () => {
    const { gateway } = await setUp();
    expect(await whole(watch(gateway, { until: '1h' }))).toMatch(/is in the past, so say where to start/);
    expect(await whole(watch(gateway, { since: '1h', until: '2h' }))).toMatch(/^since .* must not be after until/);
    expect(await whole(watch(gateway, { until: 'soon' }))).toMatch(/^until must be a time/);
  });
});

test('an EventSource that comes back after the end is told to stay away', async () => {
  const { publish, gateway } = await setUp();
  await publish(web, { time: after(-2 * HOUR_MS) });
  const url = `${gateway.url}v1/decisions?since=3d&until=1h`;
  const text = await (await fetch(url)).text();
  expect(text.match(/^data:/gm)).toHaveLength(1);
  const [, lastId] = [...text.matchAll(/^id: (.*)$/gm)].at(-1);
  expect((await fetch(url, { headers: { 'last-event-id': lastId } })).status).toBe(204);
});

test('the client ends with the watch, and passes on a gap', async () => {
  const { publish, publisher, gateway } = await setUp();
  await publish(web);
  const storedMs = Date.now();
  await eventually('the clock moves on', () => Date.now() > storedMs + 1);
  await publish(web);
  await publisher.ageOut(1);
  const seen = [];
  const onGap = ({ message }) => seen.push(message);
  for await (const { sequence } of gateway.client.watch({ since: '3d', until: new Date(), onGap })) seen.push(sequence);
  expect(seen).toEqual([expect.stringContaining('have aged out'), 2]);
});
