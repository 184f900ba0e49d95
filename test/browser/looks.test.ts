// Every view in both themes and at both widths. SCREENSHOTS=FOLDER keeps the pictures.
import { HOUR_MS } from '@tidegate/base';
import { MemoryPages, playHistory } from '@tidegate/history/testing';
import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { PHONE, screenshot, useBrowser } from './support/browser.ts';
import { NIGHT, playNight } from './support/night.ts';
import { between, button, card, isWhollyVisible, pixelsOf, untilDrawn, untilStatus } from './support/page.ts';
import { startLive, startWithHistory, web } from './support/system.ts';

const open = useBrowser();

test('every view fits a phone and a desk, in light and in dark', async () => {
  const pages = new MemoryPages();
  await playNight(pages);
  const hours = { sinceMs: NIGHT.toMs - 2 * HOUR_MS, untilMs: NIGHT.toMs, decideEverySeconds: 5 };
  const shadowed = () => ({ concurrency: 22, replicas: 6, policy: { target: 10, mode: 'shadow' } });
  await playHistory(pages, { namespace: 'news', name: 'feed' }, { ...hours, at: shadowed });
  const { system, gateway } = await startWithHistory(pages);
  await system.register(web, { 'max-scale': '5' });
  await system.register({ namespace: 'shop', name: 'cart' });
  await system.register({ namespace: 'news', name: 'search' }, { window: 'soon' });
  await system.startAggregator('shard-a');
  system.setLoad(web, { 'web-1': 45, 'web-2': 35 });
  system.setLoad({ namespace: 'shop', name: 'cart' }, { 'cart-1': 7 });

  const page = await open(gateway.url);
  const views = {
    overview: ['', () => card(page, 'At max-scale').waitFor()],
    list: ['revisions', () => page.getByText('At max-scale').waitFor()],
    live: ['revisions/shop/web', () => card(page, 'Failures and refusals').waitFor()],
    range: [`revisions/shop/web?${between(NIGHT.fromMs, NIGHT.toMs)}`, () => card(page, 'Latency').waitFor()],
    moment: [
      `revisions/shop/web?${between(NIGHT.fromMs, NIGHT.toMs)}`,
      async () => {
        await untilDrawn(page);
        await button(page, 'Explain the peak').click();
        await card(page, 'That minute').waitFor();
      },
    ],
    savings: ['savings?price=0.04', () => card(page, 'In shadow').waitFor()],
  };
  const overflows = () =>
    page.evaluate(() =>
      [document.documentElement, ...document.querySelectorAll('.scroll')].some(
        (each) => each.scrollWidth > each.clientWidth,
      ),
    );

  for (const [name, [path, untilReady]] of Object.entries(views)) {
    await page.goto(`${gateway.url}/#/${path}`);
    await untilReady();
    for (const [size, viewport] of Object.entries({ phone: PHONE, wide: { width: 1280, height: 900 } })) {
      await page.setViewportSize(viewport);
      for (const colorScheme of ['dark', 'light'] as const) {
        await page.emulateMedia({ colorScheme });
        await eventually(`${name} needs no scrolling sideways when ${size}`, async () => !(await overflows()));
        if (path.includes('shop/web'))
          await eventually('the chart has the theme', async () => (await pixelsOf(page, 'Load', 'pods')) > 0);
        await screenshot(page, `${name}-${size}-${colorScheme}`);
      }
    }
  }
});

test('at 390 px, the state and the explanation are visible, in the list and on the page', async () => {
  const { system, gateway } = await startLive();
  system.setLoad(web, { 'web-1': 8, 'web-2': 6 });
  const page = await open(`${gateway.url}/#/revisions`, { viewport: PHONE });
  const explanation = /Keep 2 pods: /;

  for (const text of ['Steady', explanation]) expect(await isWhollyVisible(page.getByText(text))).toBe(true);
  await page.getByRole('link', { name: 'shop/web' }).click();
  for (const part of [card(page, 'Current decision').getByText(explanation), page.getByText('Steady')]) {
    expect(await isWhollyVisible(part)).toBe(true);
    const { y, height } = await part.boundingBox();
    expect(y + height).toBeLessThan(PHONE.height);
  }
});

test("it follows the system's theme unless one is chosen", async () => {
  const { system, webUrl } = await startLive();
  system.setLoad(web, { 'web-1': 8 });
  const page = await open(webUrl, { colorScheme: 'dark' });
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128);
  await untilStatus(page, 'Live');
  expect(await isDark()).toBe(true);

  await page.getByLabel('Theme').selectOption('Light');
  await eventually('the chart has the theme', async () => (await pixelsOf(page, 'Load', 'pods')) > 0);
  await page.reload();
  await untilStatus(page, 'Live');
  expect(await isDark()).toBe(false);
});
