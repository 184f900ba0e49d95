// The lines and axes of a chart, on a canvas. All that can be pointed at lies over it, in the page.
import { figure, MINUTE_MS } from '@tidegate/base';
import { formatClock } from '@tidegate/client/wording';
import uPlot from 'uplot';
import { formatDate, formatMinute } from '../time/format.ts';
import type { Period } from '../time/range.ts';
import type { ChartContent, Line, Reading } from './reading.ts';

/** charts.css has the same, to lay the surface over the lines. */
const AXIS_PX = { left: 44, bottom: 22, top: 6 };
const FONT = '11px Inter, system-ui, sans-serif';
const WHOLE_STEPS = [1, 10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]);
/** A stretch of line that is narrower than this gets a dot. */
const NARROWEST_LINE_PX = 4;
/** A label that is nearer than this to the right edge would be cut. */
const HALF_LABEL_PX = 26;
const FILL_SHARES = { filled: '14%', band: '22%' };
/** Strong enough that a burst of one step stands out. */
const BAND_EDGE_SHARE = '60%';

/** Two points for each reading, so that a line spans all of a step and none of a gap. */
function valuesOf(readings: Reading[], { field, isStepped }: Line): (number | null)[] {
  return readings.flatMap(({ values, isSample }, index) => {
    const value = values[field];
    if (value === undefined) return [null, null];
    return [value, (isSample && !isStepped ? readings[index + 1]?.values[field] : undefined) ?? value];
  });
}

/** The points that begin a stretch too narrow to be seen as a line. */
function lonePoints(plot: uPlot, series: number): number[] {
  const [times, values = []] = [plot.data[0], plot.data[series]];
  const xOf = (index: number) => plot.valToPos(times[index] ?? 0, 'x');
  const lone: number[] = [];
  let start: number | undefined;
  for (let index = 0; index <= times.length; index++) {
    if (typeof values[index] === 'number') start ??= index;
    else if (start !== undefined) {
      if (xOf(index - 1) - xOf(start) < NARROWEST_LINE_PX) lone.push(start);
      start = undefined;
    }
  }
  return lone;
}

/** The first tick has its date, and so has the first of each further day. */
function timeLabels(plot: uPlot, ticks: number[], stepMs: number): string[] {
  return ticks.map((timeMs, index) => {
    if (AXIS_PX.left + plot.valToPos(timeMs, 'x') + HALF_LABEL_PX > plot.width) return '';
    const [date, time] = [formatDate(timeMs), stepMs < MINUTE_MS ? formatClock(timeMs) : formatMinute(timeMs)];
    if (time === '00:00') return date;
    return index > 0 && formatDate(ticks[index - 1] ?? 0) === date ? time : `${date} ${time}`;
  });
}

/** Draws on a canvas that follows its container's size and the page's theme. */
export function createPlot(container: HTMLElement, { lines, hasWholeNumbers }: ChartContent) {
  let period: Period = { fromMs: 0, toMs: 1 };
  // A canvas cannot read a variable or light-dark(), so the container resolves each colour for it.
  const resolved = (colour: string) => () => {
    container.style.color = colour;
    return getComputedStyle(container).color;
  };
  const axis = { stroke: resolved('var(--muted)'), font: FONT, ticks: { show: false } };
  const size = () => ({ width: container.clientWidth, height: container.clientHeight });

  function seriesOf({ colour, look = 'line' }: Line): uPlot.Series {
    const solid = resolved(`var(--${colour})`);
    const share = look === 'filled' || look === 'band' ? FILL_SHARES[look] : undefined;
    const paled = (share: string) => resolved(`color-mix(in srgb, var(--${colour}) ${share}, transparent)`);
    const stroke = look === 'band' ? paled(BAND_EDGE_SHARE) : solid;
    return {
      stroke,
      width: look === 'band' ? 1 : 1.5,
      points: { show: false, filter: lonePoints, size: 5, width: 0, stroke, fill: stroke },
      ...(share && { fill: paled(share) }),
      ...(look === 'dashed' && { dash: [4 * devicePixelRatio, 3 * devicePixelRatio] }),
    };
  }

  const plot = new uPlot(
    {
      ...size(),
      ms: 1,
      padding: [AXIS_PX.top, 0, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { range: () => [period.fromMs, period.toMs] },
        y: { range: (_plot, _least, most) => [0, (most || 1) * 1.1] },
      },
      axes: [
        {
          ...axis,
          size: AXIS_PX.bottom,
          space: 76,
          grid: { show: false },
          values: (plot, ticks, _axis, _space, stepMs) => timeLabels(plot, ticks, stepMs),
        },
        {
          ...axis,
          size: AXIS_PX.left,
          space: 24,
          grid: { stroke: resolved('var(--grid)'), width: 1 },
          values: (_plot, ticks) => ticks.map((tick) => (tick >= 10_000 ? `${figure(tick / 1000)}k` : figure(tick))),
          ...(hasWholeNumbers && { incrs: WHOLE_STEPS }),
        },
      ],
      series: [{}, ...lines.map(seriesOf)],
    },
    [[], ...lines.map(() => [])],
    container,
  );

  const redraw = () => plot.setSize(size());
  const [resizing, theming] = [new ResizeObserver(redraw), new MutationObserver(redraw)];
  const systemTheme = matchMedia('(prefers-color-scheme: dark)');
  resizing.observe(container);
  theming.observe(document.documentElement, { attributeFilter: ['style'] });
  systemTheme.addEventListener('change', redraw);

  return {
    draw(readings: Reading[], shown: Period): void {
      period = shown;
      const times = readings.flatMap(({ fromMs, toMs }) => [
        Math.max(fromMs, shown.fromMs),
        Math.min(toMs, shown.toMs),
      ]);
      plot.setData([times, ...lines.map((line) => valuesOf(readings, line))]);
    },
    destroy(): void {
      resizing.disconnect();
      theming.disconnect();
      systemTheme.removeEventListener('change', redraw);
      plot.destroy();
    },
  };
}
