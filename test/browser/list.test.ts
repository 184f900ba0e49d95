// The list of revisions.
import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { PHONE, useBrowser } from './support/browser.ts';
import { button, chart, isWhollyVisible, parametersOf, press } from './support/page.ts';
import { startLive, web } from './support/system.ts';

const open = useBrowser();

test('the filter is kept on the way back from a revision, and the revision and its range have an address', async () => {
  const { system, gateway } = await startLive();
  for (const name of ['blog', 'feed']) await system.register({ namespace: 'news', name });
  const page = await open(`${gateway.url}/#/revisions`);
  const untilRows = (rows: number) =>
    eventually(`${rows} rows are left`, async () => (await page.getByRole('rowheader').count()) === rows);
  const expectFiltered = async () => {
    await page.getByRole('link', { name: 'news/feed' }).waitFor();
    await untilRows(1);
    expect(await page.getByRole('searchbox').inputValue()).toBe('news fe');
    expect(await page.getByLabel('Order').inputValue()).toBe('pods');
  };

  await untilRows(3);
  await page.getByLabel('Order').selectOption('Most pods');
  await press(page, '/');
  await page.keyboard.type('news fe');
  await untilRows(1);
  await press(page, 'Enter');
  await chart(page, /Desired 0/).waitFor();
  expect(await page.title()).toBe('news/feed · Tidegate');
  await page.goBack();
  await expectFiltered();

  await page.getByRole('link', { name: 'news/feed' }).click();
  await button(page, '6h').click();
  expect(page.url()).toContain('#/revisions/news/feed?');
  expect(parametersOf(page.url())).toEqual({ since: '6h' });
  await page.getByRole('link', { name: 'Revisions' }).click();
  await expectFiltered();
});

test('long names that differ only at the end can be told apart', async () => {
  const { system, gateway } = await startLive();
  const names = ['eu1', 'eu2'].map((end) => `${'checkoutservice'.repeat(12)}${end}`);
  for (const name of names) await system.register({ namespace: 'shop', name }, { window: 'soon' });
  const page = await open(gateway.url);

  for (const viewport of [page.viewportSize(), PHONE]) {
    await page.setViewportSize(viewport);
    for (const path of ['', 'revisions', 'shards']) {
      await page.goto(`${gateway.url}/#/${path}`);
      for (const name of names) {
        const holder = page.getByRole('link', { name }).first().locator('..');
        await eventually(`all of the name is seen on /${path}`, () => isWhollyVisible(holder));
      }
    }
  }
});

test('a revision that is deleted leaves the list', async () => {
  const { system, gateway } = await startLive();
  const page = await open(`${gateway.url}/#/revisions`);
  await page.getByRole('row', { name: /shop\/web At zero/ }).waitFor();
  await system.bus.registry.delete(web);
  await page.getByText('No revisions are registered.').waitFor();
});
