// A revision as it is now, second by second.
import { connectTestBus } from '@tidegate/bus/testing';
import { eventually } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { runningSystem } from '../../services/gateway/src/test-support/running-system.ts';
import { screenshot, useBrowser } from './support/browser.ts';
import { card, chart, lane, pixelsOf, press, surface, untilDrawn } from './support/page.ts';
import { startLive, web } from './support/system.ts';

const open = useBrowser();

test('a revision shows a live scale-up, marks panic and held periods, and has them again after a reload', async () => {
  const { system, gateway } = await startLive();
  const page = await open(gateway.url);
  await page.getByRole('heading', { name: 'shop/web' }).waitFor();
  await chart(page, /Ready 0, Desired 0/).waitFor();
  expect(await lane(page, 'Panic').count()).toBe(0);

  system.setLoad(web, { 'web-1': 55, 'web-2': 25 });
  await chart(page, /Ready 2, Desired 5/).waitFor();
  await chart(page, /Load 80, .*Capacity 20/).waitFor();
  await lane(page, 'Panic').waitFor();
  await card(page, 'Current decision').getByText('max-scale', { exact: true }).waitFor();
  await card(page, 'Load of each pod').getByRole('row', { name: 'web-1 55 550 0' }).waitFor();
  await card(page, 'Changes')
    .getByRole('link', { name: /→ 5 pods/ })
    .first()
    .waitFor();
  await card(page, 'Policy').getByText('max-scale 5 tidegate.dev/max-scale').waitFor();
  expect(await card(page, 'How it was decided').getByRole('listitem').count()).toBeGreaterThan(1);

  // A ready pod that never reports keeps scale from falling.
  const pods = ['web-1', 'web-2', 'web-3'].map((name) => ({ name, ready: true, host: '', ports: {}, problem: '' }));
  system.setLoad(web, { 'web-1': 1 });
  await system.register(web, { 'max-scale': '5' }, { manager: 'PROCESS', replicas: 3, pods });
  await card(page, 'Load of each pod')
    .getByRole('row', { name: /web-3 silent/ })
    .waitFor();
  await lane(page, 'Held').waitFor();

  await page.reload();
  for (const mark of ['Panic', 'Held']) await lane(page, mark).waitFor();
  for (const colour of ['load', 'pods'])
    await eventually(`${colour} is drawn`, async () => (await pixelsOf(page, 'Load', colour)) > 0);
});

test('the time in which the aggregator was stopped is a gap, also after a reload', async () => {
  const { system, aggregator, webUrl } = await startLive();
  system.setLoad(web, { 'web-1': 8 });
  const page = await open(webUrl);
  await chart(page, /Load 8,/).waitFor();

  await aggregator.stop();
  const stoppedMs = Date.now();
  await page.getByText('No shard answers for this revision').waitFor();
  await chart(page, /Load unknown/).waitFor();
  const outage = { fromMs: stoppedMs + 2000, toMs: stoppedMs + 5000 };
  await eventually('the outage has lasted', () => Date.now() > outage.toMs + 1000);
  await system.startAggregator('shard-a');

  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    await chart(page, /Load 8,/).waitFor();
    await lane(page, 'Not observed').waitFor();
    await eventually('lines are drawn, but not through the outage', async () => {
      const [all, during] = [await pixelsOf(page, 'Load', 'ink'), await pixelsOf(page, 'Load', 'ink', outage)];
      return all > 0 && during === 0 && (await pixelsOf(page, 'Pods', 'ink', outage)) === 0;
    });
  }
  await screenshot(page, 'live-gap');
});

test('names and messages are shown as text', async () => {
  const { system, gateway, webUrl } = await startLive();
  const markup = '<b id="injected">bold</b>';
  const pods = [{ name: markup, ready: true, host: '', ports: {}, problem: markup }];
  const constraints = [{ kind: 'HOLD', code: 'test', message: markup }];
  await system.register(web, {}, { manager: 'PROCESS', replicas: 1, pods, constraints });
  const page = await open(webUrl);

  for (const name of ['Current decision', 'Load of each pod', 'Changes'])
    await card(page, name).getByText(markup).first().waitFor();
  expect(await page.locator('#injected').count()).toBe(0);
  await page.goto(`${gateway.url}/#/revisions?q=${encodeURIComponent(markup)}`);
  expect(await page.getByRole('searchbox').inputValue()).toBe(markup);
  expect(await page.locator('#injected').count()).toBe(0);
});

test('with several signals it shows every claim, now and at a chosen moment, and charts them', async () => {
  const { system, webUrl } = await startLive();
  const query = { query: 'lag', 'query-target': '100', 'query-server': 'http://prometheus' };
  await system.register(web, { ...query, 'cpu-target': '70%' });
  system.setLoad(web, { 'web-1': 15 });
  const page = await open(webUrl);
  const claim = (name: RegExp) => page.getByRole('row', { name });
  const claims = [/^query the largest 420 100 5/, /^requests 15 in flight 10 2/, /^cpu unknown/];
  await eventually('the query has won', () => {
    system.bus.report(web, { source: 'QUERY', podName: 'watcher', periodMs: 60_000, value: 420, valueKnown: true });
    return claim(claims[0]).isVisible();
  });
  for (const each of claims) await claim(each).waitFor();
  await chart(page, /^Claims over time: (?=.*requests 2)(?=.*query 5)(?=.*cpu unknown)/).waitFor();
  await screenshot(page, 'claims');

  await page.goto(`${webUrl}?at=${new Date().toISOString()}`);
  await card(page, 'Chosen moment').waitFor();
  for (const each of [claims[0], /^requests /, claims[2]]) await claim(each).waitFor();
  await untilDrawn(page);
  await chart(page, /^Claims over time: .*query 5/).waitFor();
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

  await publish(10, { state: 'too-few-requests' });
  const page = await open(`${gateway.url}/#/revisions/shop/web`);
  const objective = card(page, 'Latency objective');
  await objective.getByText('too few requests').waitFor();
  await untilDrawn(page);
  await eventually('the objective is drawn', async () => (await pixelsOf(page, 'Latency', 'failed')) > 0);
  expect(await pixelsOf(page, 'Latency', 'load')).toBe(0);
  await card(page, 'Load of each pod').getByText('target 100 each', { exact: true }).waitFor();

  const met = { state: 'met', slowShare: 0.021, budgetLeft: 0.58, learnedTarget: 7.2 };
  for (const [at, latencyMs] of [140, 260, 212].entries()) await publish(8 - 2 * at, { ...met, latencyMs });
  await objective.getByText('212ms').waitFor();
  expect(await objective.innerText()).toMatch(/95% within 300ms.*2\.1%.*58%.*7\.2 in flight/s);
  await card(page, 'Load of each pod').getByText('learned target 7.2 each').waitFor();
  // No shard answers here, so the chart ends in a gap, and the last figures are one step to the left.
  await surface(page, 'Latency').focus();
  await eventually('the last percentile is read', async () => {
    await press(page, 'End', 'ArrowLeft');
    return chart(page, /p95 212, Objective 300/).isVisible();
  });
  for (const colour of ['load', 'failed']) {
    await eventually(`${colour} is drawn`, async () => (await pixelsOf(page, 'Latency', colour)) > 0);
  }
  await screenshot(page, 'objective');

  const unreachable = { state: 'unreachable', latencyMs: 640, slowShare: 0.7, budgetLeft: -1.5, reachableMs: 610 };
  await publish(0, unreachable, ['objective-missed', 'objective-unreachable']);
  await objective.getByText('610ms').waitFor();
  await page.locator('.notice').getByText('Objective out of reach.').waitFor();
});
