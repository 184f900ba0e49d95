// A latency objective with no target, beside a sweep of fixed targets, with real processes.
//
// Method: `tidegate run --initial-scale 3 --min-scale 1 --max-scale 16` scales an app that takes 1.5 s to start and has
// 2 workers, behind which requests queue. A request takes 500 ms on average (log-normal, deviation 30%), and from half
// way 1 s. Open-loop Poisson load goes from 7 a second to 16 and back, once in each half of 8 minutes. One contender
// has `--latency-objective 2500ms`, for 95% of requests, and each of the others a fixed `--target`. All get the same
// requests. They run side by side, each with its own NATS and Tidegate, and start a few seconds apart so that their
// bursts do not coincide. The processes wait rather than compute, and requests are few and long,
// so that two cores can carry every contender. The last line tells how busy the machine was.
//
// Latency is the client's, from when a request was due. One that fails, or is left after 30 s, is over the objective.
// Pod-seconds are the lives of the app's processes while the load lasts, start-up and draining included.
// TIDEGATE_BENCH_TIME_SCALE=0.1 shortens the run, to try the benchmark out; its figures mean little.
// TIDEGATE_BENCH_TARGETS=2,3 sweeps other targets, and TIDEGATE_BENCH_TIMELINE=1 shows the objective's decisions.

import { cpus } from 'node:os';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { fileURLToPath } from 'node:url';
import { pause } from '@tidegate/runtime';
import { createRandom, createSizes } from '../../packages/simulator/src/model/random.ts';
import { startCensus } from './objective/census.ts';
import { printTable } from './proxy/rig.ts';
import { latePercent, sendLoad } from './support/open-load.ts';
import { between, withScaledApp } from './support/scaled-app.ts';

const TIME_SCALE = Number(process.env.TIDEGATE_BENCH_TIME_SCALE ?? 1);
const TARGETS = (process.env.TIDEGATE_BENCH_TARGETS ?? '2.5,3,3.5,4,5,6').split(',').map(Number);
const RUN_SECONDS = Math.round(480 * TIME_SCALE);
const RUN_MS = RUN_SECONDS * 1000;
const STAGGER_MS = 4300;
const TIMELINE_STEP_MS = 10_000;

const APP = fileURLToPath(new URL('./objective/app.js', import.meta.url));
const POLICY = '--initial-scale 3 --min-scale 1 --max-scale 16';
const WORKERS = 2;
const START_UP_MS = 1500;
const WORK = { meanMs: 500, deviation: 0.3, laterFactor: 2, seed: 2 };
const WAVE = { leastRps: 7, mostRps: 16, periodSeconds: RUN_SECONDS / 2 };
const CLIENT_TIMEOUT_MS = 30_000;

const OBJECTIVE_MS = 2500;
const PERCENTILE = 95;
/** The limit, as a multiple of the pod time of the cheapest fixed target that meets the objective. */
const MOST_POD_TIME = 1.2;

const LOAD = Array.from({ length: RUN_SECONDS }, (_, second) => {
  const height = (1 - Math.cos((2 * Math.PI * second) / WAVE.periodSeconds)) / 2;
  const rps = WAVE.leastRps + height * (WAVE.mostRps - WAVE.leastRps);
  return { fromMs: second * 1000, toMs: (second + 1) * 1000, rps };
});

async function sendWave(url: string) {
  const nextSize = createSizes(createRandom(WORK.seed), WORK.deviation);
  const workMsAt = (atMs: number) => Math.round(WORK.meanMs * nextSize() * (atMs < RUN_MS / 2 ? 1 : WORK.laterFactor));
  const startMs = Date.now();
  return { startMs, answers: await sendLoad((atMs) => `${url}?${workMsAt(atMs)}`, LOAD, CLIENT_TIMEOUT_MS) };
}

async function trial(policy: string, place: number) {
  await pause(place * STAGGER_MS);
  const census = await startCensus();
  const app = [APP, ...[census.port, WORKERS, START_UP_MS].map(String)];
  const { result, fleet } = await withScaledApp(`${POLICY} ${policy}`, app, sendWave).finally(census.close);
  const { startMs, answers } = result;
  const timesMs = answers.map(({ tookMs }) => tookMs).sort((a, b) => a - b);
  const percentileMs = timesMs[Math.ceil((timesMs.length * PERCENTILE) / 100) - 1];
  return {
    policy,
    answers,
    fleet,
    percentileMs,
    isMet: percentileMs <= OBJECTIVE_MS,
    podSeconds: census.podSeconds(startMs, startMs + RUN_MS),
    alive: LOAD.map(({ fromMs }) => census.aliveAt(startMs + fromMs)),
  };
}

