import { revisionRecord } from '@tidegate/protocol';
import { describe, expect, it } from 'vitest';
import { setUp, web } from '../../test-support/fixture.ts';

// NATS miscounts only now and then, and most often when few revisions are written to by many.
const [REVISIONS, WRITERS, READINGS] = [20, 4, 150];
const revisions = Array.from({ length: REVISIONS }, (_, index) => ({ ...web, name: `app-${index}` }));

/** Every different number of revisions that `count` finds, while all are written again and again. */
async function countsWhileWriting(write, count) {
  for (const revision of revisions) await write(revision, 0);
  let isReading = true;
  const writing = Array.from({ length: WRITERS }, async (_, writer) => {
    for (let turn = writer; isReading; turn += WRITERS) await write(revisions[turn % REVISIONS], turn);
  });
  const counts = new Set();
  try {
    for (let reading = 0; reading < READINGS; reading++) counts.add(await count());
  } finally {
    isReading = false;
    await Promise.all(writing);
  }
  return [...counts];
}

const registering = (bus) => (revision, replicas) => bus.registry.put(revisionRecord({ ...revision, replicas }));

describe('while revisions are being written, none is missing from', () => {
  it('the pages of history', async () => {
    const { bus } = await setUp();
    await bus.whenConnected();
    const sequences = new Map();
    const save = async (revision) => {
      const after = sequences.get(revision) ?? 0;
      sequences.set(revision, await bus.history.write({ shelf: 'open', revision }, Uint8Array.of(1), after));
    };
    const count = async () => (await bus.history.readAll('open', {})).length;
    expect(await countsWhileWriting(save, count)).toEqual([REVISIONS]);
  });

  it("a namespace's part of the registry", async () => {
    const { bus } = await setUp();
    await bus.registry.put(revisionRecord({ ...web, namespace: 'other' }));
    const count = async () => (await bus.registry.list({ namespace: web.namespace })).length;
    expect(await countsWhileWriting(registering(bus), count)).toEqual([REVISIONS]);
  });

  it("a watcher's first copy of the registry", async () => {
    const { bus } = await setUp();
    const count = async () => {
      const view = bus.registry.watch({});
      await view.loaded;
      view.close();
      return view.records.size;
    };
    expect(await countsWhileWriting(registering(bus), count)).toEqual([REVISIONS]);
  });

  it('the latest decisions', async () => {
    const { bus, other } = await setUp();
    for (const revision of revisions) await bus.registry.put(revisionRecord(revision));
    const count = async () => (await bus.decisions.latest()).length;
    expect(await countsWhileWriting((revision) => other.publishDecision(revision), count)).toEqual([REVISIONS]);
  });
});
