// `adaptive` beside `knative`, with real processes.
//
// Method: `tidegate run --window 10s --max-scale 16 --min-scale 1` scales an app that can serve 40 requests a second in
// each process. Open-loop Poisson load, the same for both algorithms, runs at 25 a second for 15 s, 130 for 60 s and 60
// for 25 s. It is run with a target of 10, where throughput runs out well before concurrency reaches the target, and with
// a concurrency limit of 1, which describes the app exactly. Late is failed, or 250 ms over the app's own 25 ms.
// Pod-seconds are the replicas asked for, over time.

import { fileURLToPath } from 'node:url';
import { latePercent, sendLoad } from './support/open-load.ts';
import { mostPods, podSeconds, withScaledApp } from './support/scaled-app.ts';

const APP = fileURLToPath(new URL('./algorithms/app.js', import.meta.url));
const LOAD = [
  { fromMs: 0, toMs: 15_000, rps: 25 },
  { fromMs: 15_000, toMs: 75_000, rps: 130 },
  { fromMs: 75_000, toMs: 100_000, rps: 60 },
];
const LATE_MS = 275;

async function trial(policy: string, algorithm: string): Promise<void> {
  const flags = `--window 10s --max-scale 16 --min-scale 1 --algorithm ${algorithm} ${policy}`;
  const { result: answers, fleet } = await withScaledApp(flags, [APP], (url) => sendLoad(url, LOAD));
  const timesMs = answers.map(({ tookMs }) => tookMs).sort((a, b) => a - b);
  const added = fleet.map(({ replicas }, index) => Math.max(0, replicas - (fleet[index - 1]?.replicas ?? 1)));
  const cells = [
    `\`${policy}\``,
    algorithm,
    `${latePercent(answers, LATE_MS).toFixed(1)}%`,
    timesMs.filter((timeMs) => timeMs === Infinity).length,
    `${timesMs[Math.floor(timesMs.length * 0.99)].toFixed(0)} ms`,
    podSeconds(fleet).toFixed(0),
    added.reduce((sum, count) => sum + count, 0),
    mostPods(fleet),
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

console.log('| Policy | Algorithm | Late | Failed | p99 | Pod-seconds | Pod starts | Most pods |');
console.log('|---|---|---:|---:|---:|---:|---:|---:|');
for (const policy of ['--target 10', '--concurrency-limit 1']) {
  for (const algorithm of ['adaptive', 'knative']) await trial(policy, algorithm);
}
