import { jobs, requests, type Workload } from './workloads.ts';

export interface History {
  policy: Record<string, string>;
  startupSeconds: number;
  workload(): Workload;
  /** Each snapshot's name, and the second after which it is taken. */
  snapshots: Record<string, number>;
}

/** The value of the last step that has begun. */
const steps = (valueFrom: Record<number, number>, second: number): number =>
  Object.entries(valueFrom).findLast(([from]) => second >= Number(from))?.[1] ?? 0;

const isWithin = (second: number, from: number, seconds: number) => second >= from && second < from + seconds;

/**
 * No one moment shows all that `adaptive` keeps, since much of it is cleared when a burst or a queue ends.
 * Between them, these snapshots have every saved field away from its initial value.
 */
export const histories: History[] = [
  {
    policy: { target: '10', window: '30s', 'max-scale': '12' },
    startupSeconds: 7,
    workload: () =>
      requests({ serviceSeconds: 0.12, capacityRps: 40 }, (second) => ({
        rps: steps({ 0: 30, 60: 110, 140: 50, 200: 190, 250: 60 }, second),
      })),
    snapshots: { 'adaptive-overrun': 206 },
  },
  {
    policy: { target: '20', window: '30s' },
    startupSeconds: 12,
    workload: () =>
      requests({ serviceSeconds: 0.08, capacityRps: 100, contendedShare: 0.15 }, (second) => ({
        rps: 60 + 0.2 * Math.min(second, 150) + 4 * Math.max(0, second - 150),
      })),
    snapshots: { 'adaptive-knee': 154, 'adaptive-trend': 190 },
  },
  {
    policy: { target: '5', window: '30s' },
    startupSeconds: 6,
    workload: () => requests({ serviceSeconds: 0.25 }, (second) => ({ rps: second % 70 >= 55 ? 90 : 8 })),
    snapshots: { 'adaptive-rhythm': 411 },
  },
  {
    policy: { 'concurrency-limit': '4', window: '30s', 'max-scale': '3' },
    startupSeconds: 2,
    workload: () =>
      requests({ serviceSeconds: 0.1, concurrencyLimit: 4 }, (second) => ({
        clients: steps({ 0: 6, 60: 40, 90: 8 }, second),
      })),
    snapshots: { 'adaptive-standing-queue': 66 },
  },
  {
    policy: { target: '5', window: '20s', 'scale-to-zero-grace-period': '5s' },
    startupSeconds: 9,
    workload: () =>
      requests({ serviceSeconds: 0.2 }, (second) => {
        const isBurst = [30, 75, 160, 215, 700, 745, 830, 885].some((from) => isWithin(second, from, 8));
        return { rps: isWithin(second, 240, 420) ? 0 : isBurst ? 100 : 6 };
      }),
    snapshots: { 'adaptive-asleep': 650, 'adaptive-reserve': 870 },
  },
  {
    policy: {
      metric: 'rps',
      target: '20',
      window: '20s',
      'scale-down-delay': '8s',
      'scale-down-delay-after-last-scale-activity': '6s',
      'max-disruption': '2',
      'disruption-period': '25s',
      'target-burst-capacity': '40',
    },
    startupSeconds: 4,
    workload: () =>
      requests({ serviceSeconds: 0.05 }, (second) => ({
        rps: steps({ 0: 130, 80: 25 }, second),
        silentPods: Number(isWithin(second, 100, 8)),
      })),
    snapshots: { 'adaptive-disruption-budget': 104 },
  },
  {
    // So small a target asks for hundreds of pods, and that number shows errors that a few whole pods would round away.
    policy: { target: '0.05', window: '30s', 'max-scale': '3' },
    startupSeconds: 8,
    workload: () =>
      requests({ serviceSeconds: 0.3 }, (second) => ({
        rps: 60 + 14 * Math.sin(second / 9),
        serviceSeconds: steps({ 0: 0.3, 119: 0.36, 140: 0.25 }, second),
      })),
    snapshots: { 'adaptive-fine-grained': 120 },
  },
  {
    policy: {
      algorithm: 'knative',
      target: '10',
      window: '30s',
      'scale-down-delay': '10s',
      'target-burst-capacity': '15',
    },
    startupSeconds: 5,
    workload: () => requests({ serviceSeconds: 0.5 }, (second) => ({ rps: steps({ 0: 20, 80: 110, 92: 16 }, second) })),
    snapshots: { 'knative-panic': 100, 'knative-delay': 118 },
  },
  {
    policy: {
      'queue-uri': 'beanstalk://queues.invalid:11300/mail',
      'target-messages-per-worker': '20',
      window: '20s',
      'scale-down-delay': '10s',
      'scale-down-delay-after-last-scale-activity': '5s',
      'max-disruption': '25%',
      'disruption-period': '20s',
    },
    startupSeconds: 4,
    workload: () => jobs(1.5, (second) => steps({ 0: 4, 40: 12, 90: 3 }, second)),
    snapshots: { queue: 108 },
  },
];
