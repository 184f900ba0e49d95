import { describe, expect, test } from 'vitest';
import { createAdaptive } from './index.ts';
import { poisson, policyOf, repeat, START_SECOND, secondOf, served } from './test-support/loads.ts';
import { changesOf, peakOf, podsOf, runPlant } from './test-support/plant.ts';

const limited = { 'concurrency-limit': 10 };
const nothing = { concurrency: 0, rps: 0, running: 0, queued: 0, held: 0 };

describe('the present moment', () => {
  const situation = (pods, present, second) => ({
    fleet: { replicas: pods, readyReplicas: pods },
    present: { ...nothing, ...present },
    nowMs: (START_SECOND + second) * 1000,
  });

  test('gives nothing before there is any data', () => {
    expect(createAdaptive(policyOf()).recommend(situation(3, {}, 0))).toBeUndefined();
  });

  test('wakes on the first held request, before any second has finished', () => {
    const algorithm = createAdaptive(policyOf());
    expect(algorithm.recommend(situation(0, { queued: 1, held: 1 }, 0.01))).toMatchObject({
      replicas: 1,
      reason: 'wake',
    });
  });

  test('answers a jump part-way through a second, and ignores noise', () => {
    const algorithm = createAdaptive(policyOf({ target: 10 }));
    repeat(100, (second) => algorithm.record({ ...served(100, 0.1, 2), second: START_SECOND + second }));
    expect(algorithm.recommend(situation(2, { rps: 125, running: 14 }, 99.2)).replicas).toBe(2);
    expect(algorithm.recommend(situation(2, { rps: 600, running: 90 }, 99.4))).toMatchObject({
      replicas: 7,
      reason: 'surge',
    });
  });

  /** The pods in each second after a report of 600 requests a second, when the finished seconds have these rates. */
  function podsAfterSurge(rates) {
    const algorithm = createAdaptive(policyOf({ target: 10 }));
    repeat(100, (second) => algorithm.record({ ...served(100, 0.1, 2), second: START_SECOND + second }));
    algorithm.recommend(situation(2, { rps: 600, running: 90 }, 99.4));
    return rates.map((rps, at) => {
      algorithm.record({ ...served(rps, 0.1, 2), second: START_SECOND + 100 + at });
      return algorithm.recommend(situation(2, { rps, running: rps / 10 }, 100.4 + at)).replicas;
    });
  }

  test('keeps the pods of a jump through a dip, while their start holds up the clients', () => {
    expect(podsAfterSurge([400, 450, 350, 450, 450, 580, 600, 600])).toEqual(Array(8).fill(7));
  });

  test('soon gives back the pods of a jump that no finished second bears out', () => {
    expect(podsAfterSurge([100, 100, 100, 100])).toEqual([7, 7, 2, 2]);
  });

  describe('at a cold start with 60 requests held', () => {
    /** They came at the end of a second, and have since left the activator for pods that have yet to report them. */
    function afterRelease() {
      const algorithm = createAdaptive(policyOf({ target: 5 }));
      const podsAt = (second, replicas, present = {}) =>
        algorithm.recommend({ ...situation(4, present, second), fleet: { replicas, readyReplicas: 4 } }).replicas;
      algorithm.record(secondOf({ second: START_SECOND, rps: 60, concurrency: 6, queued: 6, pods: 0 }));
      return { podsAt, asked: podsAt(1.2, 9, { rps: 60, queued: 60, held: 60 }) };
    }

    test('keeps the pods that it asked for while the requests are in no report', () => {
      const { podsAt, asked } = afterRelease();
      expect([asked, podsAt(1.4, 12), podsAt(3.9, 12)]).toEqual([12, 12, 12]);
    });

    test('gives them back if no finished second bears the requests out', () => {
      expect(afterRelease().podsAt(4.1, 12)).toBe(6);
    });
  });

  test('a limit by the requests in flight names the number that it went by', () => {
    const algorithm = createAdaptive(policyOf({ target: 1 }));
    algorithm.record({ ...served(1, 1, 1), second: START_SECOND });
    const { account } = algorithm.recommend(situation(1, { rps: 100, running: 9 }, 1.2));
    expect(JSON.stringify(account())).toMatch(/no more than about 8 in flight lately, only 8 pods can be of use/);
  });

  test('does not take an outage of reports for idleness', () => {
    const algorithm = createAdaptive(policyOf({ target: 10 }));
    repeat(100, (second) => algorithm.record({ ...served(600, 0.1, 7), second: START_SECOND + second }));
    algorithm.record({ ...served(580, 0.1, 7), second: START_SECOND + 200, missedSeconds: 100 });
    expect(algorithm.recommend(situation(7, { rps: 580 }, 200)).account().summary).toMatch(/^599 requests a second/);
  });
});

