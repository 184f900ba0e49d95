import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { setUp } from './test-support/fixture.ts';

test('a condition has a series only while it holds', async () => {
  const { register, aggregator, decided } = await setUp();
  await register({ annotations: { 'tidegate.dev/window': 'soon' } });
  const { metric } = await aggregator('a');
  const series = 'condition{revision="shop/web",condition="invalid-policy"}';
  await eventually('it is there', async () => (await metric(series)) === 1);
  await register();
  await decided({ held: false });
  expect(await metric(series)).toBeUndefined();
});
