import { figure, formatDuration, SECOND_MS } from '@tidegate/base';

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [960, 150, 56, 20, 10, 24];
const MOST_POINTS = 600;
const TIME_STEPS_SECONDS = [1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600, 86_400, 432_000];

export interface Series {
  /** One for each second. */
  values: number[];
  className: string;
  /** Fills the space below it, instead of drawing a line. */
  filled?: boolean;
}

/** 1, 2 or 5 times a power of ten. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** Keeps the peak of each stretch, so that a short spike stays visible. */
function thin(values: number[]): { second: number; value: number }[] {
  const stretch = Math.ceil(values.length / MOST_POINTS);
  return Array.from({ length: Math.ceil(values.length / stretch) }, (_, index) => ({
    second: index * stretch,
    value: Math.max(...values.slice(index * stretch, (index + 1) * stretch)),
  }));
}

const ticks = (step: number, most: number) => Array.from({ length: Math.floor(most / step) + 1 }, (_, at) => at * step);

/**
 * Step lines over time, as SVG. `label` is already escaped.
 * @param reaching The scale goes at least this high, so that several charts can share one.
 */
export function chart(label: string, series: Series[], reaching = 1): string {
  const seconds = Math.max(1, ...series.map(({ values }) => values.length));
  const lines = series.map(({ values, ...look }) => ({ points: thin(values), ...look }));
  const highest = Math.max(1, reaching, ...lines.flatMap(({ points }) => points.map(({ value }) => value)));
  const valueStep = Math.max(1, roundStep(highest / 4));
  const top = Math.ceil(highest / valueStep) * valueStep;
  const x = (second: number) => (LEFT + (second / seconds) * (WIDTH - LEFT - RIGHT)).toFixed(1);
  const y = (value: number) => (HEIGHT - BOTTOM - (value / top) * (HEIGHT - BOTTOM - TOP)).toFixed(1);

  const grid = ticks(valueStep, top).map(
    (value) =>
      `<path class="grid" d="M${LEFT} ${y(value)}H${x(seconds)}"/>` +
      `<text x="${LEFT - 8}" y="${y(value)}" dy="4" text-anchor="end">${figure(value)}</text>`,
  );
  const times = ticks(TIME_STEPS_SECONDS.find((step) => seconds / step <= 10) ?? seconds, seconds).map(
    (second) =>
      `<text x="${x(second)}" y="${HEIGHT - 6}" text-anchor="middle">${formatDuration(second * SECOND_MS)}</text>`,
  );
  const paths = lines.map(({ points, className, filled }) => {
    const steps = points.map(({ second, value }) => `H${x(second)}V${y(value)}`).join('');
    if (filled) return `<path class="area ${className}" d="M${LEFT} ${y(0)}${steps}H${x(seconds)}V${y(0)}Z"/>`;
    return `<path class="line ${className}" d="M${LEFT} ${y(points[0]?.value ?? 0)}${steps}H${x(seconds)}"/>`;
  });
  return `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${label}">${[...grid, ...times, ...paths].join('')}</svg>`;
}
