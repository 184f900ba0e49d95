// What the dashboard opens on.
import { HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { connectTestBus } from '@tidegate/bus/testing';
import { MemoryPages, playHistory } from '@tidegate/history/testing';
import { eventually } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { runningSystem } from '../../services/gateway/src/test-support/running-system.ts';
import { screenshot, useBrowser } from './support/browser.ts';
import { card, parametersOf, press, untilDrawn } from './support/page.ts';
import { startLive, startWithHistory, web } from './support/system.ts';

const open = useBrowser();
const blog = { namespace: 'news', name: 'blog' };
const headline = (page, name: string) => card(page, 'Attention').getByRole('heading', { name });

test('it says when all is well, and a revision that is overloaded at its max-scale stands out everywhere', async () => {
  const { system, gateway } = await startLive();
  await system.register(blog);
  const page = await open(gateway.url);
  await headline(page, 'All is well').waitFor();
  await screenshot(page, 'all-is-well');

  system.setLoad(web, { 'web-1': 80 });
  await headline(page, '1 revision needs attention').waitFor();
  expect(await card(page, 'At max-scale').innerText()).toMatch(/What to do: Raise max-scale.*shop\/web/s);

  await page.getByRole('link', { name: 'Revisions' }).click();
  const [first, second] = [page.getByRole('row').nth(1), page.getByRole('row').nth(2)];
  await first.filter({ hasText: /shop\/web.*At max-scale/ }).waitFor();
  const backgroundOf = (row) => row.evaluate((element) => getComputedStyle(element).backgroundColor);
  expect(await backgroundOf(first)).not.toBe(await backgroundOf(second));
  await first.getByRole('link').click();
  await card(page, 'Current decision')
    .getByText(/^At max-scale\..*Raise max-scale/)
    .waitFor();
});

test('it names storage that takes no history or no decisions, and revisions that have no shard', async () => {
  const { system, gateway, aggregator } = await startLive();
  const other = await connectTestBus(system.nats.url);
  onTestFinished(other.close);
  const { streams } = await (await other.raw()).jetstreamManager();
  const limit = (stream: string) =>
    eventually(`${stream} refuses every message`, () => streams.update(stream, { max_msg_size: 1 }));
  const page = await open(`${gateway.url}/#/`);
  const attention = card(page, 'Attention');

  await limit('tidegate-history-open');
  await attention.getByText(/^shard-a: History is not being stored, but scaling goes on/).waitFor();
  await headline(page, 'Tidegate itself needs attention').waitFor();

  await limit('tidegate-decisions');
  system.setLoad(web, { 'web-1': 30 });
  await attention.getByText(/^Decisions cannot be stored/).waitFor();
  await screenshot(page, 'storage');

  await aggregator.stop('SIGKILL');
  await attention.getByText('No aggregator is running').waitFor();
  expect(await card(page, 'No shard').innerText()).toMatch(/Start another aggregator.*shop\/web/s);
});

test('with 3,000 revisions and hundreds in trouble, it stays small, asks once, and does not wait for savings', async () => {
  const system = await runningSystem();
  const register = (index: number) =>
    system.register(
      { namespace: `team-${index % 10}`, name: `app-${index}` },
      index % 6 === 0 ? { window: 'soon' } : {},
    );
  for (let first = 0; first < 3000; first += 100)
    await Promise.all(Array.from({ length: 100 }, (_, index) => register(first + index)));
  const [gateway] = await Promise.all([system.startGateway(), system.startAggregator('shard-a')]);

  await eventually(
    'every revision has a shard',
    async () => (await gateway.client.listShards()).shards[0].revisions.length === 3000,
    { timeoutMs: 90_000, intervalMs: 500 },
  );

  const asked = [];
  const page = await open(gateway.url, {
    before: (page) => {
      page.on('request', (request) => asked.push(new URL(request.url()).pathname));
      // It is never answered.
      return page.route('**/v1/savings?*', () => {});
    },
  });
  await headline(page, '500 revisions need attention').waitFor();
  await card(page, 'Last night').waitFor();
  expect(await page.locator('body *').count()).toBeLessThan(200);
  await eventually('savings are asked for', () => asked.includes('/v1/savings'));
  const state = asked.filter((path) => path.startsWith('/v1/') && !['/v1/shards', '/v1/savings'].includes(path));
  expect(state).toEqual(['/v1/decisions']);

  await card(page, 'Invalid policy').getByRole('link', { name: 'See all 500' }).click();
  await page.getByText('1–50 of 500').waitFor();
  expect(await page.locator('body *').count()).toBeLessThan(1500);
  await press(page, 'Tab', 'Tab', 'Tab', 'Tab', 'Enter');
  await page.getByText('51–100 of 500').waitFor();

  await page.getByRole('link', { name: 'Shards' }).click();
  await card(page, 'shard-a').getByRole('link', { name: 'All 3,000' }).click();
  await page.getByText('1–50 of 3,000').waitFor();
});

test('it leads to last night, with the revision that rose furthest first', async () => {
  // In this zone it is now between nine and ten in the morning, whenever the test runs.
  const hourMs = Math.floor(Date.now() / HOUR_MS) * HOUR_MS;
  const hoursBehind = ((new Date(hourMs).getUTCHours() - 9 + 36) % 24) - 12;
  const timezoneId = `Etc/GMT${hoursBehind < 0 ? '' : '+'}${hoursBehind}`;
  const [pages, sinceMs] = [new MemoryPages(), hourMs - 6 * HOUR_MS];
  const play = (revision, loadAt) =>
    playHistory(pages, revision, {
      sinceMs,
      untilMs: sinceMs + 10 * MINUTE_MS,
      at: (timeMs) => ({ concurrency: loadAt(timeMs - sinceMs), policy: { target: 10 } }),
    });
  await play(blog, () => 15);
  await play(web, (elapsedMs) => (elapsedMs > 9 * MINUTE_MS ? 120 : 5));
  const { system, gateway } = await startWithHistory(pages);
  await system.register({ namespace: 'shop', name: 'new' });

  const page = await open(`${gateway.url}/#/`, { timezoneId });
  const night = card(page, 'Last night');
  await night.getByRole('row').nth(1).filter({ hasText: 'shop/web' }).waitFor();
  expect(await night.innerText()).toMatch(/18:00 – .* 08:00/);
  await night.getByRole('searchbox').fill('shop/n');
  await night.getByRole('row', { name: 'shop/new unknown unknown' }).waitFor();
  await night.getByRole('searchbox').fill('web');
  await press(page, 'Enter');

  await untilDrawn(page);
  expect(Date.parse(parametersOf(page.url()).until)).toBe(hourMs - HOUR_MS);
  expect(await card(page, 'This range').innerText()).toMatch(/Highest load\s+120 in flight\s+.* 03:0\d/);
});
