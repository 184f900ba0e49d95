import { count } from '@tidegate/base';
import { formatClock, roughly } from '@tidegate/client/wording';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { periodsOf } from '../timeline.ts';
import { Card } from './basics.tsx';
import { createPlot, type Frame, type Line } from './plot.ts';

interface ChartProps {
  title: string;
  unit: string;
  /** A constant: the plot is made again if it changes. */
  lines: Line[];
  frame: Frame;
  wholeNumbers?: boolean;
}

export function Chart({ title, unit, lines, frame, wholeNumbers = false }: ChartProps) {
  const container = useRef<HTMLDivElement>(null);
  const plot = useRef<ReturnType<typeof createPlot>>();
  const [pointed, setPointed] = useState<number>();

  useLayoutEffect(() => {
    if (container.current) plot.current = createPlot(container.current, { lines, wholeNumbers, onPoint: setPointed });
    return () => plot.current?.destroy();
  }, [lines, wholeNumbers]);
  useLayoutEffect(() => plot.current?.draw(frame), [frame]);

  const sample = frame.samples.at(pointed ?? -1);
  const textOf = ({ field }: Line) => {
    const value = sample?.[field] ?? null;
    return value === null ? 'unknown' : roughly(value);
  };
  const marks = (['panic', 'held'] as const)
    .map((mark) => ({ mark, periods: periodsOf(frame.samples, mark).length }))
    .filter(({ periods }) => periods > 0);
  const summary = [
    ...lines.map((line) => `${line.label} ${textOf(line)}`),
    ...marks.map(({ mark, periods }) => count(periods, `${mark} period`)),
  ];

  return (
    <Card
      title={title}
      aside={<span class="aside">{pointed !== undefined && sample ? formatClock(sample.timeMs) : unit}</span>}
    >
      <ul class="legend">
        {lines.map((line) => (
          <li key={line.field}>
            <i class={line.dashed ? 'dashed' : 'line'} style={{ color: `var(--${line.colour})` }} />
            {line.label} <b>{textOf(line)}</b>
          </li>
        ))}
        {marks.map(({ mark }) => (
          <li key={mark}>
            <i class={`band ${mark}`} style={{ color: `var(--${mark})` }} />
            {mark === 'panic' ? 'Panic' : 'Held'}
          </li>
        ))}
      </ul>
      <div ref={container} class="plot" role="img" aria-label={`${title} over time: ${summary.join(', ')}`} />
    </Card>
  );
}
