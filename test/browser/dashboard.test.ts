import { connectTestBus } from '@tidegate/bus/testing';
import { eventually } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { runningSystem } from '../../services/gateway/src/test-support/running-system.ts';
import { pixelsOf, screenshot, useBrowser } from './browser.ts';

const open = useBrowser();
const web = { namespace: 'shop', name: 'web' };

const card = (page, name: string) => page.getByRole('region', { name, exact: true });
const chart = (page, name: RegExp) => page.getByRole('img', { name }).first();
const untilStatus = (page, text: string) => page.getByRole('status').getByText(text).waitFor();

async function setUp(gatewayOptions = {}) {
  const system = await runningSystem();
  await system.register(web, { 'max-scale': '5' });
  const [gateway, aggregator] = await Promise.all([
    system.startGateway(gatewayOptions),
    system.startAggregator('shard-a'),
  ]);
  return { system, gateway, aggregator };
}

test('a revision shows a live scale-up, marks panic and held periods, and has them again after a reload', async () => {
  const { system, gateway } = await setUp();
  const page = await open(gateway.url);
  await page.getByRole('heading', { name: 'shop/web' }).waitFor();
  await chart(page, /Ready 0, Desired 0/).waitFor();
  expect(await pixelsOf(page, 'Load and capacity', 'panic')).toBe(0);

  system.setLoad(web, { 'web-1': 55, 'web-2': 25 });
  await chart(page, /Ready 2, Desired 5, \d panic period/).waitFor();
  await chart(page, /Load 80, .*Capacity 20/).waitFor();
  await card(page, 'Current decision').getByText('max-scale', { exact: true }).waitFor();
  await card(page, 'Load of each pod').getByRole('row', { name: 'web-1 55 550 0' }).waitFor();
  await card(page, 'Recent decisions').getByRole('row', { name: /→ 5/ }).first().waitFor();
  await card(page, 'Policy').getByRole('row', { name: 'max-scale 5 tidegate.dev/max-scale' }).waitFor();
  expect(await card(page, 'How it was decided').getByRole('listitem').count()).toBeGreaterThan(1);

  // A ready pod that never reports keeps scale from falling.
  const pods = ['web-1', 'web-2', 'web-3'].map((name) => ({ name, ready: true, host: '', ports: {}, problem: '' }));
  system.setLoad(web, { 'web-1': 1 });
  await system.register(web, { 'max-scale': '5' }, { manager: 'PROCESS', replicas: 3, pods });
  await card(page, 'Recent decisions')
    .getByRole('row', { name: /3 missing-data held/ })
    .first()
    .waitFor();
  await card(page, 'Load of each pod')
    .getByRole('row', { name: /web-3 silent/ })
    .waitFor();
  await screenshot(page, 'held');

  await page.reload();
  await chart(page, /panic period.*held period/).waitFor();
  for (const colour of ['load', 'pods', 'panic', 'held']) {
    await eventually(`${colour} is drawn`, async () => (await pixelsOf(page, 'Load and capacity', colour)) > 0);
  }
});

test('a revision with a condition comes first in the list, and its page says what to do', async () => {
  const { system, gateway } = await setUp();
  await system.register({ namespace: 'news', name: 'blog' });
  system.setLoad(web, { 'web-1': 80 });
  const page = await open(gateway.url);
  const first = page.getByRole('row').nth(1);
  await first.filter({ hasText: /shop\/web.*At max-scale/ }).waitFor();
  await screenshot(page, 'condition-in-list');
  await first.getByRole('link').click();
  expect(await page.locator('.notice').first().innerText()).toMatch(/^At max-scale\..*Raise max-scale/);
  await screenshot(page, 'condition');
});

test('it says when the gateway, NATS or the shard is lost, and recovers by itself', async () => {
  const { system, gateway, aggregator } = await setUp();
  const page = await open(`${gateway.url}/#/revisions/shop/web`);
  await chart(page, /Desired 0/).waitFor();
  await untilStatus(page, 'Live');

  await gateway.stop('SIGKILL');
  await page
    .getByRole('alert')
    .getByText(/Connection lost.*cannot reach the gateway/)
    .waitFor();
  await screenshot(page, 'lost');
  system.setLoad(web, { 'web-1': 80 });
  await system.startGateway();
  await untilStatus(page, 'Live');
  await chart(page, /Desired 5/).waitFor();
  expect(await page.getByRole('alert').innerText()).toBe('');

  await system.nats.kill('SIGTERM');
  await page
    .getByRole('alert')
    .getByText(/not connected to NATS/)
    .waitFor();
  await system.nats.restart();
  await untilStatus(page, 'Live');

  await aggregator.stop();
  await page.getByText('No shard answers for this revision').waitFor();
  await page.getByRole('link', { name: 'See the shards' }).click();
  await card(page, 'Owned by no shard').getByRole('link', { name: 'shop/web' }).waitFor();
});

