import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { assign } from './assignment.ts';

const revisions = (count, namespace = 'shop') =>
  Array.from({ length: count }, (_, index) => `${namespace}/app-${index}`);
const shards = (...ids) => ids.map((id) => ({ id, maxRevisions: 0 }));
const loadOf = (owners, id) => [...owners.values()].filter((owner) => owner === id).length;
const moved = (before, after) => [...before.keys()].filter((revision) => before.get(revision) !== after.get(revision));

const seeded = { seed: 3, numRuns: 200 };
const distinctIds = (count) =>
  fc.uniqueArray(
    fc.nat().map((number) => `shard-${number}`),
    { minLength: count, maxLength: count },
  );

describe('assignment', () => {
  it('gives the answers that shards of every other release give', () => {
    expect([...assign(revisions(12), shards('a', 'b', 'c')).values()].join('')).toBe('bccbacbabcaa');
  });

  it('holds no shard over 1.25 times its share, in whatever order the shards are listed', () => {
    const cases = fc.tuple(fc.integer({ min: 0, max: 500 }), fc.integer({ min: 1, max: 12 }).chain(distinctIds));
    const holds = ([count, ids]) => {
      const owners = assign(revisions(count), shards(...ids));
      const share = count / ids.length;
      expect(owners.size).toBe(count);
      for (const id of ids) expect(loadOf(owners, id)).toBeLessThanOrEqual(Math.max(Math.ceil(share), 1.25 * share));
      expect(moved(owners, assign(revisions(count), shards(...ids.toReversed())))).toEqual([]);
    };
    fc.assert(fc.property(cases, holds), seeded);
  });

  it('gives a fourth shard about a quarter of 300, and moves few others', () => {
    const holds = (ids) => {
      const before = assign(revisions(300), shards(...ids.slice(0, 3)));
      const after = assign(revisions(300), shards(...ids));
      expect(loadOf(after, ids[3])).toBeGreaterThanOrEqual(50);
      expect(moved(before, after).length - loadOf(after, ids[3])).toBeLessThanOrEqual(15);
    };
    fc.assert(fc.property(distinctIds(4), holds), seeded);
  });

  it('keeps to each limit, wastes no room, and leaves out the newest', () => {
    const holds = (count, limits) => {
      const candidates = limits.map((maxRevisions, index) => ({ id: `s${index}`, maxRevisions }));
      const room = limits.reduce((sum, limit) => sum + (limit || Infinity), 0);
      const owners = assign(revisions(count), candidates);
      expect([...owners.keys()]).toEqual(revisions(Math.min(count, room)));
      for (const { id, maxRevisions } of candidates)
        expect(loadOf(owners, id)).toBeLessThanOrEqual(maxRevisions || count);
    };
    fc.assert(fc.property(fc.nat(200), fc.array(fc.nat(60), { maxLength: 6 }), holds), seeded);
  });
});