type Trial = Awaited<ReturnType<typeof trial>>;

const verdict = (isMet: boolean) => (isMet ? 'met' : '**missed**');
const slowShare = (answers: Trial['answers']) => `${latePercent(answers, OBJECTIVE_MS).toFixed(1)}%`;

function printTimeline({ answers, fleet }: Trial): void {
  const rows = Array.from({ length: Math.floor(RUN_MS / TIMELINE_STEP_MS) }, (_, step) => {
    const [fromMs, toMs] = [step * TIMELINE_STEP_MS, (step + 1) * TIMELINE_STEP_MS];
    const sent = answers.filter(({ atMs }) => atMs >= fromMs && atMs < toMs);
    const decision = between(fleet, 0, toMs).at(-1)?.decision;
    const rps = (1000 * sent.length) / TIMELINE_STEP_MS;
    return [toMs / 1000, rps.toFixed(0), decision?.readyReplicas ?? '', slowShare(sent), decision?.explanation ?? ''];
  });
  printTable([['Second', 'Rate', 'Ready', 'Over the objective', 'Last published decision'], ...rows]);
}

function printTrials(trials: Trial[]): void {
  printTable([
    ['Policy', 'Over the objective', 'Failed', `p${PERCENTILE}`, 'Pod-seconds', 'Pods', 'Objective'],
    ...trials.map(({ policy, answers, percentileMs, podSeconds, alive, isMet }) => [
      `\`${policy}\``,
      slowShare(answers),
      answers.filter(({ tookMs }) => tookMs === Infinity).length,
      percentileMs < Infinity ? `${percentileMs.toFixed(0)} ms` : 'no reply',
      podSeconds.toFixed(0),
      `${Math.min(...alive)} to ${Math.max(...alive)}`,
      verdict(isMet),
    ]),
  ]);
}

function printVerdict(objective: Trial, rivals: Trial[]): void {
  const [best] = rivals.filter(({ isMet }) => isMet).sort((one, other) => one.podSeconds - other.podSeconds);
  const ratio = best && objective.podSeconds / best.podSeconds;
  printTable([
    [`${PERCENTILE}% within ${OBJECTIVE_MS} ms`, 'Best fixed target', `At most ${MOST_POD_TIME} × its pod time`],
    [
      `${verdict(objective.isMet)} (${slowShare(objective.answers)} over)`,
      best ? `\`${best.policy}\`` : 'none meets the objective',
      best ? `${verdict(ratio <= MOST_POD_TIME)} (${ratio.toFixed(2)})` : 'unknown',
    ],
  ]);
  if (!best) console.log('The sweep needs lower targets.');
  else if (!rivals.some(({ podSeconds }) => podSeconds < best.podSeconds))
    console.log('No cheaper target missed the objective, so the best may lie beyond the sweep.');
}

function machineTimeMs() {
  const sum = (figures: number[]) => figures.reduce((total, figure) => total + figure, 0);
  const cores = cpus().map(({ times }) => times);
  return { idle: sum(cores.map(({ idle }) => idle)), all: sum(cores.flatMap(Object.values)) };
}

const policies = [
  `--latency-objective ${OBJECTIVE_MS}ms --latency-percentile ${PERCENTILE}`,
  ...TARGETS.map((target) => `--target ${target}`),
];
const clientDelay = monitorEventLoopDelay();
clientDelay.enable();
const before = machineTimeMs();
const [objective, ...rivals] = await Promise.all(policies.map(trial));
const after = machineTimeMs();

if (TIME_SCALE !== 1) console.log(`The run is ${TIME_SCALE} of its full length.\n`);
if (process.env.TIDEGATE_BENCH_TIMELINE) printTimeline(objective);
printTrials([objective, ...rivals]);
printVerdict(objective, rivals);
const busyPercent = 100 * (1 - (after.idle - before.idle) / (after.all - before.all));
const delayMs = clientDelay.percentile(99) / 1e6;
console.log(
  `The machine was ${busyPercent.toFixed(0)}% busy, and 99% of the client's turns took under ${Math.ceil(delayMs)} ms.`,
);
