import { expect, it } from 'vitest';
import { COST_ANNOTATION, costPatches, OUR_COST_ANNOTATION } from './deletion-cost.ts';

const ours = (cost) => ({ [COST_ANNOTATION]: cost, [OUR_COST_ANNOTATION]: cost });

it.each([
  ['an idle pod is not written', {}, { concurrency: 0 }, []],
  ['a pod with any load costs something', {}, { concurrency: 0.2 }, [ours('1')]],
  ['a silent pod is not taken for idle', {}, { concurrency: 0, state: 'silent' }, [ours('1')]],
  ['an unchanged cost is not written again', ours('7'), { concurrency: 6.5 }, []],
  ['an old cost of ours is removed', ours('7'), undefined, [ours(null)]],
  ["the owner's own cost is kept", { [COST_ANNOTATION]: '-5' }, { concurrency: 3 }, []],
])('%s', (_, annotations, load, expected) => {
  const patches = costPatches([{ metadata: { name: 'a', annotations } }], load ? [{ name: 'a', ...load }] : []);
  expect(patches.map(({ patch }) => patch.metadata.annotations)).toEqual(expected);
});
