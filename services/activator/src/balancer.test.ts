import { describe, expect, test } from 'vitest';
import { createRandom } from '../../../packages/simulator/src/model/random.ts';
import { Balancer } from './balancer.ts';
import { Health } from './health.ts';

const NO_LIMIT = 2000;
const SEEDS = [1, 2, 3];

/** Pods behind a balancer and a queue, a millisecond at a time. A failure takes 1 ms. */
function fleetOf(count: number, { slots = NO_LIMIT, goodMs = 50, seed = 1 } = {}) {
  const random = createRandom(seed);
  const pods = Array.from({ length: count }, () => ({
    health: new Health(),
    failedShare: 0,
    reachable: true,
    inFlight: 0,
    serves() {
      return this.reachable;
    },
    hasRoom() {
      return this.reachable && this.inFlight < slots;
    },
    rank() {
      return this.inFlight;
    },
  }));
  const balancer = new Balancer(0);
  balancer.setPods(pods);
  const waiting: ('good' | 'bad')[] = [];
  let running = [];
  let nowMs = 0;

  /** `load` is the mean number of requests at each pod. A bad client sends a request that fails, again and again. */
  function run(seconds: number, load: number, { badClient = false } = {}) {
    const taken = pods.map(() => 0);
    const gapMs = () => (-Math.log(random()) * goodMs) / (load * count);
    let [nextMs, failingMs, mostWaiting] = [nowMs + gapMs(), 0, 0];
    if (badClient) waiting.push('bad');
    for (const endMs = nowMs + seconds * 1000; nowMs < endMs; nowMs++) {
      for (const { pod, fails, tookMs, kind } of running.filter(({ dueMs }) => dueMs <= nowMs)) {
        pod.inFlight--;
        if (fails) balancer.failed(pod, tookMs, nowMs);
        else balancer.succeeded(pod, tookMs);
        if (kind === 'bad' && badClient) waiting.push(kind);
      }
      running = running.filter(({ dueMs }) => dueMs > nowMs);
      for (; nextMs <= nowMs; nextMs += gapMs()) waiting.push('good');
      while (waiting.length > 0 && balancer.hasRoom(slots, nowMs)) {
        const pod = balancer.take('http', slots, nowMs);
        const kind = waiting.shift();
        const fails = kind === 'bad' || random() < pod.failedShare;
        const tookMs = fails ? 1 : goodMs * (0.5 + random());
        pod.inFlight++;
        if (kind === 'good') taken[pods.indexOf(pod)]++;
        running.push({ pod, fails, tookMs, kind, dueMs: nowMs + tookMs });
      }
      if (balancer.failingPods > 0) failingMs++;
      mostWaiting = Math.max(mostWaiting, waiting.length);
    }
    const total = taken.reduce((sum, each) => sum + each, 0);
    // A share of 1 is an even one.
    return { taken, shares: taken.map((each) => (each * count) / total), failingMs, mostWaiting };
  }

  function failEverywhere(share: number) {
    for (const pod of pods) pod.failedShare = share;
  }

  return {
    pods,
    balancer,
    run,
    failEverywhere,
    send: (requests: number) => waiting.push(...Array(requests).fill('good')),
  };
}

function expectEven(shares: number[]) {
  expect(Math.min(...shares)).toBeGreaterThan(0.7);
  expect(Math.max(...shares)).toBeLessThan(1.3);
}

const FLEETS = [2, 4, 20].flatMap((pods) => [
  { pods, slots: NO_LIMIT, load: 3 },
  { pods, slots: NO_LIMIT, load: 0.4 },
  { pods, slots: 1, load: 0.4 },
  { pods, slots: 4, load: 1.5 },
]);

