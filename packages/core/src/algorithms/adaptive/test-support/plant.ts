import { createAdaptive } from '../index.ts';
import { policyOf, START_SECOND, secondOf } from './loads.ts';

/**
 * Closes the loop around the algorithm alone, with requests as a fluid. `load(second)` gives `rps` for
 * arrivals that come whatever happens, `clients` that each wait for their reply, and `sockets` that stay.
 * It may also give the `serviceSeconds` of that moment.
 */
export function runPlant({ settings = {}, app = {}, pods = 0, seconds, load }) {
  const { capacityRps = Infinity, startupSeconds = 5, room = Infinity, basic = false, kneeShare = 0 } = app;
  const policy = policyOf(settings);
  const limit = policy.concurrencyLimit || Infinity;
  const algorithm = createAdaptive(policy);
  const timeline = [];
  let readyAt = Array(pods).fill(0);
  let backlog = 0;
  let connected = 0;

  for (let second = 0; second < seconds; second++) {
    const { rps = 0, clients = 0, sockets = 0, serviceSeconds = app.serviceSeconds ?? 0.1 } = load(second);
    const ready = readyAt.slice(0, room).filter((at) => at <= second).length;
    const slots = ready && ready * limit;
    const mostRps = ready && Math.min(slots / serviceSeconds, ready * capacityRps);
    const joined = Math.max(0, clients + sockets - connected);
    connected = clients + sockets;

    const open = Math.min(backlog + rps, mostRps);
    backlog += rps - open;
    const utilization = ready && Math.min(open / (ready * capacityRps), 0.98);
    const queuesInApp = ready > 0 && limit === Infinity;
    const openRunning = open * serviceSeconds * (1 + (kneeShare * utilization) / (1 - utilization));
    const closedRunning = Math.min(clients, slots);
    const closed = Math.min(closedRunning / serviceSeconds, mostRps);
    const busy = openRunning + closedRunning + (queuesInApp ? backlog : 0);
    const running = busy + (ready ? sockets : 0);
    const queued = clients - closedRunning + (queuesInApp ? 0 : backlog) + (ready ? 0 : sockets);

    const totals = { concurrency: running + queued, rps: rps + closed + joined, queued, pods: ready };
    const completions = basic ? { basicPods: ready } : { completed: open + closed, serviceSeconds: busy };
    const now = START_SECOND + second + 1;
    if (ready > 0 || queued > 0) algorithm.record(secondOf({ second: now, ...totals, ...completions }));
    const recommendation = algorithm.recommend({
      fleet: {
        replicas: readyAt.length,
        readyReplicas: readyAt.slice(0, room).filter((at) => at <= second + 1).length,
      },
      present: { concurrency: totals.concurrency, rps: totals.rps, running: basic ? 0 : running, queued, held: queued },
      nowMs: now * 1000,
    });
    const replicas = recommendation?.replicas ?? readyAt.length;
    readyAt = Array.from({ length: replicas }, (_, index) => readyAt[index] ?? second + 1 + startupSeconds);
    timeline.push({ ...recommendation, replicas, ready, backlog });
  }
  return timeline;
}

export const podsOf = (timeline) => timeline.map(({ replicas }) => replicas);
export const peakOf = (timeline) => Math.max(...podsOf(timeline));
export const changesOf = (timeline) =>
  podsOf(timeline).filter((pods, at, all) => at > 0 && pods !== all[at - 1]).length;
