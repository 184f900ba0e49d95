// `adaptive` beside `knative` when something other than the load goes wrong, with real processes.
//
// Method: `tidegate run --target 3 --window 30s --min-scale 1 --initial-scale 3 --max-scale 24` scales an app that takes
// 5 s to start and has 4 workers. Each request is one query of 100 ms to a database, a process with 12 slots that all
// replicas share. Open-loop Poisson load, the same for both algorithms, runs at 50 a second, and a client leaves after
// 2 s. After 90 s of health the database is in trouble for 90 s, and the run goes on for 100 s after it recovers:
// - slow: a query takes 600 ms, so it serves 20 a second however many replicas there are;
// - down: it refuses every query at once, so the app answers 500 at once.
// The two incidents of an algorithm run side by side, each with its own database, NATS and Tidegate. The processes wait
// rather than compute, so they compete for the cores only while many replicas start at once.
//
// Healthy pods are the mean asked for over the last 30 s of health. Most pods and completed (a 200 within the client's
// time) count from the start of the trouble to the end of the run. Late is not completed, or 250 ms over the query's time.
// TIDEGATE_BENCH_TIME_SCALE=0.3 shortens every phase and the window, to try the benchmark out; its figures mean little.

import { fileURLToPath } from 'node:url';
import { pause } from '@tidegate/runtime';
import { startProcess } from '@tidegate/testing';
import { printTable } from './proxy/rig.ts';
import { latePercent, sendLoad } from './support/open-load.ts';
import { between, mostPods, podSeconds, withScaledApp } from './support/scaled-app.ts';

const TIME_SCALE = Number(process.env.TIDEGATE_BENCH_TIME_SCALE ?? 1);
const scaledMs = (seconds: number) => Math.round(seconds * TIME_SCALE) * 1000;

const WINDOW_MS = scaledMs(30);
/** The moments of a run. */
const SETTLED_MS = scaledMs(60);
const TROUBLE_MS = scaledMs(90);
const RECOVERY_MS = scaledMs(180);
const JUDGED_MS = RECOVERY_MS + scaledMs(60);
const END_MS = JUDGED_MS + scaledMs(40);

const LOAD = [{ fromMs: 0, toMs: END_MS, rps: 50 }];
/** It starts with the pods that it needs, since a swamped first pod would be an incident of its own. */
const POLICY = `--target 3 --window ${WINDOW_MS / 1000}s --min-scale 1 --initial-scale 3 --max-scale 24`;
/** One replica serves 40 requests a second, which is too few. */
const WORKERS = 4;
const START_UP_MS = 5000;
const CLIENT_TIMEOUT_MS = 2000;
const LATE_MS = 350;

/** The limits: a multiple of the healthy pods, a share of what `knative` completes, and a percentage. */
const MOST_GROWTH = 4;
const LEAST_COMPLETED_SHARE = 0.9;
const MOST_LATE_PERCENT = 1;

/** By the state of the database. */
const INCIDENTS = { slow: 'The database slows', down: 'The app fails fast' };

const script = (name: string) => fileURLToPath(new URL(`./incidents/${name}`, import.meta.url));

async function causeIncident(databasePort: string, trouble: string): Promise<void> {
  const become = (state: string) => fetch(`http://127.0.0.1:${databasePort}/become?${state}`);
  await pause(TROUBLE_MS);
  await become(trouble);
  await pause(RECOVERY_MS - TROUBLE_MS);
  await become('healthy');
}

async function trial(trouble: string, algorithm: string) {
  const database = startProcess(process.execPath, [script('database.js')]);
  try {
    const [, port] = await database.waitFor(/port (\d+)\n/);
    const flags = `${POLICY} --algorithm ${algorithm}`;
    const app = [script('app.js'), port, String(WORKERS), String(START_UP_MS)];
    const { result, fleet } = await withScaledApp(flags, app, (url) =>
      Promise.all([sendLoad(url, LOAD, CLIENT_TIMEOUT_MS), causeIncident(port, trouble)]),
    );
    const answersFrom = (fromMs: number) => result[0].filter(({ atMs }) => atMs >= fromMs);
    return {
      healthy: (1000 * podSeconds(between(fleet, SETTLED_MS, TROUBLE_MS))) / (TROUBLE_MS - SETTLED_MS),
      most: mostPods(between(fleet, TROUBLE_MS, END_MS)),
      fewestReady: Math.min(...between(fleet, TROUBLE_MS, RECOVERY_MS).map(({ readyReplicas }) => readyReplicas)),
      completed: answersFrom(TROUBLE_MS).filter(({ tookMs }) => tookMs < Infinity).length,
      late: latePercent(answersFrom(JUDGED_MS), LATE_MS),
    };
  } finally {
    await database.stop();
  }
}

const trialsOf = (algorithm: string) => Promise.all(Object.keys(INCIDENTS).map((trouble) => trial(trouble, algorithm)));
const verdict = (isMet: boolean) => (isMet ? 'met' : '**missed**');

const results = { adaptive: await trialsOf('adaptive'), knative: await trialsOf('knative') };
if (TIME_SCALE !== 1) console.log(`Every time is ${TIME_SCALE} of its full length.\n`);
printTable([
  [
    'Incident',
    'Algorithm',
    'Healthy pods',
    'Most pods',
    'Fewest ready',
    'Completed',
    `Late from ${(JUDGED_MS - RECOVERY_MS) / 1000} s after`,
    `At most ${MOST_GROWTH} × healthy`,
    `At least ${LEAST_COMPLETED_SHARE} × knative`,
    `Under ${MOST_LATE_PERCENT}% late`,
  ],
  ...Object.values(INCIDENTS).flatMap((incident, index) =>
    Object.entries(results).map(([algorithm, trials]) => {
      const { healthy, most, fewestReady, completed, late } = trials[index];
      const completedShare = completed / results.knative[index].completed;
      return [
        incident,
        algorithm,
        healthy.toFixed(1),
        most,
        fewestReady,
        completed,
        `${late.toFixed(1)}%`,
        `${verdict(most <= MOST_GROWTH * healthy)} (${(most / healthy).toFixed(1)})`,
        `${verdict(completedShare >= LEAST_COMPLETED_SHARE)} (${completedShare.toFixed(2)})`,
        verdict(late < MOST_LATE_PERCENT),
      ];
    }),
  ),
]);
