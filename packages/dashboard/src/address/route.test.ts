import { expect, test } from 'vitest';
import { revisionLink, revisionsLink, routeOf, savingsLink } from './route.ts';

const range = { fromMs: Date.parse('2026-03-02T18:00:00Z'), toMs: Date.parse('2026-03-03T08:00:00Z') };

test('a link is read back as the place that it was made from', () => {
  for (const each of [range, { ...range, toMs: Infinity }, { lastMs: 90_000 }, undefined]) {
    const place = { range: each, atMs: range.fromMs + 123 };
    expect(routeOf(revisionLink('shop/web.v2', place)).place).toEqual(place);
  }
  for (const scope of [{}, { namespace: 'shop' }, { namespace: 'shop', name: 'web' }]) {
    const place = { ...scope, range, price: 0.0000004 };
    expect(routeOf(savingsLink(place)).place).toEqual(place);
  }
  const list = { query: 'shard:a b&c=?/ #', order: 'pods', pageNumber: 3 };
  expect(routeOf(revisionsLink(list)).place).toEqual(list);
});

test('a time may have an offset, with its plus as it is typed', () => {
  expect(routeOf('#/revisions/shop/web?at=2026-03-02T19:00:00+01:00').place.atMs).toBe(range.fromMs);
});

test.each([
  ['#/nowhere', 'there is no page "nowhere"'],
  ['#/revisions/Shop/web', 'the revision must be NAMESPACE/NAME'],
  ['#/revisions/shop/web?snice=1h', 'unknown parameter "snice"; this page takes since, until, at'],
  ['#/revisions/shop/web?since=999d', 'since must be a time such as'],
  ['#/revisions/shop/web?at=2026-02-30T00:00:00Z', 'at must be a time such as'],
  ['#/revisions/shop/web?at=5m', 'at must be a time such as'],
  ['#/revisions/shop/web?since=1h&until=2026-03-02T00:00:00Z', 'with until, since must be a time'],
  ['#/savings?since=2026-03-02T00:00:00Z&until=2026-03-01T00:00:00Z', 'since must be before until'],
  ['#/savings?price=-1', 'price must be a number from 0'],
  ['#/revisions?page=0', 'page must be a whole number from 1'],
])('%s is refused with its cause', (hash, problem) => {
  expect(routeOf(hash).problem).toContain(problem);
});