describe('arrivals that come whatever happens', () => {
  test('steady random load gets a steady fleet', () => {
    const draw = poisson();
    const timeline = runPlant({ settings: limited, pods: 8, seconds: 900, load: () => ({ rps: draw(500) }) }).slice(
      120,
    );
    expect(changesOf(timeline)).toBeLessThanOrEqual(2);
    expect(timeline.at(-1).replicas).toBe(6);
  });

  test('a fast app stops shrinking where its latency starts to rise', () => {
    const app = { serviceSeconds: 0.0015, capacityRps: 1800, kneeShare: 0.15 };
    const timeline = runPlant({ app, pods: 8, seconds: 1800, load: () => ({ rps: 6000 }) });
    expect(timeline.every(({ backlog }) => backlog === 0)).toBe(true);
    expect(timeline.at(-1)).toMatchObject({ replicas: 4, reason: 'congestion' });
    expect(timeline.at(-1).account().hints[0]).toMatch(/far below the target of 100: a target of 2\.\d, or metric rps/);
  });

  test('one that gives no warning is overrun once, without an explosion, and never again', () => {
    const timeline = runPlant({
      app: { serviceSeconds: 0.0015, capacityRps: 1800 },
      pods: 8,
      seconds: 1800,
      load: () => ({ rps: 6000 }),
    });
    expect(timeline.filter(({ backlog }) => backlog > 0).length).toBeLessThan(10);
    expect(peakOf(timeline)).toBeLessThanOrEqual(10);
    expect(changesOf(timeline.slice(120))).toBe(0);
  });

  test('a ramp is met by pods that were started ahead of it', () => {
    const load = (second) => ({ rps: 400 + 5 * second });
    const timeline = runPlant({ settings: limited, app: { startupSeconds: 20 }, pods: 6, seconds: 300, load });
    expect(timeline.slice(60).every(({ backlog }) => backlog === 0)).toBe(true);
    expect(timeline.at(-1).reason).toBe('trend');
  });

  test('a backlog is drained by a bounded number of pods, and the ones that do not start are named', () => {
    const load = (second) => ({ rps: second < 70 ? 100 : 400 });
    const timeline = runPlant({
      settings: limited,
      app: { room: 10, serviceSeconds: 0.5 },
      pods: 8,
      seconds: 300,
      load,
    });
    expect(peakOf(timeline)).toBe(59);
    expect(timeline.at(-1).reason).toBe('pods-not-starting');
    expect(timeline.at(-1).account().summary).toMatch(/49 of 59 pods are not starting$/);
  });

  test('a slow dependency gets pods, which go when it recovers', () => {
    const load = (second) => ({ rps: 200, serviceSeconds: second >= 100 && second < 200 ? 0.4 : 0.1 });
    const pods = podsOf(runPlant({ settings: { target: 10 }, pods: 3, seconds: 450, load }));
    expect(pods[115]).toBeGreaterThanOrEqual(8);
    expect(Math.max(...pods)).toBeLessThanOrEqual(14);
    expect(pods.at(-1)).toBe(3);
  });

  test('a burst on a timer finds its pods ready, with none kept in between', () => {
    const load = (second) => ({ rps: second % 300 >= 280 && second < 1800 ? 500 : 0 });
    const timeline = runPlant({ settings: limited, seconds: 3000, load });
    expect(timeline.slice(1250).every(({ backlog }) => backlog === 0)).toBe(true);
    expect(timeline[1700].replicas).toBe(0);
    expect(timeline[1775].reason).toBe('recurring-burst');
    expect(timeline[1775].account().summary).toMatch(/^no request for 1m, but a burst comes every 5m and is due/);
    expect(peakOf(timeline.slice(2450))).toBe(0);
  });

  test('uneven bursts keep a reserve through idleness once they have recurred, but not for ever', () => {
    const inBurst = (second) => [50, 160, 330, 440].some((onset) => second >= onset && second < onset + 20);
    const timeline = runPlant({
      settings: limited,
      pods: 1,
      seconds: 900,
      load: (second) => ({ rps: inBurst(second) ? 500 : 0 }),
    });
    expect(timeline[150].replicas).toBe(0);
    expect(timeline[435]).toMatchObject({ reason: 'recurring-burst', replicas: 5 });
    expect(timeline.at(-1).replicas).toBe(0);
  });
});

describe('clients that wait for each reply', () => {
  test.each([
    ['a target of 5', { target: 5 }, {}],
    ['a concurrency limit of 5', { 'concurrency-limit': 5 }, {}],
    ['a target of 5, on an app that is short of CPU', { target: 5 }, { serviceSeconds: 0.01, capacityRps: 100 }],
  ])('40 of them get about 8 pods under %s', (_, settings, app) => {
    const load = (second) => (second < 100 ? { rps: 2 } : { clients: 40 });
    const pods = podsOf(runPlant({ settings, app, pods: 1, seconds: 600, load }));
    expect(Math.min(...pods.slice(115))).toBeGreaterThanOrEqual(8);
    expect(Math.max(...pods)).toBeLessThanOrEqual(13);
  });

  test('when most of them leave after a short rush, so do the pods, within a few windows', () => {
    const load = (second) => ({ clients: second < 14 ? 40 : 4 });
    const app = { serviceSeconds: 0.25, startupSeconds: 2 };
    const pods = podsOf(runPlant({ settings: { target: 5, window: '6s' }, app, seconds: 40, load }));
    expect(pods[13]).toBeGreaterThanOrEqual(8);
    expect(pods.at(-1)).toBeLessThanOrEqual(2);
  });

  test.each([0, 600])('100 at target 10 with a 30m window get 15 pods at once, after %d idle seconds', (idle) => {
    const load = (second) => (second < idle ? { rps: second < 5 ? 1 : 0 } : { clients: 100 });
    const pods = podsOf(runPlant({ settings: { target: 10, window: '30m' }, pods: 1, seconds: idle + 60, load }));
    expect(new Set(pods.slice(idle + 4))).toEqual(new Set([15]));
  });
});

