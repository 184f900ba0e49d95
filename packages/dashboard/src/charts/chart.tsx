import { roughly } from '@tidegate/client/wording';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { contains, type Period } from '../time/range.ts';
import type { Cursor } from './cursor.ts';
import { placeAt, placeOver } from './placing.ts';
import { createPlot } from './plot.ts';
import { type ChartContent, type Line, periodsOf, type Reading, readingAt } from './reading.ts';

interface ChartProps {
  content: ChartContent;
  readings: Reading[];
  shown: Period;
  cursor: Cursor;
  chosenMs: number | undefined;
  /** Moments that get a line across the chart. */
  rulesMs: number[];
  /** The time whose figures the legend has, and that time in words. */
  legend: { timeMs: number; when: string };
}

function Canvas({
  content,
  readings,
  shown,
  label,
}: Pick<ChartProps, 'content' | 'readings' | 'shown'> & { label: string }) {
  const container = useRef<HTMLDivElement>(null);
  const plot = useRef<ReturnType<typeof createPlot>>();
  const linesKey = JSON.stringify(content.lines);
  useLayoutEffect(() => {
    if (container.current) plot.current = createPlot(container.current, content);
    return () => plot.current?.destroy();
  }, [linesKey]);
  useLayoutEffect(() => plot.current?.draw(readings, shown), [linesKey, readings, shown]);
  return <div ref={container} class="canvas" role="img" aria-label={label} />;
}

export function Chart({ content, readings, shown, cursor, chosenMs, rulesMs, legend }: ChartProps) {
  const { title, unit, lines, gaps, isTall, isNone } = content;
  const reading = readingAt(readings, legend.timeMs);
  const textOf = (line: Line) => {
    const value = reading?.values[line.field];
    if (value !== undefined) return roughly(value);
    return reading && isNone?.(reading, line) ? 'none' : 'unknown';
  };
  const summary = lines.map((line) => `${line.label} ${textOf(line)}`).join(', ');
  const hatching = useMemo(
    () =>
      gaps.flatMap((gap) =>
        periodsOf(readings, gap).map((period) => (
          <i key={`${gap} ${period.fromMs}`} class={`gap ${gap}`} style={placeOver(period, shown)} />
        )),
      ),
    [gaps, readings, shown],
  );

  return (
    <section class="chart" aria-label={title}>
      <header>
        <h3>
          {title} <span class="aside">{unit}</span>
        </h3>
        <ul class="legend">
          {lines.map((line) => (
            <li key={line.field}>
              <i class={line.look} style={{ color: `var(--${line.colour})` }} />
              {line.label} <b>{textOf(line)}</b>
            </li>
          ))}
        </ul>
      </header>
      <div class={isTall ? 'plot tall' : 'plot'}>
        <Canvas content={content} readings={readings} shown={shown} label={`${title} over time: ${summary}`} />
        <div
          class="surface"
          role="slider"
          tabIndex={0}
          aria-label={`Moment in ${title}`}
          aria-describedby="chart-keys"
          aria-valuemin={shown.fromMs}
          aria-valuemax={shown.toMs}
          aria-valuenow={legend.timeMs}
          aria-valuetext={`${legend.when}: ${summary}`}
          {...cursor.listeners}
        >
          {hatching}
          {rulesMs.map((timeMs) => (
            <i key={timeMs} class="rule" style={placeAt(timeMs, shown)} />
          ))}
          {chosenMs !== undefined && contains(shown, chosenMs) && <i class="chosen" style={placeAt(chosenMs, shown)} />}
          {cursor.pointedMs !== undefined && <i class="pointed" style={placeAt(cursor.pointedMs, shown)} />}
          {cursor.dragged && <i class="dragged" style={placeOver(cursor.dragged, shown)} />}
        </div>
      </div>
    </section>
  );
}
