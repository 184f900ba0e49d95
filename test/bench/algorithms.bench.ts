// `adaptive` beside `knative`, with real processes.
//
// Method: `tidegate run --window 10s --max-scale 16 --min-scale 1` scales an app that can serve 40 requests a second in
// each process. Open-loop Poisson load, the same for both algorithms, runs at 25 a second for 15 s, 130 for 60 s and 60
// for 25 s. It is run with a target of 10, where throughput runs out well before concurrency reaches the target, and with
// a concurrency limit of 1, which describes the app exactly. Late is failed, or 250 ms over the app's own 25 ms.
// Pod-seconds are the replicas asked for, over time.

import { Agent, get } from 'node:http';
import { fileURLToPath } from 'node:url';
import { pause } from '@tidegate/runtime';
import { eventually, jsonLines, startTidegate } from '@tidegate/testing';
import { atRates } from '../../packages/simulator/src/model/arrivals.ts';
import { createRandom } from '../../packages/simulator/src/model/random.ts';

const APP = fileURLToPath(new URL('./algorithms/app.js', import.meta.url));
const LOAD = [
  { fromMs: 0, toMs: 15_000, rps: 25 },
  { fromMs: 15_000, toMs: 75_000, rps: 130 },
  { fromMs: 75_000, toMs: 100_000, rps: 60 },
];
const LATE_MS = 275;

/** Gives each request's time, or Infinity where it failed. It is counted from when the request was due. */
async function sendLoad(url: string): Promise<number[]> {
  const agent = new Agent({ keepAlive: true });
  const next = atRates(LOAD)(createRandom(1));
  const startMs = performance.now();
  const answers = [];
  for (let arrival = next(); arrival; arrival = next()) {
    const dueMs = startMs + arrival.atMs;
    if (dueMs > performance.now() + 1) await pause(dueMs - performance.now());
    answers.push(
      new Promise((resolve) => {
        get(url, { agent }, (response) => {
          response
            .resume()
            .on('end', () => resolve(response.statusCode === 200 ? performance.now() - dueMs : Infinity));
        }).on('error', () => resolve(Infinity));
      }),
    );
  }
  return Promise.all(answers).finally(() => agent.destroy());
}

async function trial(policy: string, algorithm: string): Promise<void> {
  const flags = `--json --listen 0 --api 0 --window 10s --max-scale 16 --min-scale 1 --algorithm ${algorithm} ${policy}`;
  const run = startTidegate(['run', ...flags.split(' '), '--', process.execPath, APP]);
  const decisions = () => jsonLines(run.output.stdout);
  try {
    const url = `http://${await run.addressOf('app')}/`;
    await eventually('a pod is ready', () => decisions().at(-1)?.readyReplicas > 0);
    const startMs = Date.now();
    const timesMs = (await sendLoad(url)).sort((a, b) => a - b);
    const endMs = Date.now();

    let [podMs, starts, peak, replicas, sinceMs] = [0, 0, 1, 1, startMs];
    for (const decision of decisions()) {
      const atMs = Math.min(endMs, Math.max(startMs, Date.parse(decision.time)));
      podMs += replicas * (atMs - sinceMs);
      starts += Math.max(0, Math.max(1, decision.replicas) - replicas);
      [replicas, sinceMs] = [Math.max(1, decision.replicas), atMs];
      peak = Math.max(peak, replicas);
    }
    podMs += replicas * (endMs - sinceMs);
    const late = (100 * timesMs.filter((timeMs) => timeMs > LATE_MS).length) / timesMs.length;
    const failed = timesMs.filter((timeMs) => timeMs === Infinity).length;
    const p99 = `${timesMs[Math.floor(timesMs.length * 0.99)].toFixed(0)} ms`;
    const cells = [
      `\`${policy}\``,
      algorithm,
      `${late.toFixed(1)}%`,
      failed,
      p99,
      (podMs / 1000).toFixed(0),
      starts,
      peak,
    ];
    console.log(`| ${cells.join(' | ')} |`);
  } finally {
    await run.stop();
  }
}

console.log('| Policy | Algorithm | Late | Failed | p99 | Pod-seconds | Pod starts | Most pods |');
console.log('|---|---|---:|---:|---:|---:|---:|---:|');
for (const policy of ['--target 10', '--concurrency-limit 1']) {
  for (const algorithm of ['adaptive', 'knative']) await trial(policy, algorithm);
}
