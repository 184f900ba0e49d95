// Made-up workloads, as fluids. Each gives a second's reports for the pods that are ready in it.
import { podNames, type Second } from '../support/continuation.ts';

export type Workload = (second: number, readyPods: number) => Second['reports'];

export interface App {
  serviceSeconds: number;
  capacityRps?: number;
  concurrencyLimit?: number;
  /** How much latency rises as a pod nears its capacity. */
  contendedShare?: number;
}

export interface Load {
  /** Arrivals that come whatever happens. */
  rps?: number;
  /** Each waits for its reply before it sends again. */
  clients?: number;
  silentPods?: number;
  /** In place of the app's own. */
  serviceSeconds?: number;
}

const rounded = (figures: Record<string, number>) =>
  Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toPrecision(3))]));

/** Up to a standard deviation of a Poisson count either way, and the same at every run. */
const withNoise = (mean: number, second: number) => Math.max(0, mean + Math.sqrt(mean) * Math.sin(second * second));

export function requests(app: App, loadAt: (second: number) => Load): Workload {
  const { capacityRps = Infinity, concurrencyLimit = Infinity, contendedShare = 0 } = app;
  let [backlog, podsBefore, heldBefore] = [0, 0, 0];
  return (second, pods) => {
    const { rps: meanRps = 0, clients = 0, silentPods = 0, serviceSeconds = app.serviceSeconds } = loadAt(second);
    const rps = withNoise(meanRps, second);
    const mostRps = pods && pods * Math.min(capacityRps, concurrencyLimit / serviceSeconds);
    const served = Math.min(backlog + rps, mostRps);
    backlog += rps - served;
    const reports: Second['reports'] = [];
    const sequence = second + 1;

    const held = pods === 0 ? backlog + clients : 0;
    if (held > 0 || heldBefore > 0) {
      const each = {
        averageConcurrentRequests: held / 2,
        averageQueuedRequests: held / 2,
        requestCount: held && rps / 2,
      };
      const stat = { sequence, ...rounded(each), queuedRequests: Math.ceil(held / 2), source: 'ACTIVATOR' as const };
      reports.push({ senders: ['a0', 'a1'], stat });
    }
    if (pods > 0) {
      const utilization = Math.min(served / (pods * capacityRps), 0.98);
      const runningClients = Math.min(clients, pods * concurrencyLimit);
      const inApp = concurrencyLimit === Infinity ? backlog : 0;
      const slowdown = 1 + (contendedShare * utilization) / (1 - utilization);
      const running = served * serviceSeconds * slowdown + runningClients + inApp;
      const queued = clients - runningClients + backlog - inApp;
      const completed = served + runningClients / serviceSeconds;
      const figures = rounded({
        averageConcurrentRequests: (running + queued) / pods,
        requestCount: (rps + runningClients / serviceSeconds) / pods,
        completedCount: completed / pods,
        meanServiceSeconds: completed && running / completed,
        runningRequests: Math.round(running / pods),
        averageQueuedRequests: queued / pods,
        queuedRequests: Math.round(queued / pods),
      });
      reports.push({ senders: podNames(pods).slice(silentPods), stat: { sequence, ...figures } });
    }
    if (podsBefore > pods)
      reports.push({ senders: podNames(podsBefore).slice(pods), stat: { sequence, draining: true } });
    [podsBefore, heldBefore] = [pods, held];
    return reports;
  };
}

export function jobs(jobSeconds: number, arrivalsAt: (second: number) => number): Workload {
  let ready = 0;
  return (second, workers) => {
    const requestCount = withNoise(arrivalsAt(second), second);
    const completedCount = Math.min(ready + requestCount, workers / jobSeconds);
    ready += requestCount - completedCount;
    const stat = {
      source: 'QUEUE' as const,
      sequence: second + 1,
      ...rounded({ requestCount, completedCount }),
      queuedRequests: Math.round(ready),
      runningRequests: Math.round(completedCount * jobSeconds),
      queueArrivalsKnown: true,
      queueCompletionsKnown: true,
    };
    return [{ senders: [`w${second % 2}`], stat }];
  };
}
