// A revision's past: what is drawn, and what a chosen moment shows.
import { DAY_MS, MINUTE_MS } from '@tidegate/base';
import { MemoryPages, playHistory } from '@tidegate/history/testing';
import { decodePage, encodePage } from '@tidegate/protocol/history';
import { eventually } from '@tidegate/testing';
import { beforeAll, expect, test } from 'vitest';
import { thin } from '../../packages/history/src/kept-decisions.ts';
import { openDecisions, openRows } from '../../packages/history/src/open-contents.ts';
import { emptySection, withDecisions, withRows } from '../../packages/history/src/sections.ts';
import { PHONE, screenshot, useBrowser } from './support/browser.ts';
import { isIn, NIGHT, playNight } from './support/night.ts';
import {
  between,
  button,
  card,
  chart,
  iso,
  lane,
  parametersOf,
  pixelsOf,
  pointAt,
  press,
  surface,
  untilDrawn,
  untilShown,
} from './support/page.ts';
import { startWithHistory, web } from './support/system.ts';

const open = useBrowser();
const pages = new MemoryPages();
const WHOLE_NIGHT = between(NIGHT.fromMs, NIGHT.toMs);
const longAgoMs = NIGHT.fromMs - 20 * DAY_MS;
const oldBurst = { fromMs: longAgoMs + 4 * MINUTE_MS, toMs: longAgoMs + 4.5 * MINUTE_MS };
const clockOf = (timeMs: number) => iso(timeMs).slice(11, 19);
const chosenMs = (page) => Date.parse(parametersOf(page.url()).at);

beforeAll(async () => {
  await playNight(pages);
  await playHistory(
    pages,
    { ...web, name: 'old' },
    {
      sinceMs: longAgoMs,
      untilMs: longAgoMs + 10 * MINUTE_MS,
      at: (timeMs) => ({ concurrency: isIn(oldBurst, timeMs) ? 90 : 5, policy: { target: 10 } }),
    },
  );
  await playHistory(
    pages,
    { ...web, name: 'objective' },
    {
      sinceMs: NIGHT.fromMs,
      untilMs: NIGHT.fromMs + 10 * MINUTE_MS,
      at: (timeMs) => ({
        concurrency: 5,
        policy: { 'latency-objective': timeMs < NIGHT.fromMs + 5 * MINUTE_MS ? '500ms' : '400ms' },
      }),
    },
  );
});

async function openPast(place: string, options = {}) {
  const { gateway } = await startWithHistory(pages);
  const page = await open(`${gateway.url}/#/revisions/shop/${place}`, options);
  await untilDrawn(page);
  return page;
}

test('a click on a step that holds a short burst explains the burst, with a date, its steps and its policy', async () => {
  const page = await openPast('web?since=24h');
  await page.getByRole('heading', { name: 'In steps of 5m' }).waitFor();
  await page.mouse.click(...(await pointAt(page, NIGHT.burst.fromMs - MINUTE_MS)));

  const moment = card(page, 'Chosen moment');
  await moment.getByText(/Scale from \d to 1\d pods: 1,500 requests a second/).waitFor();
  expect(chosenMs(page)).toBe(NIGHT.burst.fromMs);
  const [weekday, day, month] = new Date(NIGHT.burst.fromMs).toUTCString().split(/,? /);
  expect(await moment.innerText()).toContain(`${weekday} ${Number(day)} ${month} ${clockOf(NIGHT.burst.fromMs)} UTC`);
  expect(await moment.innerText()).toContain('Abridged');
  await card(page, 'Claims')
    .getByRole('row', { name: /^requests/ })
    .waitFor();
  await card(page, 'How it was decided').getByText('150 in flight').first().waitFor();
  await card(page, 'That minute')
    .getByRole('row', { name: /^Load, in flight [\d.]+ 150$/ })
    .waitFor();
  await card(page, 'Policy then').getByText('max-scale 20').waitFor();
  await card(page, 'Changes').locator('[aria-current=true]').getByText(clockOf(NIGHT.burst.fromMs)).waitFor();
});

test('policy, schedules, conditions and gaps are marked, and each leads to its decision', async () => {
  const page = await openPast(`web?${WHOLE_NIGHT}`);
  const moment = card(page, 'Chosen moment');
  await lane(page, 'Schedule').getByRole('link').click();
  await card(page, 'That minute').getByText('Marked: Schedule').waitFor();
  expect(isIn(NIGHT.schedule, chosenMs(page))).toBe(true);

  await lane(page, 'At max-scale').getByRole('link').click();
  await moment.getByText(/^At max-scale\..*Raise max-scale/).waitFor();
  await card(page, 'Policy then').getByText('max-scale 8').waitFor();

  await lane(page, 'Policy').getByRole('link', { name: 'max-scale 8 → 20' }).click();
  await moment.getByText('The policy changed: max-scale 8 → 20').waitFor();
  await button(page, 'Previous change').click();
  await card(page, 'Policy then').getByText('max-scale 8').waitFor();

  await lane(page, 'Not observed').getByRole('link').click();
  await moment.getByText('Nobody was observing.').waitFor();
  await chart(page, /^Load over time: Peak unknown, Mean unknown/).waitFor();
  const inside = { fromMs: NIGHT.outage.fromMs + 3 * MINUTE_MS, toMs: NIGHT.outage.toMs - 2 * MINUTE_MS };
  const colours = { Load: 'load', Pods: 'ink', 'Failures and refusals': 'failed', Latency: 'violet' };
  for (const [title, colour] of Object.entries(colours)) {
    expect(await pixelsOf(page, title, colour), title).toBeGreaterThan(0);
    expect(await pixelsOf(page, title, colour, inside), title).toBe(0);
    expect(await card(page, title).locator('.gap.unobserved').count(), title).toBe(1);
  }
  await screenshot(page, 'unobserved');
});

