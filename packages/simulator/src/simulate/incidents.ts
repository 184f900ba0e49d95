// Load that looks like demand and is not, or the reverse. Where there is an incident, it lasts from 2 minutes to 6.
import type { Sketch } from './sketch.ts';

const inIncident = (second: number) => second >= 120 && second < 360;
const common = { seconds: 600, lateAfterMs: 400 };

export const incidents: Sketch[] = [
  {
    ...common,
    name: 'shared-database',
    description: 'A database that all pods share becomes five times slower, and can then serve under half of the load.',
    policy: { 'concurrency-limit': 12, 'max-scale': 150 },
    app: { cpuMs: 2, waitMs: 140, sharedSlots: 90, slowdownAt: (second) => (inIncident(second) ? 5 : 1) },
    clients: { timeoutMs: 8000 },
    replicas: 5,
    rpsAt: () => 300,
  },
  {
    ...common,
    name: 'database-ceiling',
    description: 'Load climbs slowly past what a shared database can serve, and falls again.',
    policy: { target: 8, 'max-scale': 150 },
    app: { cpuMs: 1, waitMs: 80, sharedSlots: 40 },
    clients: { timeoutMs: 5000 },
    replicas: 4,
    rpsAt: (second) => (inIncident(second) ? 280 + 1.5 * (second - 120) : 280),
  },
  {
    ...common,
    name: 'failing-app',
    description: 'Every request gets an error at once, and clients ask twice more. Then the app recovers.',
    policy: { 'concurrency-limit': 6, 'max-scale': 150 },
    app: { cpuMs: 0, waitMs: 400, startupMs: 25_000, failsAt: inIncident },
    clients: { retries: 2 },
    replicas: 12,
    rpsAt: () => 150,
  },
  {
    ...common,
    name: 'retries',
    description: 'Load triples. While the pods are overrun, clients give up after 3 seconds and ask again, four times.',
    policy: { target: 5, 'max-scale': 150 },
    app: { cpuMs: 15, waitMs: 70, startupMs: 20_000 },
    clients: { timeoutMs: 3000, retries: 4 },
    replicas: 4,
    rpsAt: (second) => (second < 120 ? 160 : 480),
  },
  {
    ...common,
    name: 'warm-up',
    description: 'Load triples over two minutes, and a new pod takes three times the CPU for its first minute.',
    policy: { target: 4, 'max-scale': 150 },
    app: { cpuMs: 15, waitMs: 50, warmUp: { durationMs: 60_000, slowdown: 3 } },
    replicas: 4,
    rpsAt: (second) => 180 + 3 * Math.min(120, Math.max(0, second - 120)),
  },
  {
    name: 'long-streams',
    description: 'Streams of a minute and a half begin to arrive six times as often.',
    policy: { target: 40, 'max-scale': 150 },
    app: { cpuMs: 0, waitMs: 90_000 },
    replicas: 4,
    seconds: 900,
    lateAfterMs: 400,
    rpsAt: (second) => (second < 300 ? 1.5 : 9),
  },
  {
    name: 'slow-model',
    description: 'Requests that need five pods arrive at none, and a pod takes a minute to start.',
    policy: { 'concurrency-limit': 4, 'max-scale': 150 },
    app: { cpuMs: 0, waitMs: 2000, startupMs: 60_000 },
    replicas: 0,
    seconds: 900,
    lateAfterMs: 2000,
    rpsAt: () => 8,
  },
];
