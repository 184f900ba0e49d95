import { HOUR_MS } from '@tidegate/base';
import { MemoryPages, playHistory } from '@tidegate/history/testing';
import { beforeAll, expect, test } from 'vitest';
import { screenshot, useBrowser } from './support/browser.ts';
import { between, button, card, copiedLink, parametersOf } from './support/page.ts';
import { startWithHistory } from './support/system.ts';

const open = useBrowser();
const pages = new MemoryPages();
const sinceMs = (Math.floor(Date.now() / HOUR_MS) - 6) * HOUR_MS;
/** Only the first two are observed. */
const FOUR_HOURS = between(sinceMs, sinceMs + 4 * HOUR_MS);

/** Fleets of a given size, so that every figure can be worked out by hand. */
beforeAll(async () => {
  const play = (id: string, sidecarShare, ...hours) => {
    const [namespace, name] = id.split('/');
    const at = (timeMs) => {
      const [replicas, mode] = hours[timeMs < sinceMs + HOUR_MS ? 0 : 1];
      return { concurrency: 1, replicas, policy: { mode, 'min-scale': 2, 'max-scale': 2 } };
    };
    const played = { sinceMs, untilMs: sinceMs + 2 * HOUR_MS, decideEverySeconds: 5, sidecarShare, at };
    return playHistory(pages, { namespace, name }, played);
  };
  await play('shop/web', 0.25, [10, 'enforce'], [2, 'enforce']);
  await play('shop/cart', undefined, [4, 'enforce'], [2, 'enforce']);
  await play('news/feed', 0.25, [8, 'shadow'], [4, 'shadow']);
  await play('news/blog', 0.25, [6, 'shadow'], [2, 'enforce']);
});

async function openSavings(place: string) {
  const { gateway } = await startWithHistory(pages);
  const page = await open(`${gateway.url}/#/savings${place}`);
  return { page, inCharge: card(page, 'With Tidegate in charge'), inShadow: card(page, 'In shadow') };
}

const untilRows = async (part, ...names: string[]) => {
  for (const name of names) await part.getByRole('row', { name: new RegExp(`${name}$`) }).waitFor();
};

test('savings go from all to a namespace to a revision, with the baseline, the known share and the sidecars', async () => {
  const { page, inCharge } = await openSavings(`?${FOUR_HOURS}`);
  // web saves 20 − 12 − 3, cart 8 − 6, and blog 6 − 2 − 0.5 in its hour out of shadow.
  await inCharge.getByText('Saved 10.5 pod-hours').waitFor();
  await page.getByLabel('Price of a pod-hour').pressSequentially('0.50');
  await inCharge.getByText(/worth\s5\.25/).waitFor();
  await inCharge.getByText('Sidecars could not be counted for 1 of 3 revisions').waitFor();

  await card(page, 'By namespace').getByRole('link', { name: 'shop' }).click();
  await inCharge.getByText(/Saved 7 pod-hours, worth\s3\.50/).waitFor();
  await card(page, 'By revision').getByRole('link', { name: 'web' }).click();
  await untilRows(inCharge, 'fixed fleet 20 10.00', 'pods that ran 12 6.00', 'requests 3 1.50', 'Saved 5 2.50');
  await inCharge.getByText('The baseline is a fixed fleet of 10 pods').waitFor();
  await inCharge.getByText('50% of the range is known').waitFor();
  await screenshot(page, 'savings-of-one');

  await page.getByLabel('Price of a pod-hour').fill('cheap');
  await page.getByText('Give a number').waitFor();
  await untilRows(inCharge, 'Saved 5');
});

test("time in shadow is compared with the autoscaler in charge, and is not Tidegate's saving", async () => {
  const { page, inCharge, inShadow } = await openSavings(`/news/feed?${FOUR_HOURS}`);
  await untilRows(inShadow, 'in charge ran 12', 'decided on 4', 'requests 1', 'Would have saved 7');
  await inCharge.getByText('it saved nothing').waitFor();

  await page.goto(page.url().replace('feed', 'blog'));
  await untilRows(inShadow, 'in charge ran 6', 'Would have saved 3.5');
  await untilRows(inCharge, 'fixed fleet 6', 'pods that ran 2', 'Saved 3.5');
});

test('a range is chosen, and a copied link fixes it with the price', async () => {
  const { page, inCharge } = await openSavings('/shop/cart?price=2');
  await untilRows(inCharge, 'requests not counted');
  await button(page, '7d').click();
  await inCharge.getByText('1.2% of the range is known').waitFor();
  const { since, until, price } = parametersOf(await copiedLink(page));
  expect(Math.round((Date.parse(until) - Date.parse(since)) / HOUR_MS)).toBe(7 * 24);
  expect(price).toBe('2');

  await page.goto(page.url().replace('since=7d', 'since=1h'));
  await page.getByText('Nothing was observed in this range').waitFor();
});
