// The dashboard of `tidegate run`, with a real app and real requests.
import { MINUTE_MS } from '@tidegate/base';
import { createClient } from '@tidegate/client';
import { eventually, freePort, startNats } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { APP, startRun } from '../e2e/support/run.ts';
import { screenshot, useBrowser } from './support/browser.ts';
import {
  button,
  card,
  chart,
  parametersOf,
  pixelsOf,
  pointAt,
  shownPeriod,
  untilDrawn,
  untilStatus,
} from './support/page.ts';

const open = useBrowser();

/** Gives a way to start runs that all have their dashboard at one address. */
async function onOnePort() {
  const api = `127.0.0.1:${await freePort()}`;
  const start = (flags: string[], command = APP) => startRun(['--api', api, '--target', '2', ...flags], command);
  return { start, url: `http://${api}` };
}

/** Keeps this many requests in flight, until the function that it gives is called. */
function load(run, clients: number) {
  let isOn = true;
  const all = Array.from({ length: clients }, async () => {
    while (isOn) await run.get('/?ms=300').catch(() => new Promise((resolve) => setTimeout(resolve, 100)));
  });
  const stop = async () => {
    isOn = false;
    await Promise.all(all);
  };
  onTestFinished(stop);
  return stop;
}

test('a burst is found and explained after the run and NATS have been restarted', async () => {
  const nats = await startNats();
  onTestFinished(() => nats.close());
  const { start, url } = await onOnePort();
  const flags = ['--nats', nats.url, '--max-scale', '3'];
  const first = await start(flags);
  const stopLoad = load(first, 12);
  await first.decided('the burst has its pods', (decision) => decision?.readyReplicas === 3);
  await eventually('its load has been recorded', async () => {
    const { steps } = await createClient({ url }).getHistory({ namespace: 'default', name: 'app' }, { since: '5m' });
    return steps.some(({ peakConcurrency }) => peakConcurrency > 10);
  });
  await stopLoad();
  const burst = first.decisions().find(({ desiredReplicas }) => desiredReplicas === 3);
  await first.stop();
  await nats.restart();
  await start(flags);

  const page = await open(url);
  await button(page, '1h').click();
  await page.getByRole('heading', { name: 'In steps of 1m' }).waitFor();
  await untilDrawn(page);
  await card(page, 'Changes').getByRole('link', { name: burst.explanation }).first().waitFor();
  const minuteMs = Math.floor(Date.parse(burst.time) / MINUTE_MS) * MINUTE_MS;
  const endMs = Math.min(minuteMs + MINUTE_MS, (await shownPeriod(page)).toMs);
  await page.mouse.click(...(await pointAt(page, (minuteMs + endMs) / 2)));

  await card(page, 'Chosen moment').getByText(burst.explanation).waitFor();
  expect(Date.parse(parametersOf(page.url()).at)).toBe(Date.parse(burst.time));
  await card(page, 'Claims')
    .getByRole('row', { name: /^requests/ })
    .waitFor();
  await card(page, 'That minute')
    .getByRole('row', { name: /^Desired pods [\d.]+ 3$/ })
    .waitFor();
  await card(page, 'Policy then').getByText('max-scale 3').waitFor();
  await screenshot(page, 'run-burst');
  await page.getByRole('link', { name: 'Close' }).click();
  await card(page, 'This range')
    .getByText(/^1\d(\.\d)? in flight$/)
    .waitFor();
});

test('when a run is stopped under load, its last state stays, marked as stale', async () => {
  const { start, url } = await onOnePort();
  const run = await start(['--max-scale', '1']);
  load(run, 4);
  const [page, list] = [await open(url), await open(`${url}/#/revisions`)];
  await chart(page, /Ready 1, Desired 1/).waitFor();
  await list.getByRole('row', { name: /in flight/ }).waitFor();

  await run.stop();
  for (const each of [page, list]) await each.getByRole('alert').getByText('What you see is stale').waitFor();
  await card(page, 'Current decision').getByRole('heading', { name: 'The last decision' }).waitFor();
  expect(await card(page, 'Current decision').innerText()).toMatch(/Desired pods\s+1/);
  expect(await pixelsOf(page, 'Load', 'pods')).toBeGreaterThan(0);
  expect(await list.getByRole('row', { name: /default\// }).count()).toBe(1);
  await screenshot(page, 'stale');
});

test("after a run is restarted on the same port, nothing of the former run's state is left", async () => {
  const { start, url } = await onOnePort();
  const former = await start(['--min-scale', '2']);
  const [page, list] = [await open(url), await open(`${url}/#/revisions`)];
  await chart(page, /Ready 2, Desired 2/).waitFor();
  await card(page, 'Changes').getByText('2 pods').first().waitFor();

  await former.stop('SIGKILL');
  await untilStatus(page, 'Reconnecting');
  await start(['--min-scale', '1', '--max-scale', '1']);
  await chart(page, /Ready 1, Desired 1/).waitFor();
  await untilStatus(page, 'Live');
  await card(page, 'Policy').getByText('max-scale 1').waitFor();
  await eventually(
    'the former changes are gone',
    async () => !(await card(page, 'Changes').innerText()).includes('2 pods'),
  );
  await list.getByRole('row', { name: / 1 1 / }).waitFor();
  await untilStatus(list, 'Live');
});

test('when an app crashes at each start, it says that pods are not starting', async () => {
  const { start, url } = await onOnePort();
  await start(['--min-scale', '1'], [process.execPath, '--eval', 'process.exit(3)']);
  const page = await open(url);
  await page.getByText('No pod ready').waitFor();
  await page
    .getByText(/exited with .*3/)
    .first()
    .waitFor();

  // The scaler allows a start 30 seconds.
  await card(page, 'Current decision')
    .getByText(/^Not starting\..*a crash/)
    .waitFor({ timeout: 90_000 });
  await screenshot(page, 'not-starting');
  await page.getByRole('link', { name: 'Overview' }).click();
  await card(page, 'Not starting').getByText('0 of 1 pod ready').waitFor();
});
