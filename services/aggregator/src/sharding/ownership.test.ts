// The rules one at a time. The aggregator's simulation runs them together, under random faults.
import { describe, expect, it } from 'vitest';
import { Ownership } from './ownership.ts';

const REVISION = 'shop/web';
const peer = { id: 'peer', instance: 'peer-1', maxRevisions: 0, standby: true, beat: 1, hears: ['self-1'] };

/** A shard that has been assigned the revision and is taking it, beside a peer on standby. */
function taking() {
  const ownership = new Ownership({ id: 'self', instance: 'self-1', maxRevisions: 0 });
  ownership.setRevisions([REVISION]);
  const clock = { nowMs: 0 };
  const takes = [];
  const run = (durationMs, { hears = ['self', 'peer'] } = {}) => {
    for (const endMs = clock.nowMs + durationMs; clock.nowMs < endMs; clock.nowMs += 100) {
      const { heartbeat, take } = ownership.advance(clock.nowMs);
      takes.push(...take);
      if (hears.includes('peer')) ownership.hear(peer, clock.nowMs);
      if (hears.includes('self') && heartbeat) ownership.hear(heartbeat, clock.nowMs);
    }
  };
  run(1000);
  return { ownership, clock, takes, run, mayTake: (holder) => ownership.mayTake(REVISION, holder, clock.nowMs) };
}

describe('ownership', () => {
  it('takes a free revision at once, and that of a peer only when its heartbeats have stopped', () => {
    const { run, mayTake } = taking();
    expect([mayTake(''), mayTake('self-1'), mayTake('peer-1')]).toEqual([true, true, false]);
    run(1900, { hears: ['self'] });
    expect(mayTake('peer-1')).toBe(false);
    run(700, { hears: ['self'] });
    expect(mayTake('peer-1')).toBe(true);
  });

  it('takes nobody for dead while it hears nothing itself', () => {
    const { run, mayTake } = taking();
    run(60_000, { hears: [] });
    run(1000, { hears: ['self'] });
    expect(mayTake('peer-1')).toBe(false);
  });

  it.each([
    ['a holder that it has never heard', 'stranger-1', 2500],
    ['a living holder that does not let go', 'peer-1', 15_000],
  ])('waits for %s, but not for ever', (_, holder, patienceMs) => {
    const { run, mayTake } = taking();
    expect(mayTake(holder)).toBe(false);
    run(patienceMs - 100);
    expect(mayTake(holder)).toBe(false);
    run(100);
    expect(mayTake(holder)).toBe(true);
  });

  it('keeps quiet after a stall until its own heartbeat is back, and then goes on without taking it again', () => {
    const { ownership, clock, takes, run } = taking();
    const holds = () => ownership.holds(REVISION, clock.nowMs);
    ownership.settle(REVISION, 'done', clock.nowMs);
    expect(holds()).toBe(true);
    clock.nowMs += 2000;
    expect(holds()).toBe(false);
    run(100, { hears: [] });
    expect(holds()).toBe(false);
    run(500);
    expect(holds()).toBe(true);
    expect(takes).toEqual([REVISION]);
  });

  it('holds nothing once it learns that a peer took it for dead', () => {
    const { ownership, clock } = taking();
    ownership.settle(REVISION, 'done', clock.nowMs);
    ownership.hear({ ...peer, standby: false, hears: [] }, clock.nowMs);
    expect(ownership.holds(REVISION, clock.nowMs)).toBe(false);
  });

  it('takes a refused write as a sign of life, even of a peer that it thought dead', () => {
    const { ownership, clock, run, mayTake } = taking();
    run(3000, { hears: ['self'] });
    ownership.settle(REVISION, 'done', clock.nowMs);
    ownership.doubt(REVISION, 'refused');
    expect(ownership.holds(REVISION, clock.nowMs)).toBe(false);
    expect(mayTake('peer-1')).toBe(false);
  });
});