test("with the keyboard alone, a chart's values can be read, chosen, zoomed and panned", async () => {
  const fromMs = NIGHT.burst.fromMs - 20_000 - 11 * MINUTE_MS;
  const page = await openPast(`web?${between(fromMs, fromMs + 40 * MINUTE_MS)}`);
  const load = surface(page, 'Load');
  await eventually('the chart has the focus', async () => {
    await press(page, 'Tab');
    return load.evaluate((element) => element === document.activeElement);
  });

  await press(page, 'Home', 'Shift+ArrowRight', 'ArrowRight');
  await card(page, 'Load').getByText('Peak 150').waitFor();
  expect(await load.getAttribute('aria-valuetext')).toMatch(
    new RegExp(`${clockOf(NIGHT.burst.fromMs).slice(0, 5)} – .*: Peak 150, Mean [\\d.]+, Capacity`),
  );
  await press(page, 'Enter');
  await card(page, 'Chosen moment').getByText('1,500 requests a second').waitFor();

  await press(page, '+');
  await untilShown(page, fromMs + 1.5 * MINUTE_MS, fromMs + 21.5 * MINUTE_MS);
  await press(page, 'PageUp');
  await untilShown(page, fromMs - 8.5 * MINUTE_MS, fromMs + 11.5 * MINUTE_MS);
  await press(page, '-');
  await untilShown(page, fromMs - 18.5 * MINUTE_MS, fromMs + 21.5 * MINUTE_MS);
  await press(page, 'Escape');
  await card(page, 'This range').waitFor();
});

test('a deleted revision opens on all that is kept, where a lone step weeks ago can be seen and explained', async () => {
  const page = await openPast('old', { viewport: PHONE });
  await page.getByText('This revision is no longer registered').waitFor();
  await page.getByRole('heading', { name: 'In steps of 3h' }).waitFor();
  expect(parametersOf(page.url())).toEqual({ since: '35d' });
  // The step is about a pixel wide, so its line alone would be one or two.
  await eventually('the step has a dot', async () => (await pixelsOf(page, 'Load', 'load')) > 6);

  await button(page, 'Explain the peak').click();
  await card(page, 'Chosen moment').getByText('900 requests a second').waitFor();
  expect(isIn(oldBurst, chosenMs(page))).toBe(true);
  await card(page, 'Those 10 minutes').waitFor();
  await page.getByRole('link', { name: 'Zoom to it' }).click();
  await page.getByRole('heading', { name: 'In steps of 10m' }).waitFor();
});

test('latency is drawn against the objective of its time', async () => {
  const page = await openPast(`objective?${between(NIGHT.fromMs, NIGHT.fromMs + 10 * MINUTE_MS)}`);
  await chart(page, /^Latency over time: p50 \d+, p95 \d+, p99 \d+, Objective 400/).waitFor();
  await page.mouse.move(...(await pointAt(page, NIGHT.fromMs + 2 * MINUTE_MS)));
  await chart(page, /^Latency over time: .*Objective 500/).waitFor();
});

test('it says when the list of changes is cut, and when the history left some out', async () => {
  const flapping = new MemoryPages();
  await playHistory(flapping, web, {
    sinceMs: NIGHT.fromMs,
    untilMs: NIGHT.fromMs + 15 * MINUTE_MS,
    at: (timeMs) => ({ concurrency: 5, replicas: 2 + ((timeMs / 1000) % 2), policy: { target: 10, mode: 'shadow' } }),
  });
  // Reaching the cap takes hours of this, so the open page is thinned as it would be then.
  const thinned = (page) => withDecisions(withRows(emptySection(), openRows(page)), thin(openDecisions(page), 0.75));
  for (const page of flapping.pages.values()) page.data = encodePage([await thinned(decodePage(page.data))]);
  const { gateway, webUrl } = await startWithHistory(flapping);
  const page = await open(`${webUrl}?${between(NIGHT.fromMs, NIGHT.fromMs + 20 * MINUTE_MS)}`);
  const changes = card(page, 'Changes');

  await changes.getByText(/too many changes to list\. Before .* only those of policy/).waitFor();
  expect(await changes.getByRole('listitem').count()).toBe(10);
  await screenshot(page, 'cut');
  await changes.getByRole('link', { name: 'See the earlier part' }).click();
  await changes.getByText(/The history left out \d+ smaller changes/).waitFor();

  const { changes: kept } = await gateway.client.getHistory(web, parametersOf(page.url()));
  await page.goto(`${page.url()}&at=${kept.find(({ omittedAfter }) => omittedAfter > 0).time}`);
  await card(page, 'Chosen moment').getByText('so another may have been in force').waitFor();
});
