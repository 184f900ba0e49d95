import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createAdaptive } from './index.ts';
import { countsOf } from './objective/test-support/service.ts';
import { poisson, policyOf, repeat, START_SECOND, secondOf, served } from './test-support/loads.ts';

const amount = (max) =>
  fc.oneof(
    fc.constant(0),
    fc.integer({ min: 1, max: 100 * max }).map((value) => value / 100),
  );

const policies = fc
  .record(
    {
      metric: fc.constantFrom('concurrency', 'rps'),
      target: fc.constantFrom(0.5, 10, 200),
      window: fc.constantFrom('6s', '1m', '10m'),
      'concurrency-limit': fc.constantFrom(0, 8),
      'scale-down-delay': fc.constantFrom('0s', '20s'),
      'target-utilization-percentage': fc.constant(60),
      'latency-objective': fc.constantFrom('100ms', '2s'),
    },
    { requiredKeys: [] },
  )
  .map(policyOf);

/** Stretches of alike seconds, which need not make sense, with gaps between them. */
const stretches = fc.array(
  fc.record({
    gap: fc.constantFrom(0, 0, 0, 3, 100),
    seconds: fc.integer({ min: 1, max: 25 }),
    rps: amount(2000),
    keptUp: fc.constantFrom(1, 1, 0.8, 0),
    lostShare: fc.constantFrom(0, 0, 0.3, 1),
    latency: amount(3),
    growth: amount(200),
    queued: amount(300),
    pods: fc.nat(12),
    starting: fc.nat(2),
    basicShare: fc.constantFrom(0, 0, 0.5, 1),
  }),
  { minLength: 1, maxLength: 8 },
);

/** Repeats the stretches, so that there are rhythms to find. */
function* callsFor(list, start = START_SECOND) {
  let second = start - 1;
  for (const { gap, seconds, rps, keptUp, lostShare, latency, growth, queued, pods, starting, basicShare } of Array(4)
    .fill(list)
    .flat()) {
    second += gap;
    for (let index = 0; index < seconds; index++) {
      const running = rps * latency + growth * index;
      const completed = rps * keptUp;
      const totals = { concurrency: running + queued, rps, queued };
      const load = secondOf({
        ...totals,
        second: ++second,
        completed,
        serviceSeconds: completed && running,
        failed: completed * lostShare,
        failedSeconds: completed && running * lostShare,
        abandoned: (rps - completed) * lostShare,
        pods,
        basicPods: pods * basicShare,
        latencyCounts: countsOf(completed * (1 - basicShare), 1000 * latency, queued),
      });
      const fleet = { replicas: pods + starting, readyReplicas: pods };
      yield {
        load,
        situation: { fleet, present: { ...totals, running, held: gap ? queued : 0 }, nowMs: second * 1000 + 300 },
      };
    }
  }
}

const numbersOf = (algorithm) => Object.values(algorithm.save()).flatMap((part) => Object.values(part).flat());

/** Words are slow to make, so only some answers have them. */
function answer(algorithm, { load, situation }) {
  algorithm.record(load);
  const recommendation = algorithm.recommend(situation);
  return recommendation && { ...recommendation, account: load.second % 8 === 0 && recommendation.account() };
}

test('an algorithm restored at any moment answers exactly as the original', () => {
  const property = fc.property(policies, stretches, fc.integer({ min: 2, max: 15 }), (policy, list, every) => {
    const original = createAdaptive(policy);
    let restored = createAdaptive(policy);
    for (const [index, call] of [...callsFor(list)].entries()) {
      if (index % every === 0) restored = createAdaptive(policy, restored.save());
      expect(JSON.stringify(answer(restored, call))).toBe(JSON.stringify(answer(original, call)));
    }
    expect(restored.save()).toEqual(original.save());
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test('any load, through any change of policy, gives whole pods, sound state and clean words', () => {
  const property = fc.property(policies, policies, stretches, (first, second, list) => {
    let algorithm = createAdaptive(first);
    for (const [index, call] of [...callsFor(list)].entries()) {
      if (index === 30) algorithm = createAdaptive(second, algorithm.save());
      const answered = answer(algorithm, call);
      if (!answered) continue;
      const { replicas } = answered;
      expect(Number.isSafeInteger(replicas) && replicas >= Math.sign(call.load.concurrency)).toBe(true);
      expect(JSON.stringify(answered)).not.toMatch(/NaN|Infinity|undefined|null/);
    }
    expect(numbersOf(algorithm)).not.toContain(Number.NaN);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a clock that starts at zero gives the same answers as one that tells the date', () => {
  const quiet = { concurrency: 0, rps: 0, running: 0, queued: 0, held: 0 };
  const atZero = { fleet: { replicas: 0, readyReplicas: 0 }, present: quiet, nowMs: 0 };
  expect(createAdaptive(policyOf()).recommend(atZero)).toBeUndefined();

  const answersFrom = (start, policy, list) => {
    const algorithm = createAdaptive(policy);
    return JSON.stringify([...callsFor(list, start)].map((call) => answer(algorithm, call)));
  };
  const property = fc.property(policies, stretches, (policy, list) => {
    expect(answersFrom(0, policy, list)).toBe(answersFrom(START_SECOND, policy, list));
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});

function busyAlgorithm() {
  const algorithm = createAdaptive(policyOf({ target: 10 }));
  const draw = poisson();
  repeat(600, (second) =>
    algorithm.record({ ...served(draw(second % 200 < 100 ? 900 : 500), 1, 100), second: START_SECOND + second }),
  );
  return algorithm;
}

test('the state of a hundred pods is under 4 KB', () => {
  expect(numbersOf(busyAlgorithm()).length * 8).toBeLessThan(4000);
});

test('a new target applies at once, to the load that was learned under the old one', () => {
  const policy = policyOf({ target: 50, window: '10s', 'target-utilization-percentage': 100 });
  const recommendation = createAdaptive(policy, busyAlgorithm().save()).recommend({
    fleet: { replicas: 1, readyReplicas: 1 },
    present: { concurrency: 500, rps: 500, running: 500, queued: 0, held: 0 },
    nowMs: (START_SECOND + 599) * 1000,
  });
  expect(recommendation.replicas).toBeOneOf([10, 11]);
});
