import { SECOND_MS } from '@tidegate/base';
import { POLICY_PREFIX } from '@tidegate/core/policy';
import { eachSecond } from '../model/arrivals.ts';
import type { App, Scenario } from '../model/scenario.ts';

export const DEFAULT_APP: App = { startupMs: 10_000, cpuMs: 5, waitMs: 95, cores: 1, sizeDeviation: 0.4 };

interface Sketch extends Pick<Scenario, 'name' | 'description' | 'replicas' | 'lateAfterMs'> {
  policy: Record<string, number>;
  app: Partial<App>;
  seconds: number;
  rpsAt(second: number): number;
}

function scenario({ policy, app, seconds, rpsAt, ...rest }: Sketch): Scenario {
  const annotations = Object.fromEntries(
    Object.entries(policy).map(([key, value]) => [POLICY_PREFIX + key, `${value}`]),
  );
  const arrivals = eachSecond(seconds, rpsAt);
  return { ...rest, annotations, app: { ...DEFAULT_APP, ...app }, arrivals, durationMs: seconds * SECOND_MS };
}

const sketches: Sketch[] = [
  {
    name: 'soak',
    description:
      'A steady 6,000 requests a second of trivial work. CPU runs out long before concurrency nears its target.',
    policy: { 'max-scale': 100 },
    app: { cpuMs: 0.5, waitMs: 1.5, startupMs: 5000 },
    replicas: 6,
    seconds: 1800,
    lateAfterMs: 100,
    rpsAt: () => 6000,
  },
  {
    name: 'steps',
    description: 'Load jumps to a new level every four minutes.',
    policy: { target: 15, 'max-scale': 60 },
    app: { cpuMs: 7, waitMs: 120, startupMs: 8000 },
    replicas: 3,
    seconds: 1440,
    lateAfterMs: 250,
    rpsAt: (second) => [150, 500, 1100, 400, 900, 200][Math.floor(second / 240)] ?? 0,
  },
  {
    name: 'wave',
    description: 'Load rises and falls every eight minutes, and pods take half a minute to start.',
    policy: { 'concurrency-limit': 12, 'max-scale': 80 },
    app: { cpuMs: 0, waitMs: 400, startupMs: 30_000 },
    replicas: 5,
    seconds: 1920,
    lateAfterMs: 400,
    rpsAt: (second) => 350 - 270 * Math.cos((2 * Math.PI * second) / 480),
  },
  {
    name: 'bursts',
    description: 'A job multiplies the load by eight for 15 seconds, every two and a half minutes.',
    policy: { 'concurrency-limit': 8, 'max-scale': 40 },
    app: { cpuMs: 0, waitMs: 250 },
    replicas: 2,
    seconds: 1800,
    lateAfterMs: 300,
    rpsAt: (second) => (second % 150 >= 135 ? 320 : 40),
  },
  {
    name: 'rare-bursts',
    description: 'A minute of traffic now and then, with long idleness between.',
    policy: { 'concurrency-limit': 5, 'max-scale': 40 },
    app: { cpuMs: 0, waitMs: 300, startupMs: 4000 },
    replicas: 0,
    seconds: 3600,
    lateAfterMs: 1000,
    rpsAt: (second) => ([200, 1150, 1800, 3100].some((start) => second >= start && second < start + 60) ? 60 : 0),
  },
  {
    name: 'cold-start',
    description: 'Five requests a second of 100 ms wait out a 20-second start. One pod can serve them.',
    policy: { 'concurrency-limit': 1, 'max-scale': 200 },
    app: { cpuMs: 0, waitMs: 100, startupMs: 20_000 },
    replicas: 0,
    seconds: 300,
    lateAfterMs: 1000,
    rpsAt: () => 5,
  },
  {
    name: 'full-cluster',
    description: 'Load that needs 29 pods at 70%, in a cluster with room for 10 until new nodes arrive.',
    policy: { 'concurrency-limit': 8, 'max-scale': 400 },
    app: { cpuMs: 0, waitMs: 400, startupMs: 6000, roomAt: (second) => (second < 240 ? 10 : 400) },
    replicas: 7,
    seconds: 600,
    lateAfterMs: 500,
    rpsAt: (second) => (second < 120 ? 90 : 400),
  },
  {
    name: 'mixed-sizes',
    description: 'Steady traffic on four-core pods, with a few requests many times larger than the rest.',
    policy: { target: 20, 'max-scale': 60 },
    app: { cpuMs: 40, waitMs: 160, cores: 4, sizeDeviation: 2.5 },
    replicas: 6,
    seconds: 1200,
    lateAfterMs: 500,
    rpsAt: () => 300,
  },
  {
    name: 'slow-dependency',
    description: 'A database becomes four times slower for three minutes, and recovers.',
    policy: { 'concurrency-limit': 20, 'max-scale': 60 },
    app: { cpuMs: 2, waitMs: 150, slowdownAt: (second) => (second >= 300 && second < 480 ? 4 : 1) },
    replicas: 5,
    seconds: 900,
    lateAfterMs: 300,
    rpsAt: () => 400,
  },
];

export const scenarios: readonly Scenario[] = sketches.map(scenario);