describe.each(FLEETS)('$pods pods with $slots slots and a load of $load each', ({ pods, slots, load }) => {
  function warmFleets() {
    const fleets = SEEDS.map((seed) => fleetOf(pods, { slots, seed }));
    for (const fleet of fleets) fleet.run(2, load);
    return fleets;
  }

  test('one that fails fast gets no more than its share, then a trickle, and its share when it recovers', () => {
    for (const fleet of warmFleets()) {
      fleet.pods[0].failedShare = 1;
      expect(fleet.run(2, load).shares[0]).toBeLessThanOrEqual(1);
      const { shares, taken } = fleet.run(10, load);
      expect(shares[0]).toBeLessThan(0.2);
      expect(taken[0]).toBeGreaterThanOrEqual(5);
      fleet.pods[0].failedShare = 0;
      fleet.run(4, load);
      expect(fleet.balancer.failingPods).toBe(0);
      expectEven(fleet.run(15, load).shares);
    }
  });

  test('errors that all pods return alike leave the balance even, from their first moment', () => {
    for (const fleet of warmFleets()) {
      for (const share of [0.2, 1, 0.5]) {
        fleet.failEverywhere(share);
        const { shares, failingMs } = fleet.run(20, load);
        expect(failingMs).toBe(0);
        expectEven(shares);
      }
    }
  });

  test('a client whose requests fail everywhere leaves the balance of the others even', () => {
    for (const fleet of warmFleets()) {
      // While every other pod is full, its requests all reach one, which for that moment looks like a failing pod.
      const allowedMs = slots === 1 ? 1000 : 0;
      const { shares, failingMs } = fleet.run(20, load, { badClient: true });
      expect(failingMs).toBeLessThanOrEqual(allowedMs);
      expectEven(shares);
    }
  });

  test('one that always fails is found among pods that sometimes do, and is let back when all fail', () => {
    for (const fleet of warmFleets()) {
      fleet.failEverywhere(0.2);
      fleet.pods[0].failedShare = 1;
      fleet.run(5, load);
      expect(fleet.run(10, load).shares[0]).toBeLessThan(0.3);
      fleet.failEverywhere(1);
      fleet.run(2, load);
      expectEven(fleet.run(10, load).shares);
    }
  });
});

test.each([0.1, 0.3, 0.6, 0.9])('a pod that fails %d of its requests gets no more than its share', (failedShare) => {
  const { pods, run } = fleetOf(4);
  pods[0].failedShare = failedShare;
  expect(run(30, 3).shares[0]).toBeLessThan(failedShare > 0.5 ? 0.2 : 1.03);
});

test('most of the pods can be failing', () => {
  const { pods, run, failEverywhere, balancer } = fleetOf(10);
  failEverywhere(1);
  pods[0].failedShare = pods[1].failedShare = 0;
  expect(Math.max(...run(2, 3).shares.slice(2))).toBeLessThan(1.1);
  run(3, 3);
  expect(balancer.failingPods).toBe(8);
});

test('a backlog waits for the good pod, even before that has given its first reply', () => {
  const { pods, run, send } = fleetOf(2, { slots: 1, goodMs: 500 });
  pods[0].failedShare = 1;
  send(100);
  const [failed, served] = run(60, 0).taken;
  expect(failed).toBeLessThan(20);
  expect(failed + served).toBe(100);
});

test('while the good pod stays full, trials go on ever more rarely, and find a recovery', () => {
  const { pods, run, send, balancer } = fleetOf(2, { slots: 1, goodMs: 1e9 });
  pods[0].failedShare = 1;
  send(100);
  run(1, 0);
  expect(balancer.failingPods).toBe(1);
  expect([run(30, 0).taken[0], run(60, 0).taken[0]]).toEqual([4, 2]);
  pods[0].failedShare = 0;
  run(30, 0);
  expect(pods[0].inFlight).toBe(1);
});

test('under light load the trials are still a small share', () => {
  const { pods, run } = fleetOf(2);
  pods[0].failedShare = 1;
  run(60, 0.01);
  const [trials, served] = run(300, 0.01).taken;
  expect(trials).toBeGreaterThan(5);
  expect(trials).toBeLessThanOrEqual(served / 9);
});

test.each(['unreachable', 'removed'])('failing pods get everything when the good one is %s', (fate) => {
  const { pods, run, balancer } = fleetOf(3);
  pods[0].failedShare = pods[1].failedShare = 1;
  run(5, 1);
  expect(balancer.failingPods).toBe(2);
  if (fate === 'removed') balancer.setPods(pods.slice(0, 2));
  else pods[2].reachable = false;
  const { shares, mostWaiting } = run(5, 1);
  expect(mostWaiting).toBe(0);
  expect(Math.min(shares[0], shares[1])).toBeGreaterThan(0.9);
});

test('a failure that comes after its pod was removed is forgotten', () => {
  const { pods, balancer } = fleetOf(3);
  balancer.setPods(pods.slice(1));
  for (let failure = 0; failure < 20; failure++) balancer.failed(pods[0], 1, failure);
  expect(balancer.failingPods).toBe(0);
});
