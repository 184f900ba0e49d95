import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom } from '../model/random.ts';
import { createDateReader, readDateMs } from './dates.ts';
import { openText } from './lines.ts';
import { NumberList, risingOrder } from './number-list.ts';

test.each([
  ['whole numbers', (random) => Math.floor(random * 60_000)],
  ['Unix times to the microsecond', (random) => Math.round(1.8e15 + random * 4e9) / 1000],
  ['times over a month', (random) => Math.round(1.8e15 + random * 2e12) / 1000],
  ['fractions', (random) => random - 0.5],
  ['numbers with gaps', (random) => (random < 0.2 ? Number.NaN : Math.floor(random * 100))],
  ['nothing but gaps', () => Number.NaN],
])('a list of %s gives back what it was given', (_, make) => {
  const random = createRandom(1);
  const values = Array.from({ length: 9000 }, () => make(random()));
  const list = new NumberList();
  for (const value of values) list.push(value);
  expect(values.map((_, at) => list.at(at))).toEqual(values);
});

test.each([0, 50, 1e6])('values that are up to %d places out of order come in rising order', (disorder) => {
  const random = createRandom(1);
  const values = Array.from({ length: 13_000 }, (_, at) => Math.floor(at + disorder * random()));
  const order = [...risingOrder(values)];
  expect(order.map((at) => values[at])).toEqual(values.toSorted((a, b) => a - b));
  expect(new Set(order).size).toBe(values.length);
});

test('lines are the same wherever the chunks end', async () => {
  const property = fc.asyncProperty(
    fc.constantFrom('utf8', 'utf16le'),
    fc.integer({ min: 2, max: 12 }),
    async (encoding, size) => {
      const bytes = Buffer.from('\ufeffone\r\n\r\ntwö\rthree\n€', encoding);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const lines = [];
      for await (const { firstLine, texts } of (await openText([{ name: 'a', chunks }])).batches) {
        lines.push(...texts.map((text, at) => `${firstLine + at}:${text.trim()}`));
      }
      expect(lines).toEqual(['1:one', '2:', '3:twö', '4:three', '5:€']);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('the reader of many dates agrees with the reader of one', () => {
  const texts = [
    ...['2026-03-09T10:00:01Z', '2026-03-09T10:00:59.25Z', '2026-03-09T10:00:61Z', '2026-03-09T10:00:02+01:00'],
    ...['09/Mar/2026:10:30 +0000', '09/Mar/2026:10:45 +0000', '10:00:01,5', '10:00:02,5', '10:00:03'],
    ...['5:05:06 PM', '5:05:07 PM', '5:05:07 AM'],
  ];
  expect(texts.map(createDateReader('day-first'))).toEqual(texts.map((text) => readDateMs(text, 'day-first')));
});
