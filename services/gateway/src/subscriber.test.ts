import { testDecision } from '@tidegate/bus/testing';
import { expect, test } from 'vitest';
import { Subscriber } from './subscriber.ts';
import { range, untilSeen, web } from './test-support/fixture.ts';

/** A stream that grows by `livePerWrite` decisions for each write, until it has `total`. */
function replay({ stored, total, livePerWrite, stallAt = Infinity, liveAtStall = total }) {
  const decision = (sequence) => testDecision({ ...web, sequence });
  const hub = { position: stored, isLive: true, listeners: new Set() };
  const [readings, stuck] = [[], []];
  const stream = {
    async *follow(_filter, { afterSequence }) {
      readings.push(afterSequence);
      const end = hub.position;
      for (const sequence of range(afterSequence + 1, end)) yield { kind: 'decision', decision: decision(sequence) };
      yield { kind: 'caught-up', sequence: end };
    },
  };
  const grow = (amount) => {
    for (let added = 0; added < amount && hub.position < total; added++) subscriber.offer(decision(++hub.position));
    subscriber.flush();
  };
  const seen = [];
  const send = ({ decisions = [] }, written) => {
    seen.push(...decisions.map(({ sequence }) => sequence));
    const stalls = seen.length >= stallAt && stuck.length === 0;
    grow(stalls ? liveAtStall : livePerWrite);
    if (stalls) stuck.push(written);
    else setImmediate(written);
  };
  const subscriber = new Subscriber({ hub, stream, filter: {}, maxLag: 10, send });
  return { seen, readings, stuck, grow, subscriber, finished: subscriber.run({ from: 'sequence', afterSequence: 0 }) };
}

test('a long replay may take longer to read than the backlog lasts, and still leaves no gap', async () => {
  const { seen, subscriber, finished } = replay({ stored: 100, total: 500, livePerWrite: 2 });
  await Promise.race([finished, untilSeen({ seen }, 500)]);
  expect(seen).toEqual(range(1, 500));
  subscriber.end();
  await finished;
});

test('a subscriber that stalls in a replay is cut off too', async () => {
  const { seen, finished } = replay({ stored: 100, total: 500, livePerWrite: 0, stallAt: 5 });
  await expect(finished).rejects.toMatchObject({ code: 'too-slow' });
  expect(seen).toEqual(range(1, 5));
});

test('a stalled subscriber lets go of its backlog, and reads the stream if it wakes in time', async () => {
  const { seen, readings, stuck, grow, subscriber } = replay({
    stored: 0,
    total: 9,
    livePerWrite: 0,
    stallAt: 1,
    liveAtStall: 8,
  });
  grow(1);
  await untilSeen({ seen }, 1);
  subscriber.heartbeat();
  subscriber.heartbeat();
  stuck[0]();
  await untilSeen({ seen }, 9);
  expect([seen, readings]).toEqual([range(1, 9), [1]]);
  subscriber.end();
});
