// Ranges, and the addresses that hold them.
import { HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { MemoryPages } from '@tidegate/history/testing';
import { eventually } from '@tidegate/testing';
import { beforeAll, expect, test } from 'vitest';
import { useBrowser } from './support/browser.ts';
import { NIGHT, playNight } from './support/night.ts';
import {
  between,
  button,
  card,
  chart,
  copiedLink,
  iso,
  parametersOf,
  pointAt,
  shownPeriod,
  untilShown,
} from './support/page.ts';
import { startLive, startWithHistory } from './support/system.ts';

const open = useBrowser();
const pages = new MemoryPages();
beforeAll(() => playNight(pages));
const hour = (hours: number) => NIGHT.fromMs + hours * HOUR_MS;

test('dragging zooms, the buttons zoom and pan, and the back button undoes each', async () => {
  const { webUrl } = await startWithHistory(pages);
  const page = await open(`${webUrl}?${between(hour(0), hour(6))}`);
  await untilShown(page, hour(0), hour(6));

  await page.mouse.move(...(await pointAt(page, hour(4))));
  await page.mouse.down();
  await page.mouse.move(...(await pointAt(page, hour(2))), { steps: 3 });
  await page.mouse.up();
  await eventually('it is zoomed', async () => (await shownPeriod(page)).fromMs > hour(1));
  const { fromMs, toMs } = await shownPeriod(page);
  expect(Math.abs(fromMs - hour(2)) + Math.abs(toMs - hour(4))).toBeLessThan(4 * MINUTE_MS);
  await page.goBack();
  await untilShown(page, hour(0), hour(6));

  const moves = { 'Zoom in': [1.5, 4.5], Earlier: [0, 3], 'Zoom out': [-1.5, 4.5] };
  for (const [name, [from, to]] of Object.entries(moves)) {
    await button(page, name).click();
    await untilShown(page, hour(from), hour(to));
  }
  await page.goBack();
  await untilShown(page, hour(0), hour(3));
});

test("a custom range is in the browser's time zone, which is stated", async () => {
  const { webUrl } = await startWithHistory(pages);
  const page = await open(`${webUrl}?since=24h`, { timezoneId: 'Asia/Colombo' });
  const local = (timeMs: number) => iso(timeMs + 5.5 * HOUR_MS).slice(0, 16);
  const show = async (fromMs: number, toMs: number) => {
    await page.getByLabel('From', { exact: true }).fill(local(fromMs));
    await page.getByLabel('To', { exact: true }).fill(local(toMs));
    await button(page, 'Show').click();
  };

  await page.getByText('Asia/Colombo, UTC+5:30').waitFor();
  await button(page, 'Custom').click();
  await show(hour(3), hour(2));
  await page.getByText('The start must be before the end.').waitFor();
  await show(hour(2), hour(3));
  await untilShown(page, hour(2), hour(3));
  expect(await page.locator('.period').innerText()).toContain(` ${local(hour(2)).slice(11)} – `);
});

test('a copied link has fixed times, and shows the same moment to somebody in another time zone', async () => {
  const { webUrl } = await startWithHistory(pages);
  const page = await open(`${webUrl}?since=24h`);
  await card(page, 'Changes').getByRole('link').first().waitFor();
  const { since, until } = parametersOf(await copiedLink(page));
  expect(Date.parse(until) - Date.parse(since)).toBeGreaterThanOrEqual(24 * HOUR_MS);

  await card(page, 'Changes')
    .getByRole('link', { name: /1,500 requests/ })
    .click();
  await card(page, 'That minute').waitFor();
  const other = await open(page.url(), {
    timezoneId: 'Pacific/Honolulu',
    // As on a page that came over plain HTTP from another machine.
    before: (page) => page.addInitScript(() => Object.defineProperty(navigator, 'clipboard', { value: undefined })),
  });
  await card(other, 'Chosen moment').getByText('1,500 requests a second').waitFor();
  await card(other, 'Chosen moment').getByText('UTC−10').waitFor();
  const [theirs, ours] = [await shownPeriod(other), await shownPeriod(page)];
  expect(theirs.fromMs).toBe(ours.fromMs);
  // The link ends on the next whole minute, and until then each page ends at its own present.
  expect(Math.abs(theirs.toMs - ours.toMs)).toBeLessThanOrEqual(MINUTE_MS);
  await button(other, 'Copy link').click();
  expect(parametersOf(await other.getByLabel('Copy this link').inputValue()).at).toBe(iso(NIGHT.burst.fromMs));
});

test('released addresses still open, a live view is copied with its moment, and a bad address is explained', async () => {
  const { system, gateway } = await startLive();
  await system.register({ namespace: 'default', name: 'app' });
  const page = await open(`${gateway.url}/#/revisions/app`);
  await chart(page, /Desired 0/).waitFor();
  expect(await page.title()).toBe('default/app · Tidegate');
  await page.goto(await copiedLink(page));
  await card(page, 'Chosen moment').getByText('Keep 0 pods').waitFor();

  const shown = {
    'revisions/shop/web': 'By the second',
    'revisions?q=default': 'default/app',
    shards: 'Each revision is decided by one aggregator.',
    'revisions/shop/nothing': 'No such revision is registered, and no history of it is kept.',
    'revisions/shop/web?since=2026-01-31T14:0': 'since must be a time such as',
    'revisions/shop/web?since=9000-01-01T00:00:00Z': 'must be before now',
    'revisions/shop/web?at=2001-01-01T00:00:00Z': 'no decision on shop/web is kept for 2001-01-01',
    'savings/shop/nothing': 'no revision shop/nothing is registered',
    nowhere: 'there is no page "nowhere"',
  };
  for (const [path, text] of Object.entries(shown)) {
    await page.goto(`${gateway.url}/#/${path}`);
    await page.getByText(text).waitFor();
  }
});
