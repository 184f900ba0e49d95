import { revisionRecord } from '@tidegate/protocol';
import { eventually } from '@tidegate/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { api, setUp, web } from '../test-support/fixture.ts';

function describeEvent(event) {
  if (event.kind === 'caught-up') return `caught up at ${event.sequence}`;
  if (event.kind === 'reset') return `reset: ${event.message}`;
  return `${event.current ? 'current ' : ''}${event.decision.name}#${event.decision.sequence}`;
}

function follow(bus, filter, start) {
  const stop = new AbortController();
  const events = [];
  const done = (async () => {
    for await (const event of bus.decisions.follow(filter, start, stop.signal)) events.push(describeEvent(event));
  })();
  onTestFinished(() => {
    stop.abort();
    return done;
  });
  return { events, until: (event) => eventually(event, () => events.includes(event)) };
}

async function withHistory() {
  const context = await setUp();
  for (const revision of [web, api]) await context.bus.registry.put(revisionRecord(revision));
  for (const revision of [web, api, web, api, web]) await context.other.publishDecision(revision);
  return context;
}

describe('the decision stream', () => {
  it("gives each registered revision's latest decision", async () => {
    const { bus } = await withHistory();
    const sequences = async (filter) => (await bus.decisions.latest(filter)).map(({ sequence }) => sequence);
    expect(await sequences()).toEqual([4, 5]);
    expect(await sequences(web)).toEqual([5]);
    expect(await sequences({ namespace: 'other' })).toEqual([]);
    await bus.registry.delete(api);
    expect(await sequences()).toEqual([5]);
  });

  it('gives the latest of many revisions with long histories', async () => {
    const { bus, other } = await setUp();
    const names = Array.from({ length: 400 }, (_, index) => ({ namespace: 'a', name: `n${index}` }));
    const writer = bus.registry.writer();
    for (const name of names) writer.set(revisionRecord(name));
    await writer.flushed();
    for (const replicas of [1, 2, 3]) {
      await Promise.all(
        names.slice(0, 500 - 100 * replicas).map((name) => other.publishDecision({ ...name, replicas })),
      );
    }
    const latest = await bus.decisions.latest();
    expect([1, 2, 3].map((count) => latest.filter(({ replicas }) => replicas === count).length)).toEqual([
      100, 100, 200,
    ]);
  });

  it('starts from the current state, a sequence or a time, and goes on live', async () => {
    const { bus, other } = await withHistory();
    const followers = [
      follow(bus, {}, { from: 'current' }),
      follow(bus, web, { from: 'sequence', afterSequence: 1 }),
      follow(bus, { namespace: 'shop' }, { from: 'time', timeMs: 0 }),
    ];
    for (const { until } of followers) await until('caught up at 5');
    await other.publishDecision(web);
    for (const { until } of followers) await until('web#6');
    expect(followers.map(({ events }) => events)).toEqual([
      ['current api.v2#4', 'current web#5', 'caught up at 5', 'web#6'],
      ['web#3', 'web#5', 'caught up at 5', 'web#6'],
      ['web#1', 'api.v2#2', 'web#3', 'api.v2#4', 'web#5', 'caught up at 5', 'web#6'],
    ]);
  });

  it('can be followed before it exists, and skips what is not a decision', async () => {
    const { bus, other } = await setUp();
    const { events, until } = follow(bus, {}, { from: 'current' });
    await until('caught up at 0');
    await other.publishDecision(web);
    await (await other.raw()).request('tidegate.decisions.shop.web', 'not protobuf');
    await other.publishDecision(web);
    await until('web#3');
    expect(events).toEqual(['caught up at 0', 'web#1', 'web#3']);
  });

  it.each([
    [{ from: 'sequence', afterSequence: 1 }, 'the decisions after sequence 1 have aged out'],
    [{ from: 'sequence', afterSequence: 9 }, 'the decision stream has not reached sequence 9; NATS may have lost it'],
    [{ from: 'time', timeMs: 0 }, 'the decisions from 1970-01-01T00:00:00.000Z have aged out'],
  ])('says so when it cannot start at %o, and gives the current state', async (start, message) => {
    const { bus, other } = await withHistory();
    await other.ageOut(2);
    const { events, until } = follow(bus, {}, start);
    await until('caught up at 5');
    expect(events).toEqual([`reset: ${message}`, 'current api.v2#4', 'current web#5', 'caught up at 5']);
  });

  it('tells a slow reader when the stream has dropped what it had yet to read', async () => {
    const { bus, other } = await withHistory();
    await Promise.all(Array.from({ length: 600 }, () => other.publishDecision(web)));
    const seen = [];
    for await (const event of bus.decisions.follow({}, { from: 'time', timeMs: 0 }, new AbortController().signal)) {
      if (seen.push(describeEvent(event)) === 256) await other.ageOut(500);
      if (event.kind === 'caught-up') break;
    }
    expect(seen.slice(255)).toEqual([
      'web#256',
      'reset: the decisions after sequence 256 have aged out',
      'current web#605',
      'caught up at 605',
    ]);
  });

  it('resumes after a restart with no gap and no duplicate, and says when the stream was lost', async () => {
    const { bus, other, server } = await withHistory();
    const { events, until } = follow(bus, web, { from: 'current' });
    await until('caught up at 5');
    await server.restart();
    await other.publishDecision(web);
    await until('web#6');
    await server.restart({ emptyStorage: true });
    await until('caught up at 0');
    await other.publishDecision(web);
    await until('web#1');
    expect(events.slice(1)).toEqual([
      'caught up at 5',
      'web#6',
      'reset: NATS has lost the decision stream',
      'caught up at 0',
      'web#1',
    ]);
  });
});
