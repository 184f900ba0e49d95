import { revisionRecord } from '@tidegate/protocol';
import { describe, expect, it } from 'vitest';
import { api, checkpoint, setUp, shardOn, web } from '../test-support/fixture.ts';
import { RefusedWrite } from './shard-bus.ts';

const bytes = new Uint8Array();

describe("a shard's bus", () => {
  it("refuses a decision or checkpoint that does not follow the revision's last", async () => {
    const { server, other } = await setUp();
    await other.countDecisionsFromOne();
    const { store } = await shardOn(server);
    for (const write of [
      (name, after) => store.publishDecision(name, bytes, after),
      (name, after) => store.saveCheckpoint(name, checkpoint, after),
    ]) {
      const first = await write(web, 0);
      await write(api, 0);
      await expect(write(web, 0)).rejects.toThrow(RefusedWrite);
      expect(await write(web, first)).toBe(3);
      await expect(write(web, first)).rejects.toThrow(RefusedWrite);
    }
    expect(await store.decisionFence(web)).toBe(3);
    expect(await store.readCheckpoint(web)).toEqual({ fence: 3, checkpoint });
  });

  it('records the holder even where the snapshot is too large, and passes over a damaged checkpoint', async () => {
    const { server, other } = await setUp();
    const { store } = await shardOn(server);
    await store.saveCheckpoint(web, { ...checkpoint, snapshot: new Uint8Array(2 ** 21) }, 0);
    expect(await store.readCheckpoint(web)).toEqual({ fence: 1, checkpoint });
    await (await other.raw()).request('$KV.tidegate-checkpoints.shop.web', 'not protobuf');
    expect(await store.readCheckpoint(web)).toEqual({ fence: 2 });
  });

  it('sweeps old tombstones and nothing else', async () => {
    const { server, bus, other } = await setUp();
    const { registry } = await shardOn(server);
    for (const name of [web, api]) await bus.registry.put(revisionRecord(name));
    await bus.registry.delete(api);
    const { streams } = await (await other.raw()).jetstreamManager();
    const stored = async () => (await streams.info('KV_tidegate-registry')).state.messages;
    await registry.sweepTombstones();
    expect(await stored()).toBe(2);
    await registry.sweepTombstones(-1000);
    expect(await stored()).toBe(1);
    expect(await bus.registry.list()).toEqual([revisionRecord(web)]);
  });

  it('answers with more revisions than one message holds, also after garbage on its subjects', async () => {
    const { server, bus, other } = await setUp();
    const revisions = Array.from({ length: 5000 }, (_, index) => `shop/${'x'.repeat(240)}${index}`);
    const status = { id: 'one', revisions, maxRevisions: 0, reportsPerSecond: 0, uptimeSeconds: 1 };
    await shardOn(server, { status: () => ({ ...status, members: ['one'] }) });
    const raw = await other.raw();
    for (const subject of ['shards.heartbeat', 'explain.NOT.A_name', 'tap.shop.web'])
      raw.publish(`tidegate.${subject}`, '\x7f');
    await raw.flush();
    expect(await bus.shards()).toEqual({ shards: [status], unowned: [] });
  });
});