test('one stop-and-go spell returns to zero after one window, and a lone request then gets one pod', () => {
  const load = (second) => (second < 50 ? { clients: second % 9 < 5 ? 40 : 0 } : { rps: second === 65 ? 1 : 0 });
  const timeline = runPlant({ settings: { target: 5, window: '6s', 'max-scale-down-rate': 100 }, seconds: 80, load });
  expect([55, 65, 77].map((second) => timeline[second].replicas)).toEqual([0, 1, 0]);
});

test('pods started for held clients are not thrown away when the first one serves them', () => {
  const settings = { target: 2, window: '6s', 'target-utilization-percentage': 100 };
  const load = (second) => ({ clients: second === 16 || second === 17 ? 0 : 6 });
  const timeline = runPlant({ settings, app: { serviceSeconds: 1, startupSeconds: 13, room: 1 }, seconds: 40, load });
  expect(Math.min(...podsOf(timeline))).toBe(3);
});

describe('with no completions to learn from', () => {
  test('WebSockets are counted', () => {
    const timeline = runPlant({
      settings: { target: 10 },
      seconds: 200,
      load: (second) => ({ sockets: second < 100 ? 100 : 20 }),
    });
    expect([0, 10, 199].map((second) => timeline[second].replicas)).toEqual([4, 15, 4]);
    expect(timeline[50].account().summary).toBe('100 in flight needs 15 pods at a target of 10 with 43% headroom');
  });

  test.each([
    [50, 300],
    [1000, 45],
  ])('beside %d short requests a second, %d WebSockets are counted too', (rps, sockets) => {
    const load = (second) => ({ rps, sockets: second > 80 ? sockets : 0 });
    const { replicas } = runPlant({ settings: { target: 10 }, pods: 12, seconds: 300, load }).at(-1);
    expect(replicas * 10).toBeGreaterThanOrEqual(rps * 0.1 + sockets);
  });

  test("sidecars with only Knative's fields get Knative's answer", () => {
    const timeline = runPlant({
      settings: { target: 10 },
      app: { basic: true },
      pods: 1,
      seconds: 200,
      load: () => ({ rps: 1000 }),
    });
    expect(new Set(podsOf(timeline))).toEqual(new Set([15]));
  });
});

describe('the policy', () => {
  test.each([
    [{ metric: 'rps', target: 100, 'target-utilization-percentage': 50 }, 20],
    [{ target: 10, 'target-utilization-percentage': 100 }, 10],
    [{ target: 10, 'target-utilization-percentage': 70 }, 15],
    [{ metric: 'rps', target: 100 }, 11],
  ])('%o gives %d pods for 1,000 requests a second of 100 ms', (settings, pods) => {
    expect(runPlant({ settings, pods: 1, seconds: 300, load: () => ({ rps: 1000 }) }).at(-1).replicas).toBe(pods);
  });

  test.each([6, 60])('one pod stays until a window of %ds has passed with no request', (window) => {
    const timeline = runPlant({
      settings: { window: `${window}s` },
      pods: 1,
      seconds: 100,
      load: (second) => ({ rps: second < 10 ? 5 : 0 }),
    });
    expect(podsOf(timeline).indexOf(0)).toBe(9 + window);
    expect(timeline.at(-1).reason).toBe('idle');
  });

  test('a longer window holds pods for longer after a fall', () => {
    const fallsAt = (window) => {
      const settings = { target: 10, window, 'target-utilization-percentage': 100 };
      const pods = podsOf(
        runPlant({ settings, pods: 10, seconds: 400, load: (second) => ({ rps: second < 100 ? 1000 : 100 }) }),
      );
      return pods.findIndex((count) => count < 10) - 99;
    };
    expect(['1m', '10m'].map(fallsAt)).toEqual([10, 100]);
  });
});

test('the account gives the working in numbers', () => {
  const { account } = runPlant({ settings: { target: 5 }, pods: 1, seconds: 300, load: () => ({ rps: 340 }) }).at(-1);
  expect(account()).toEqual({
    summary:
      '340 requests a second × 100ms = 34 in flight needs 8 pods at a target of 5 with 13% headroom; the fleet is sized for 9, so that none has to start again after a small rise',
    steps: expect.arrayContaining([
      'a request takes 100ms at the app',
      'headroom for chance grows with the square root of the load',
    ]),
    hints: [expect.stringMatching(/^more than about 39\d requests a second adds a pod$/)],
  });
});