test('with 1,000 revisions it keeps the page small, and works by keyboard alone', async () => {
  const { system, gateway } = await setUp();
  for (let index = 1; index < 1000; index++) {
    await system.register(
      { namespace: `team-${index % 10}`, name: `app-${index}` },
      index === 500 ? { window: 'soon' } : {},
    );
  }
  system.setLoad(web, { 'web-1': 8, 'web-2': 7 });
  await system.startAggregator('shard-b');
  const page = await open(gateway.url);
  await page.getByText('1–50 of 1,000').waitFor();
  await page
    .getByRole('row')
    .nth(1)
    .filter({ hasText: /app-500.*Invalid policy/ })
    .waitFor();
  expect(await page.locator('body *').count()).toBeLessThan(1500);
  await screenshot(page, 'revisions');

  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('Tab', 'Tab', 'Tab', 'Tab', 'Enter');
  await page.getByText('51–100 of 1,000').waitFor();
  await press('/');
  await page.keyboard.type('team-7 app-98');
  await eventually('one row is left', async () => (await page.getByRole('row').count()) === 2);
  await press('Enter');
  await chart(page, /Desired 0/).waitFor();
  expect(await page.title()).toBe('team-7/app-987 · Tidegate');
  await page.goBack();
  expect(await page.getByRole('searchbox').inputValue()).toBe('team-7 app-98');

  await eventually('the heading has the focus', () =>
    page.evaluate(() => document.activeElement.textContent === 'Revisions'),
  );
  await press('Shift+Tab', 'Shift+Tab', 'Enter');
  const { shards } = await eventually('the shards share the work', async () => {
    const overview = await gateway.client.listShards();
    return (
      overview.unowned.length === 0 && overview.shards.every(({ revisions }) => revisions.length > 400) && overview
    );
  });
  for (const { id } of shards)
    await card(page, id)
      .getByRole('link', { name: /^All \d+$/ })
      .waitFor();
  await screenshot(page, 'shards');
  await card(page, 'shard-b').getByRole('link', { name: /^All/ }).press('Enter');
  await page.getByText(/^1–50 of [45]\d\d$/).waitFor();
  expect(await page.getByRole('cell', { name: 'shard-a' }).count()).toBe(0);

  await page.getByRole('searchbox').fill('shop/');
  await page.getByRole('link', { name: 'shop/web' }).waitFor();
  await system.bus.registry.delete(web);
  await page.getByText('No revision matches.').waitFor();
});

test('names and messages are shown as text', async () => {
  const { system, gateway } = await setUp();
  const markup = '<b id="injected">bold</b>';
  const pods = [{ name: markup, ready: true, host: '', ports: {}, problem: markup }];
  const constraints = [{ kind: 'HOLD', code: 'test', message: markup }];
  await system.register(web, {}, { manager: 'PROCESS', replicas: 1, pods, constraints });
  const page = await open(`${gateway.url}/#/revisions/shop/web`);

  for (const name of ['Current decision', 'Load of each pod', 'Recent decisions']) {
    await card(page, name).getByText(markup).first().waitFor();
  }
  expect(await page.locator('#injected').count()).toBe(0);
  await page.goto(`${gateway.url}/#/revisions?q=${encodeURIComponent(markup)}`);
  expect(await page.getByRole('searchbox').inputValue()).toBe(markup);
  expect(await page.locator('#injected').count()).toBe(0);
});

test('it asks for the token, keeps it for the tab, and never puts it in a URL', async () => {
  const { gateway } = await setUp({ token: 'secret' });
  const page = await open(gateway.url);
  const urls = [];
  page.on('request', (request) => urls.push(request.url()));
  const signIn = async (token: string) => {
    await page.getByLabel('Token', { exact: true }).fill(token);
    await page.keyboard.press('Enter');
  };

  await signIn('wrong');
  await page.getByText('That token is wrong.').waitFor();
  await screenshot(page, 'sign-in');
  await signIn('secret');
  await chart(page, /Desired 0/).waitFor();
  await page.reload();
  await chart(page, /Desired 0/).waitFor();
  expect(urls.join()).toContain('v1/decisions');
  expect(urls.join()).not.toContain('secret');
});

