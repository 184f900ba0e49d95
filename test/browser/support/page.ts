// Finds and works the parts of the page as a person would.
import { eventually } from '@tidegate/testing';

export const card = (page, name: string) => page.getByRole('region', { name, exact: true });
export const button = (page, name: string) => page.getByRole('button', { name, exact: true });
/** By its title and the figures of its legend: `Pods over time: Ready 2, Desired 5`. */
export const chart = (page, name: RegExp) => page.getByRole('img', { name }).first();
export const surface = (page, title: string) => page.getByRole('slider', { name: `Moment in ${title}` });
export const lane = (page, name: string) =>
  page.getByRole('list', { name: 'Marks' }).getByRole('listitem', { name, exact: true });

export const untilStatus = (page, text: string) => page.getByRole('status').getByText(text).waitFor();
export const untilDrawn = (page) => card(page, 'Over time').and(page.locator('[aria-busy=false]')).waitFor();

export async function press(page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

export const iso = (timeMs: number) => new Date(timeMs).toISOString().replace('.000Z', 'Z');
export const between = (fromMs: number, toMs: number) => `since=${iso(fromMs)}&until=${iso(toMs)}`;
export const parametersOf = (url: string) => Object.fromEntries(new URLSearchParams(url.split('?')[1]));

/** The period that the charts show. */
export async function shownPeriod(page) {
  const edge = async (name: string) => Number(await surface(page, 'Load').getAttribute(`aria-value${name}`));
  return { fromMs: await edge('min'), toMs: await edge('max') };
}

export async function untilShown(page, fromMs: number, toMs: number): Promise<void> {
  await eventually(`the charts show ${iso(fromMs)} to ${iso(toMs)}`, async () => {
    const shown = await shownPeriod(page);
    return shown.fromMs === fromMs && shown.toMs === toMs;
  });
  await untilDrawn(page);
}

/** Where on the screen a time is, in the chart of load. */
export async function pointAt(page, timeMs: number): Promise<[number, number]> {
  await surface(page, 'Load').scrollIntoViewIfNeeded();
  const [{ x, y, width, height }, { fromMs, toMs }] = [
    await surface(page, 'Load').boundingBox(),
    await shownPeriod(page),
  ];
  return [x + (width * (timeMs - fromMs)) / (toMs - fromMs), y + height / 2];
}

/** How many pixels of a chart have one of the theme's colours, over all of it or between two times. */
export const pixelsOf = (page, title: string, colour: string, during = undefined): Promise<number> =>
  card(page, title).evaluate(
    (section, { colour, during }) => {
      const [canvas, over] = [section.querySelector('canvas'), section.querySelector('[role=slider]')];
      over.style.color = `var(--${colour})`;
      const wanted = getComputedStyle(over).color.match(/\d+/g).map(Number);
      const [fromMs, toMs] = [Number(over.ariaValueMin), Number(over.ariaValueMax)];
      const xOf = (timeMs) => Math.round(over.offsetLeft + (over.offsetWidth * (timeMs - fromMs)) / (toMs - fromMs));
      const [left, right] = [xOf(during?.fromMs ?? fromMs), xOf(during?.toMs ?? toMs)];
      const { data } = canvas.getContext('2d').getImageData(left, 0, right - left, canvas.height);
      let found = 0;
      for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] > 150 && wanted.every((value, channel) => Math.abs(data[at + channel] - value) < 8)) found++;
      }
      return found;
    },
    { colour, during },
  );

/** Whether all of it can be seen without scrolling sideways, and none of its text is cut off. */
export const isWhollyVisible = (locator): Promise<boolean> =>
  locator.evaluate((element) => {
    const { left, right, width } = element.getBoundingClientRect();
    return width > 0 && left >= 0 && right <= innerWidth && element.scrollWidth <= Math.ceil(width);
  });

export async function copiedLink(page): Promise<string> {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button(page, 'Copy link').click();
  await button(page, 'Copied').waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}
