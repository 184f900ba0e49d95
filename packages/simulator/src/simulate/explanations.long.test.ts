// Runs random workloads through the model, and holds the words of each decision against its own numbers.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Simulation } from '../model/simulation.ts';
import { enter } from './contender.ts';
import { scenarioOf } from './sketch.ts';

const PHASE_SECONDS = 25;

const phases = fc.array(
  fc.record({
    rps: fc.constantFrom(0, 0.2, 5, 30, 120),
    endRatio: fc.constantFrom(1, 1, 3),
    clients: fc.constantFrom(0, 0, 0, 1, 12),
    slowdown: fc.constantFrom(1, 1, 1, 8),
    fails: fc.constantFrom(false, false, false, false, true),
    room: fc.constantFrom(100, 100, 100, 2),
  }),
  { minLength: 2, maxLength: 5 },
);

const workloads = fc.record({
  phases,
  policy: fc.record(
    {
      target: fc.constantFrom(1, 4, 50),
      window: fc.constantFrom('6s', '20s', '1m'),
      'concurrency-limit': fc.constantFrom(1, 5),
      metric: fc.constantFrom('concurrency', 'rps'),
      'target-utilization-percentage': fc.constantFrom(60, 100),
      'scale-down-delay': fc.constant('10s'),
      'max-scale-up-rate': fc.constant(2),
      'min-scale': fc.constant(2),
    },
    { requiredKeys: ['target', 'window'] },
  ),
  app: fc.record({
    cpuMs: fc.constantFrom(0, 20),
    waitMs: fc.constantFrom(20, 200, 1500),
    startupMs: fc.constantFrom(2000, 8000),
    sharedSlots: fc.constantFrom(undefined, 10),
    warmUp: fc.constantFrom(undefined, { durationMs: 20_000, slowdown: 4 }),
  }),
  clients: fc.constantFrom({}, { timeoutMs: 3000 }, { timeoutMs: 3000, retries: 2 }),
  replicas: fc.constantFrom(0, 3),
});

/** The same, mostly with no target, and with objectives from out of reach to loose. */
const workloadsWithObjectives = fc
  .tuple(
    workloads,
    fc.constantFrom('100ms', '500ms', '3s'),
    fc.constantFrom(90, 95, 99),
    fc.constantFrom(false, false, true),
  )
  .map(([workload, objective, percentile, keepsTarget]) => {
    const { target, ...rest } = workload.policy;
    const policy = {
      ...rest,
      ...(keepsTarget && { target }),
      'latency-objective': objective,
      'latency-percentile': percentile,
    };
    return { ...workload, policy };
  });

/** The phases come four times over, so that there are rhythms to find. */
function decisionsFor(kind, { phases, policy, app, clients, replicas }) {
  const at = (second) => phases[Math.floor(second / PHASE_SECONDS) % phases.length];
  const scenario = scenarioOf({
    policy: { ...policy, 'max-scale': 40 },
    app: {
      ...app,
      slowdownAt: (second) => at(second).slowdown,
      failsAt: (second) => at(second).fails,
      roomAt: (second) => at(second).room,
    },
    clients: { ...clients, waitingAt: (second) => (at(second).fails ? 0 : at(second).clients) },
    replicas,
    seconds: 4 * PHASE_SECONDS * phases.length,
    rpsAt: (second) => at(second).rps * at(second).endRatio ** ((second % PHASE_SECONDS) / PHASE_SECONDS),
  });
  const entered = enter({ kind, changes: {} }, scenario);
  const decisions = [];
  // A step gives only its last decision, and not the urgent ones on the way.
  const simulation = new Simulation(scenario, entered.policy, {
    observe: (stat, nowMs) => entered.controller.observe(stat, nowMs),
    decide: (fleet, nowMs) => decisions[decisions.push(entered.controller.decide(fleet, nowMs)) - 1],
  });
  while (!simulation.done) simulation.step();
  return decisions;
}

/** What an explanation must say for each reason. */
const WORDS = {
  load: /needs \d|there was a request|can be tried now|warming up|can be of use|must first show/,
  panic: /panic/,
  surge: /have just/,
  backlog: /waiting/,
  trend: /rising by/,
  'recurring-burst': /a burst comes every|bursts keep coming/,
  'recent-burst': /load has lately risen/,
  congestion: /at a capacity of/,
  failing: /requests fail|are failing/,
  'not-helping': /more pods do not help/,
  'latency-objective': /at a learned [\d,.]+ each/,
  'objective-unreachable': /out of reach|no number of pods/,
  wake: /^Scale from 0 |waiting for a pod/,
  idle: /no request for|nothing has asked/,
  'pods-not-starting': /(is|are) not starting/,
  'scale-up-rate': /max-scale-up-rate/,
  'scale-down-rate': /max-scale-down-rate/,
  'scale-down-delay': /scale-down-delay/,
  'min-scale': /min-scale is 2/,
  'max-scale': /max-scale is 40/,
  'short-history': /too little history/,
  'missing-data': /report/,
  'last-pod': /last pod/,
};

