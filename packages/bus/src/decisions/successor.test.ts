import { encodeDecision, revisionRecord } from '@tidegate/protocol';
import { describe, expect, it } from 'vitest';
import { api, busFor, checkpoint, setUp, shardOn, web } from '../test-support/fixture.ts';
import { testDecision } from '../test-support/index.ts';

const recordOf = (uid, fields = {}) => revisionRecord({ ...web, uid, ...fields });
const latestOf = async (bus, filter = {}) => (await bus.decisions.latest(filter)).map(({ sequence }) => sequence);

/** The two ways to change the registry. Each call resolves when its change is stored. */
const EDITORS = {
  'a command': ({ registry }) => registry,
  'an actuator': ({ registry }) => {
    const writer = registry.writer();
    const stored = (change) => (argument) => {
      writer[change](argument);
      return writer.flushed();
    };
    return { put: stored('set'), delete: stored('delete') };
  },
};

describe.each(Object.entries(EDITORS))('a revision that %s registers', (_, editorOf) => {
  /** The revision `first` with one decision, which is also in its checkpoint. */
  async function withPredecessor() {
    const context = await setUp();
    const { store } = await shardOn(context.server);
    const editor = editorOf(context.bus);
    await editor.put(recordOf('first'));
    const decision = encodeDecision(testDecision(web));
    const sequence = await store.publishDecision(web, decision, 0);
    await store.saveCheckpoint(web, { ...checkpoint, uid: 'first', decision, decisionSequence: sequence }, 0);
    expect(await latestOf(context.bus)).toEqual([sequence]);
    return { ...context, store, editor, decision, sequence };
  }

  it.each(['first', 'second'])('with uid %s has none of the decisions of one that was deleted', async (uid) => {
    const { bus, store, editor, decision, sequence } = await withPredecessor();
    await editor.delete(web);
    await editor.put(recordOf(uid));
    expect(await latestOf(bus)).toEqual([]);
    await editor.put(recordOf(uid, { replicas: 3 }));
    expect(await latestOf(bus, web)).toEqual([]);

    // The fence is where it was, so an owner that stalled before that decision is still refused.
    await expect(store.publishDecision(web, decision, 0)).rejects.toThrow('wrong last sequence');
    const own = await store.publishDecision(web, decision, sequence);
    expect(await latestOf(bus)).toEqual([own]);
  });

  it('does not take over a decision that was on its way during the deletion', async () => {
    const { bus, store, editor, decision, sequence } = await withPredecessor();
    await editor.delete(web);
    await store.publishDecision(web, decision, sequence);
    await editor.put(recordOf('second'));
    expect(await latestOf(bus)).toEqual([]);
  });

  it.each(['before', 'after'])('in place of another workload has no decision, if that aged out %s', async (when) => {
    const { bus, other, editor, sequence } = await withPredecessor();
    if (when === 'before') await other.ageOut(sequence);
    await editor.put(recordOf('second'));
    expect(await latestOf(bus)).toEqual([]);
    await other.ageOut(sequence);
    expect(await latestOf(bus)).toEqual([]);
  });

  it('keeps its own decision through a change, and where only its record was lost', async () => {
    const { bus, other, server, editor, sequence } = await withPredecessor();
    await editor.put(recordOf('first', { replicas: 3 }));
    expect(await latestOf(bus)).toEqual([sequence]);
    await (await (await other.raw()).jetstreamManager()).streams.purge('KV_tidegate-registry');
    await editorOf(busFor(server.url)).put(recordOf('first'));
    expect(await latestOf(bus)).toEqual([sequence]);
  });

  it('leaves the history whole for a subscriber who is behind', async () => {
    const { bus, other, editor, sequence } = await withPredecessor();
    const later = [await other.publishDecision(web), await other.publishDecision(api)];
    await editor.delete(web);
    await editor.put(recordOf('second'));
    const seen = [];
    const start = { from: 'sequence', afterSequence: sequence };
    for await (const event of bus.decisions.follow({}, start, new AbortController().signal)) {
      if (event.kind === 'caught-up') break;
      seen.push(event.decision?.sequence ?? event.kind);
    }
    expect(seen).toEqual(later);
  });
});
