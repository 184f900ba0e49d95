import type { Decision } from '@tidegate/client';
import { describeObjective, objectiveFigures } from '@tidegate/client/objective';
import { Figures } from './basics.tsx';
import { Chart } from './chart.tsx';
import type { Frame, Line } from './plot.ts';

const LATENCY_LINES: Line[] = [
  { label: 'Percentile', field: 'latencyMs', colour: 'load', filled: true },
  { label: 'Objective', field: 'objectiveMs', colour: 'average', stepped: true, dashed: true },
];

export function Objective({ decision, frame }: { decision: Decision; frame: Frame }) {
  const { objective } = decision;
  if (!objective) return null;
  return (
    <div class="pair">
      <section class="verdict objective" aria-label="Latency objective">
        <p>{describeObjective(objective)}</p>
        <Figures figures={objectiveFigures(decision)} />
      </section>
      <Chart title="Latency and objective" unit={`p${objective.percentile}, ms`} lines={LATENCY_LINES} frame={frame} />
    </div>
  );
}