test("it follows the system's theme unless one is chosen, and fits a phone", async () => {
  const { system, gateway } = await setUp();
  system.setLoad(web, { 'web-1': 8, 'web-2': 6 });
  const page = await open(gateway.url, { colorScheme: 'dark', viewport: { width: 390, height: 800 } });
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128);
  const untilDrawn = () =>
    eventually('the chart has the colours', async () => (await pixelsOf(page, 'Load and capacity', 'load')) > 0);

  await card(page, 'Load of each pod').getByText('web-2').waitFor();
  await untilDrawn();
  expect(await isDark()).toBe(true);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await screenshot(page, 'phone');

  await page.getByLabel('Theme').selectOption('Light');
  await untilDrawn();
  await page.reload();
  await untilStatus(page, 'Live');
  expect(await isDark()).toBe(false);
});

test('a revision with several signals shows every claim, which one won, and which is unknown', async () => {
  const { system, gateway } = await setUp();
  const query = { query: 'lag', 'query-target': '100', 'query-server': 'http://prometheus' };
  await system.register(web, { ...query, 'cpu-target': '70%' });
  system.setLoad(web, { 'web-1': 15 });
  const page = await open(`${gateway.url}/#/revisions/shop/web`);
  const claim = (name: RegExp) => card(page, 'Claims').getByRole('row', { name });
  await eventually('the query has won', () => {
    system.bus.report(web, { source: 'QUERY', podName: 'watcher', periodMs: 60_000, value: 420, valueKnown: true });
    return claim(/^query 5 420 100 the largest/).isVisible();
  });
  await claim(/^requests 2 15 in flight 10/).waitFor();
  await claim(/^cpu - unknown/).waitFor();
  await screenshot(page, 'claims');
});

test('a revision with a latency objective shows its percentile, its budget and its learned target', async () => {
  const system = await runningSystem();
  await system.register(web);
  const gateway = await system.startGateway();
  const aggregator = await connectTestBus(system.nats.url);
  onTestFinished(aggregator.close);
  const publish = (agoSeconds: number, standing, conditions = []) =>
    aggregator.publishDecision({
      ...web,
      time: new Date(Date.now() - agoSeconds * 1000).toISOString(),
      readyReplicas: 1,
      capacity: standing.learnedTarget ?? 100,
      pods: [{ name: 'web-1', state: 'reporting', concurrency: 6, rps: 40, queuedRequests: 0 }],
      objective: { objectiveMs: 300, percentile: 95, ...standing },
      conditions,
    });

  await publish(100, { state: 'too-few-requests' });
  const page = await open(`${gateway.url}/#/revisions/shop/web`);
  const objective = card(page, 'Latency objective');
  await objective.getByText('too few requests').waitFor();
  await chart(page, /Percentile unknown, Objective 300/).waitFor();
  expect(await pixelsOf(page, 'Latency and objective', 'load')).toBe(0);
  await card(page, 'Load of each pod').getByText('target 100 each', { exact: true }).waitFor();

  const met = { state: 'met', slowShare: 0.021, budgetLeft: 0.58, learnedTarget: 7.2 };
  for (const [at, latencyMs] of [140, 260, 212].entries()) await publish(80 - 20 * at, { ...met, latencyMs });
  await objective.getByText('212ms').waitFor();
  expect(await objective.innerText()).toMatch(/95% within 300ms.*2\.1%.*58%.*7\.2 in flight/s);
  await card(page, 'Load of each pod').getByText('learned target 7.2 each').waitFor();
  await chart(page, /Percentile 212, Objective 300/).waitFor();
  for (const colour of ['load', 'average']) {
    await eventually(`${colour} is drawn`, async () => (await pixelsOf(page, 'Latency and objective', colour)) > 0);
  }
  await screenshot(page, 'objective');

  const unreachable = { state: 'unreachable', latencyMs: 640, slowShare: 0.7, budgetLeft: -1.5, reachableMs: 610 };
  await publish(0, unreachable, ['objective-missed', 'objective-unreachable']);
  await objective.getByText('610ms').waitFor();
  await page.locator('.notice').getByText('Objective out of reach.').waitFor();
  await page.getByLabel('Theme').selectOption('Dark');
  await screenshot(page, 'objective-dark');
  await page.setViewportSize({ width: 390, height: 800 });
  await eventually('it fits a phone', () => page.evaluate(() => document.documentElement.scrollWidth === 390));
  await screenshot(page, 'objective-phone');
});
