import { revisionRecord } from '@tidegate/protocol';
import { eventually } from '@tidegate/testing';
import { describe, expect, it } from 'vitest';
import { api, busFor, setUp, web } from '../test-support/fixture.ts';

function watch(bus) {
  const events = [];
  const view = bus.registry.watch({
    changed: ({ name, replicas }) => events.push(`${name}=${replicas}`),
    removed: ({ name }) => events.push(`${name} removed`),
  });
  return { view, events, until: (event) => eventually(event, () => events.includes(event)) };
}

describe('the registry', () => {
  it('stores, lists and deletes records, and reads as empty before it exists', async () => {
    const { bus } = await setUp();
    expect(await bus.registry.list()).toEqual([]);
    expect(await bus.registry.get(web)).toBeUndefined();
    expect(await bus.registry.delete(web)).toBe(false);

    const records = [api, web, { namespace: 'zoo', name: 'web' }].map((name) =>
      revisionRecord({ ...name, replicas: 2 }),
    );
    for (const record of records.toReversed()) await bus.registry.put(record);
    expect(await bus.registry.list()).toEqual(records);
    expect(await bus.registry.list({ namespace: 'shop' })).toEqual(records.slice(0, 2));
    expect(await bus.registry.get(api)).toEqual(records[0]);

    expect(await bus.registry.delete(api)).toBe(true);
    expect(await bus.registry.delete(api)).toBe(false);
    expect(await bus.registry.list()).toEqual(records.slice(1));
  });

  it('is a bucket that NATS clients can read', async () => {
    const { bus, other } = await setUp();
    await bus.registry.put(revisionRecord(api));
    const bucket = await (await other.raw()).jetstream().views.kv('tidegate-registry', { bindOnly: true });
    expect((await bucket.get('shop.api_v2')).operation).toBe('PUT');
  });

  it('tells a watcher of changes and deletions, but not of a rewrite or of garbage', async () => {
    const { bus, other } = await setUp();
    const { view, events, until } = watch(bus);
    await view.loaded;
    await bus.registry.put(revisionRecord({ ...web, replicas: 1 }));
    await until('web=1');
    await bus.registry.put(revisionRecord({ ...web, replicas: 1 }));
    await (await other.raw()).request('$KV.tidegate-registry.shop.junk', 'not protobuf');
    await bus.registry.delete(web);
    await until('web removed');
    expect(events).toEqual(['web=1', 'web removed']);
    expect(await bus.registry.list()).toEqual([]);
  });

  it('loads more records than one batch holds', async () => {
    const { bus } = await setUp();
    const writer = bus.registry.writer();
    for (let index = 0; index < 700; index++) writer.set(revisionRecord({ namespace: 'a', name: `n${index}` }));
    await writer.flushed();
    const { view } = watch(bus);
    await view.loaded;
    expect(view.records.size).toBe(700);
  });

  it('writes nothing unchanged again, after a restart of the writer or of NATS', async () => {
    const { bus, other, server } = await setUp();
    const record = revisionRecord({ ...web, annotations: { a: '1', b: '2' } });
    const first = bus.registry.writer();
    first.set(record);
    await first.flushed();
    first.close();

    const second = busFor(server.url).registry.writer();
    second.set({ ...record, annotations: { b: '2', a: '1' } });
    await second.flushed();
    await server.restart();
    second.set(revisionRecord(api));
    await second.flushed();
    expect(await other.registryWrites()).toBe(2);
  });

  it('ends with the last of quick changes, also when that undoes the one before', async () => {
    const { bus } = await setUp();
    const writer = bus.registry.writer();
    for (const step of [1, 2, 1, 'delete', 1, 'delete', 1]) {
      if (step === 'delete') writer.delete(web);
      else writer.set(revisionRecord({ ...web, replicas: step }));
      await writer.flushed();
      expect((await bus.registry.get(web))?.replicas ?? 'delete').toBe(step);
    }
  });

  it('removes nothing when NATS comes back empty, and is refilled by its writer', async () => {
    const { bus, server } = await setUp();
    const writer = busFor(server.url).registry.writer();
    writer.set(revisionRecord({ ...web, replicas: 7 }));
    await bus.registry.put(revisionRecord({ ...api, replicas: 3 }));
    const { view, events, until } = watch(bus);
    for (const event of ['web=7', 'api.v2=3']) await until(event);

    await server.restart({ emptyStorage: true });
    await eventually('it is refilled', async () => (await bus.registry.get(web))?.replicas === 7);
    writer.set(revisionRecord({ ...web, replicas: 8 }));
    await until('web=8');
    expect(events.toSorted()).toEqual(['api.v2=3', 'web=7', 'web=8']);
    expect(view.records.size).toBe(2);
  });

  it('notices a deletion whose tombstone was swept while the watcher was away', async () => {
    const { bus, other, server } = await setUp();
    await bus.registry.put(revisionRecord(web));
    const { until } = watch(bus);
    await until('web=0');
    const manager = await (await other.raw()).jetstreamManager();
    await manager.streams.purge('KV_tidegate-registry');
    await server.restart();
    expect(await until('web removed')).toBe(true);
  });

  it('does not let a record that is too large hold up the others', async () => {
    const { bus } = await setUp();
    const writer = bus.registry.writer();
    writer.set(revisionRecord({ ...api, uid: 'x'.repeat(2 ** 21) }));
    writer.set(revisionRecord(web));
    await writer.flushed();
    expect(await bus.registry.list()).toEqual([revisionRecord(web)]);
  });
});
