import { DAY_MS } from '@tidegate/base';
import { eventually } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { api, setUp, web } from '../test-support/fixture.ts';

const FROM_START = { from: 'sequence', afterSequence: 0 };
const iso = (timeMs) => new Date(timeMs).toISOString();

/** `seen` has a decision as its sequence, and a gap as it is. */
function follow(bus, start, untilMs, { filter = {}, onDecision = async () => {} } = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const seen = [];
  const ended = (async () => {
    for await (const { decision, gap } of bus.decisions.followUntil(filter, start, untilMs, stop.signal)) {
      if (decision || gap) seen.push(gap ?? decision.sequence);
      if (decision) await onDecision(decision);
    }
    return seen;
  })();
  return { seen, ended, stop };
}

test('it ends at a past time, whether or not a later decision follows, and with no stream at all', async () => {
  const { bus, other } = await setUp();
  const untilMs = Date.now() - 60_000;
  expect(await follow(bus, FROM_START, untilMs).ended).toEqual([]);

  // The third is of a shard whose clock is ahead, and the last is from long after.
  for (const afterMs of [-1000, -500, 1, 0]) await other.publishDecision({ ...web, time: iso(untilMs + afterMs) });
  expect(await follow(bus, FROM_START, untilMs).ended).toEqual([1, 2, 4]);
  await other.publishDecision(web);
  expect(await follow(bus, { from: 'time', timeMs: 0 }, untilMs).ended).toEqual([1, 2, 4]);
  expect(await follow(bus, FROM_START, untilMs, { filter: api }).ended).toEqual([]);
});

test('it follows until a future time, through a restart of NATS, and one a year away keeps it open', async () => {
  const { bus, other, server } = await setUp();
  const untilMs = Date.now() + 1000;
  const publish = () => other.publishDecision({ ...web, time: iso(untilMs) });
  await publish();
  // The reader is held until the second is stored, so that the test does not race the end.
  const second = server.restart().then(() => eventually('it is published', publish));
  const [near, far] = [untilMs, untilMs + 365 * DAY_MS].map((endMs) =>
    follow(bus, FROM_START, endMs, { onDecision: () => second }),
  );
  expect(await near.ended).toEqual([1, 2]);
  expect(Date.now()).toBeGreaterThan(untilMs);
  await other.publishDecision(web);
  await eventually('the other still follows', () => far.seen.includes(3));
  far.stop.abort();
  expect(await far.ended).toEqual([1, 2, 3]);
});

test('it says what has aged out, and gives what is left of the range', async () => {
  const { bus, other, server } = await setUp();
  const [sinceMs, untilMs] = [Date.now() - 3 * DAY_MS, Date.now() - 2 * DAY_MS];
  const start = { from: 'time', timeMs: sinceMs };
  for (const time of [sinceMs, sinceMs, untilMs]) {
    await other.publishDecision({ ...web, time: iso(time) });
    const storedMs = Date.now();
    await eventually('the clock moves on', () => Date.now() > storedMs + 1);
  }
  await other.ageOut(2);
  const [since, until] = [iso(sinceMs), iso(untilMs)];
  const gap = { since, until, message: `the decisions from ${since} to ${until} have aged out of the stream` };
  expect(await follow(bus, start, untilMs).ended).toEqual([gap, 3]);
  expect(await follow(bus, { from: 'sequence', afterSequence: 1 }, untilMs).ended).toEqual([
    { until, message: `the decisions before ${until} have aged out of the stream` },
    3,
  ]);

  await other.ageOut(3);
  expect(await follow(bus, start, untilMs).ended).toEqual([gap]);
  await server.restart();
  expect(await follow(bus, start, untilMs).ended).toEqual([gap]);
});

test('a closed connection is not taken for the end', async () => {
  const { bus } = await setUp();
  const { ended } = follow(bus, FROM_START, Date.now() + DAY_MS);
  await Promise.all([expect(ended).rejects.toThrow('closed'), bus.close()]);
});
