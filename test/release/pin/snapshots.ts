import type { Verdict } from '@tidegate/core';
import type { Checkout } from '../support/checkout.ts';
import { type Continuation, play, type Second, verdictRow } from '../support/continuation.ts';
import { type History, histories } from './histories.ts';

const START_MS = 1_800_000_000_000;
const CONTINUATION_SECONDS = 45;

type Moment = { second: Second; verdict: Verdict; snapshot: Uint8Array };

/** Closes the loop: the fleet follows each decision, and a new pod takes its time to start. */
function live(core, annotations: Record<string, string>, history: History, seconds: number): Moment[] {
  const scaler = core.createScaler(core.parsePolicy(annotations));
  const workload = history.workload();
  let readyAtSeconds: number[] = [];
  return Array.from({ length: seconds }, (_, index) => {
    const readyReplicas = readyAtSeconds.filter((readyAt) => readyAt <= index).length;
    const reports = workload(index, readyReplicas);
    const second = { atMs: START_MS + index * 1000 + 300, replicas: readyAtSeconds.length, readyReplicas, reports };
    const verdict = play(scaler, second);
    const newReadyAt = index + 1 + history.startupSeconds;
    readyAtSeconds = Array.from({ length: verdict.desiredReplicas }, (_, pod) => readyAtSeconds[pod] ?? newReadyAt);
    return { second, verdict, snapshot: scaler.snapshot() };
  });
}

function continuationOf(annotations: Record<string, string>, taken: Moment, after: Moment[]): Continuation {
  const stats = after.flatMap(({ second }) => second.reports.map(({ stat }) => stat));
  const statFields = [...new Set(stats.flatMap(Object.keys))];
  const verdictFields = Object.keys(taken.verdict).filter((field) => field !== 'explanation');
  const seconds = after.map(({ second: { atMs, replicas, readyReplicas, reports }, verdict }) => {
    const rows = reports.map(({ senders, stat }) => [senders.join(' '), ...statFields.map((field) => stat[field])]);
    return [atMs, replicas, readyReplicas, rows, verdictRow(verdict, verdictFields)];
  });
  return { annotations, taken: { ...taken.second, reports: [] }, statFields, verdictFields, seconds } as Continuation;
}

/** JSON with one second on each line. */
function format({ seconds, ...heading }: Continuation): string {
  const lines = Object.entries(heading).map(([name, value]) => `"${name}": ${JSON.stringify(value)},`);
  return `{\n${lines.join('\n')}\n"seconds": [\n${seconds.map((row) => JSON.stringify(row)).join(',\n')}\n]}\n`;
}

/** The decisions are those of the scaler that lived through the history, so they also show what a snapshot loses. */
export async function snapshotFiles(release: Checkout) {
  const core = await release.import('core');
  const files: Record<string, Uint8Array | string> = {};
  for (const history of histories) {
    const annotations = Object.fromEntries(
      Object.entries(history.policy).map(([key, value]) => [`tidegate.dev/${key}`, value]),
    );
    for (const [name, second] of Object.entries(history.snapshots)) {
      const [taken, ...after] = live(core, annotations, history, second + 1 + CONTINUATION_SECONDS).slice(second);
      files[`snapshots/${name}.bin`] = taken.snapshot;
      files[`snapshots/${name}.json`] = format(continuationOf(annotations, taken, after));
    }
  }
  return files;
}