const NUMBER = String.raw`([\d,.]+)`;
const numberOf = (text = '0') => Number(text.replaceAll(',', ''));
const match = (text, pattern) => new RegExp(pattern.replaceAll('#', NUMBER)).exec(text)?.slice(1).map(numberOf);
/** Figures are rounded for reading, to two digits at worst. */
const isAbout = (shown, exact) => Math.abs(shown - exact) <= 0.06 * exact + 0.01;
const roundsUpTo = (pods, exact) => pods >= 0.94 * exact && pods - 1 <= 1.06 * exact;

function faultsOf({ explanation, reason, replicas, desiredReplicas, objective }) {
  const [action, ...rest] = explanation.split(': ');
  const why = rest.join(': ');
  const numbers = why.match(/\d[\d,]*(\.\d+)?/g)?.map(numberOf) ?? [];
  const product = match(why, '# requests? a second × #(?:ms) = # in flight');
  const quotient = match(
    why,
    '# (?:in flight|requests? a second)(?:, from.*reply,)? needs # pods? at .*?(?:of|a learned) (?:about )?#(?: each)?(?: with #%)?',
  );
  const share = match(why, '# (?:in flight|requests? a second) over \\w+ ÷ # a pod needs #');
  const stuck = match(why, '# of # pods? (?:is|are) not starting');
  const trial = match(why, 'do not help: # completed .*, where # had');
  const needsNoNumber =
    /there was a request|waiting for a pod|too little history|so scale|last pod|-rate (allows|keeps) \d/.test(why);
  return Object.entries({
    'the action is the change':
      action ===
      `${desiredReplicas === replicas ? 'Keep' : `Scale from ${replicas} to`} ${desiredReplicas} pod${desiredReplicas === 1 ? '' : 's'}`,
    'the reason is in the words': WORDS[reason]?.test(explanation),
    'the number of pods is accounted for': desiredReplicas === 0 || needsNoNumber || numbers.includes(desiredReplicas),
    'a fleet that is kept does not change':
      !/keeps its/.test(why) || desiredReplicas === replicas || why.includes(', but '),
    'rate × time is the load': !product || isAbout(product[2], (product[0] * product[1]) / 1000),
    'load ÷ target is the pods':
      !quotient || quotient[1] === 1 || roundsUpTo(quotient[1], (quotient[0] * (1 + quotient[3] / 100)) / quotient[2]),
    "Knative's sum adds up": !share || roundsUpTo(share[2], share[0] / share[1]),
    'the pods that are not starting exist': !stuck || (stuck[0] > 0 && stuck[0] <= stuck[1] && stuck[1] === replicas),
    'the fleet that was tried was larger': !trial || trial[0] > trial[1],
    "the objective's state agrees with its percentile":
      !['met', 'missed'].includes(objective?.state) ||
      objective.latencyMs <= objective.objectiveMs === (objective.state === 'met'),
    'nothing is said of nothing':
      !/NaN|Infinity|undefined|(jumped to|rising by|had|needs|on top of) 0 (?!pods?[,.])| 0% of/.test(why),
    'one is singular': !/(?<![\d,.])1 (pods|requests)/.test(explanation),
  }).flatMap(([rule, holds]) => (holds ? [] : [`${rule} (${reason}): ${explanation}`]));
}

const OF_OBJECTIVES = ['latency-objective', 'objective-unreachable'];
const NOT_OF_ADAPTIVE = ['panic', 'missing-data', 'last-pod', ...OF_OBJECTIVES];

test.each([
  ['adaptive', 'adaptive', workloads, 60, Object.keys(WORDS).filter((reason) => !NOT_OF_ADAPTIVE.includes(reason))],
  ['adaptive under an objective', 'adaptive', workloadsWithObjectives, 40, OF_OBJECTIVES],
  ['knative', 'knative', workloads, 15, ['load', 'panic', 'scale-down-delay']],
])(
  'each explanation of %s agrees with its decision in direction, numbers and reason',
  (_, kind, arbitrary, numRuns, reasonsToMeet) => {
    const met = new Set();
    const faults = new Map();
    for (const workload of fc.sample(arbitrary, { seed: 1, numRuns })) {
      for (const decision of decisionsFor(kind, workload)) {
        met.add(decision.reason);
        // One example of each kind of fault is enough to read.
        for (const fault of faultsOf(decision)) faults.set(fault.split(':')[0], fault);
      }
    }
    expect([...faults.values()]).toEqual([]);
    expect(reasonsToMeet.filter((reason) => !met.has(reason))).toEqual([]);
  },
);
