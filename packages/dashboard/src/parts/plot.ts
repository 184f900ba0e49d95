import { figure, MINUTE_MS } from '@tidegate/base';
import { formatClock } from '@tidegate/client/wording';
import uPlot from 'uplot';
import { periodsOf, type Sample } from '../timeline.ts';

const HEIGHT = 210;
const FONT = '11px Inter, system-ui, sans-serif';
const WHOLE_STEPS = [1, 10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]);

export interface Line {
  label: string;
  field: 'current' | 'average' | 'capacity' | 'latencyMs' | 'objectiveMs' | 'desired' | 'ready';
  /** The name of a colour in theme.css. */
  colour: string;
  stepped?: boolean;
  filled?: boolean;
  dashed?: boolean;
}

export interface Frame {
  samples: Sample[];
  fromMs: number;
  toMs: number;
}

export interface PlotOptions {
  lines: Line[];
  wholeNumbers: boolean;
  /** Gives the index of the sample under the pointer. */
  onPoint(index: number | undefined): void;
}

/** Draws frames on a canvas that follows its container's width and the page's theme. */
export function createPlot(container: HTMLElement, { lines, wholeNumbers, onPoint }: PlotOptions) {
  let frame: Frame = { samples: [], fromMs: 0, toMs: 1 };
  const colour = (name: string) => () => getComputedStyle(container).getPropertyValue(`--${name}`);
  const axis = { stroke: colour('muted'), font: FONT, ticks: { show: false } };

  function shadePeriods(plot: uPlot): void {
    const { ctx, bbox } = plot;
    const xOf = (timeMs: number) => plot.valToPos(Math.max(timeMs, frame.fromMs), 'x', true);
    ctx.save();
    for (const mark of ['held', 'panic'] as const) {
      ctx.fillStyle = colour(mark)();
      for (const { fromMs, toMs } of periodsOf(frame.samples, mark).filter((each) => each.toMs >= frame.fromMs)) {
        const width = Math.max(2, xOf(toMs) - xOf(fromMs));
        ctx.globalAlpha = 0.09;
        ctx.fillRect(xOf(fromMs), bbox.top, width, bbox.height);
        // A solid strip, above for one and below for the other, tells them apart without colour.
        ctx.globalAlpha = 1;
        const stripHeight = 3 * devicePixelRatio;
        ctx.fillRect(xOf(fromMs), bbox.top + (mark === 'panic' ? -stripHeight : bbox.height), width, stripHeight);
      }
    }
    ctx.restore();
  }

  const plot = new uPlot(
    {
      width: container.clientWidth,
      height: HEIGHT,
      ms: 1,
      padding: [10, 26, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { size: 7 }, sync: { key: 'revision', scales: ['x', null] } },
      scales: {
        x: { range: () => [frame.fromMs, frame.toMs] },
        y: { range: (_plot, _least, most) => [0, Math.max(1, most ?? 0) * 1.12] },
      },
      axes: [
        {
          ...axis,
          size: 26,
          space: 90,
          grid: { show: false },
          values: (_plot, ticks, _axis, _space, stepMs) =>
            ticks.map((timeMs) => formatClock(timeMs).slice(0, stepMs < MINUTE_MS ? 8 : 5)),
        },
        {
          ...axis,
          size: 46,
          grid: { stroke: colour('grid'), width: 1 },
          values: (_plot, ticks) => ticks.map((tick) => (tick >= 10_000 ? `${figure(tick / 1000)}k` : figure(tick))),
          ...(wholeNumbers && { incrs: WHOLE_STEPS }),
        },
      ],
      series: [
        {},
        ...lines.map((line) => ({
          stroke: colour(line.colour),
          width: line.filled ? 1.5 : 2,
          points: { show: false },
          ...(line.filled && { fill: colour(`${line.colour}-fill`) }),
          ...(line.dashed && { dash: [5 * devicePixelRatio, 4 * devicePixelRatio] }),
          ...(line.stepped && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
        })),
      ],
      hooks: { drawAxes: [shadePeriods], setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
    },
    [[], ...lines.map(() => [])],
    container,
  );

  const resizing = new ResizeObserver(() => plot.setSize({ width: container.clientWidth, height: HEIGHT }));
  resizing.observe(container);

  return {
    draw(next: Frame): void {
      frame = next;
      const { samples } = frame;
      plot.setData([
        samples.map(({ timeMs }) => timeMs),
        ...lines.map(({ field }) => samples.map((each) => each[field])),
      ]);
    },
    destroy(): void {
      resizing.disconnect();
      plot.destroy();
    },
  };
}
