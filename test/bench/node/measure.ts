import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '@tidegate/testing';
import {
  api,
  createApp,
  isReady,
  kubectl,
  probeOf,
  program,
  statusOf,
  type Workload,
} from '../../node/support/index.ts';
import { send, startTrafficPod } from '../../node/support/traffic.ts';

const TRIALS = Number(process.env.TRIALS ?? 10);
const HANGS = Number(process.env.HANGS ?? 3);

/** The pod has its sidecar, but Tidegate leaves the number of pods to this script. */
const BY_HAND = { policy: { mode: 'shadow' } };

const watched = api.watch('Pod', () => {}, new AbortController().signal);
const podsOf = (app: Workload) => [...watched.values()].filter(({ metadata }) => metadata.namespace === app.namespace);
const atRandomPhase = () => sleep(1000 + Math.random() * 1000);

async function secondsFrom(act: () => Promise<unknown>, isDone: () => boolean): Promise<number> {
  const startedMs = performance.now();
  await act();
  await eventually('the trial ends', isDone, { timeoutMs: 400_000, intervalMs: 10 });
  return (performance.now() - startedMs) / 1000;
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const summary = (seconds: number[]) =>
  `${mean(seconds).toFixed(2)} s (${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)})`;

/** A row whose first cell is without Tidegate. The others also say what they add to it. */
function printRow(measure: string, [without = [], ...others]: number[][]) {
  const added = new Intl.NumberFormat('en', {
    signDisplay: 'always',
    minimumFractionDigits: 2,
    maximumFractionDigits: 2,
  });
  const cells = others.map((seconds) => `${summary(seconds)}, ${added.format(mean(seconds) - mean(without))} s`);
  console.log(`| ${measure} | ${[summary(without), ...cells].join(' | ')} |`);
}

/** The same app without Tidegate, and with each way of capture. */
const createVariants = (name: string, options: Parameters<typeof createApp>[1]) =>
  Promise.all([
    createApp(`${name}-without`, { ...options, withoutTidegate: true }),
    createApp(`${name}-named-port`, options),
    createApp(`${name}-redirect`, { ...options, podPolicy: { capture: 'redirect' } }),
  ]);

async function measureStartAndRemoval() {
  const apps = await createVariants('start', { ...BY_HAND, replicas: 0 });
  const variants = apps.map((app) => ({ app, starts: [] as number[], removals: [] as number[] }));
  for (let trial = 0; trial < TRIALS; trial++) {
    for (const { app, starts, removals } of variants) {
      const scale = (replicas: number) => () => api.patch('Deployment', app.namespace, 'web', { spec: { replicas } });
      await atRandomPhase();
      starts.push(await secondsFrom(scale(1), () => podsOf(app).some(isReady)));
      await atRandomPhase();
      removals.push(await secondsFrom(scale(0), () => podsOf(app).length === 0));
    }
  }
  printRow(
    `A pod's start, ${TRIALS} trials`,
    variants.map(({ starts }) => starts),
  );
  printRow(
    `An idle pod's removal, ${TRIALS} trials`,
    variants.map(({ removals }) => removals),
  );
}

async function measureHangs() {
  const livenessProbe = { ...probeOf('/'), periodSeconds: 5, timeoutSeconds: 1 };
  const apps = await createVariants('hung', { ...BY_HAND, container: { ...program('app.cjs'), livenessProbe } });
  async function hang(app: Workload): Promise<number[]> {
    const seconds = [];
    for (let trial = 0; trial < HANGS; trial++) {
      const [{ metadata }] = await app.settlesAt(1);
      await sleep(Math.random() * 5000);
      await app.signal(metadata.name, 'HUP');
      seconds.push(
        await secondsFrom(
          async () => {},
          () => statusOf(podsOf(app)[0], 'app').restartCount > 0,
        ),
      );
      // A second restart of the same container would include the kubelet's back-off.
      await api.delete('Pod', app.namespace, metadata.name);
    }
    return seconds;
  }
  printRow(`A hung app's restart, ${HANGS} trials`, await Promise.all(apps.map(hang)));
  await Promise.all(apps.map((app) => app.remove()));
}

async function measureWakes() {
  const toZero = (capture: string) =>
    createApp(`wake-${capture}`, { policy: { 'min-scale': 0 }, podPolicy: { capture } });
  const variants = (await Promise.all(['named-port', 'redirect'].map(toZero))).map((app) => ({
    app,
    wakes: [] as number[],
  }));
  for (let trial = 0; trial < TRIALS; trial++) {
    for (const { app } of variants) await app.settlesAt(0);
    for (const { app, wakes } of variants) {
      await atRandomPhase();
      const { status, elapsedMs } = await send(app.url);
      if (status !== 200) throw new Error(`${app.url} answered ${status}`);
      wakes.push(elapsedMs / 1000);
    }
  }
  console.log(`| A request at zero, ${TRIALS} trials | | ${variants.map(({ wakes }) => summary(wakes)).join(' | ')} |`);
  await Promise.all(variants.map(({ app }) => app.remove()));
}

await kubectl('delete', 'deployment', 'hello', '--ignore-not-found');
await startTrafficPod();
console.log('| Mean (least to most) | Without Tidegate | `named-port` | `redirect` |\n|---|---|---|---|');
await measureWakes();
await measureStartAndRemoval();
await measureHangs();
