import { once } from 'node:events';
import { count, InputError } from '@tidegate/base';
import { type Annotations, parsePolicy } from '@tidegate/core';
import { defineCommand, jsonFlag, type Log, policyFlags, printable } from '@tidegate/runtime';
import {
  type ReadOptions,
  type Replayed,
  readRecording,
  readTotals,
  replayRecording,
  replayTotals,
} from '@tidegate/simulator';
import { chunksOf, peek } from '../files/input.ts';
import { csvFlags } from '../files/read-flags.ts';

async function* replayFile(
  path: string,
  changes: Annotations,
  options: ReadOptions,
  log: Log,
  signal: AbortSignal,
): AsyncIterable<Replayed> {
  const [first, chunks] = await peek(chunksOf(path, signal));
  if (!first) throw new InputError(`${path} is empty`);
  if (first.toString('utf8', 0, 64).trimStart().startsWith('{')) {
    const onCutShort = (line: number) => log.warn(`the recording is cut short; line ${line} was left out`);
    yield* replayRecording(readRecording(chunks, onCutShort), changes);
  } else {
    const policy = parsePolicy(changes);
    yield* replayTotals(await readTotals({ name: path, chunks }, policy.metric, options), policy);
  }
}

function asJson({ second, namespace, name, atMs, shard, verdict, explain, recorded }: Replayed, sequence: number) {
  const decision = { namespace, name, time: new Date(atMs).toISOString(), sequence, shard, ...verdict, ...explain() };
  return JSON.stringify({ second, ...decision, recordedDesiredReplicas: recorded?.desiredReplicas });
}

const headingFor = ({ recorded }: Replayed): string =>
  `${'SECOND'.padStart(10)}  DESIRED  ${recorded ? 'RECORDED  ' : ''}${'REASON'.padEnd(17)}  EXPLANATION`;

function asText({ second, verdict, recorded }: Replayed): string {
  const pods = [String(verdict.desiredReplicas).padStart(7)];
  if (recorded) pods.push(String(recorded.desiredReplicas).padStart(8));
  return printable([String(second).padStart(10), ...pods, verdict.reason.padEnd(17), verdict.explanation].join('  '));
}

/** Waits for a slow reader, since a long recording gives more than should be kept in memory. */
async function printPaced(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain').catch(() => {});
}

export const command = defineCommand({
  name: 'replay',
  positionals: ['FILE'],
  description: `Decides again on a file from 'tidegate record', or on a CSV of totals. It may be gzip, and - reads stdin.

    A recording is replayed under its own policy, with any policy flags on top. With none, it gives the decisions that
    the live system made.

    A CSV has a row for each second, with the columns second and concurrency, and optionally rps, replicas and ready. An
    empty concurrency means that nothing was recorded.

    Load and pods stay as they were, whatever is decided now; to see what a policy would have led to, use 'tidegate
    simulate'. Only changes are shown, unless --json is given.`,
  examples: [
    'tidegate replay shop.jsonl --window 30s',
    'tidegate replay totals.csv --algorithm knative -a autoscaling.knative.dev/target=10 --json',
  ],
  flags: { json: jsonFlag, ...csvFlags },
  policy: policyFlags,
  async run({ flags: { json, ...options }, positionals: [path = ''], annotations, log, signal }) {
    let [decisions, compared, differing] = [0, 0, 0];
    let shown = '';
    for await (const replayed of replayFile(path, annotations, options, log, signal)) {
      if (signal.aborted) return;
      const { verdict, recorded } = replayed;
      decisions++;
      if (recorded) compared++;
      if (recorded && recorded.desiredReplicas !== verdict.desiredReplicas) differing++;
      const state = `${verdict.desiredReplicas} ${verdict.reason} ${recorded?.desiredReplicas}`;
      if (json) await printPaced(asJson(replayed, decisions));
      else if (state !== shown)
        await printPaced(shown ? asText(replayed) : `${headingFor(replayed)}\n${asText(replayed)}`);
      shown = state;
    }
    const comparison = compared > 0 ? `; ${differing} with another number of pods than was recorded` : '';
    if (!json) await printPaced(`\n${count(decisions, 'decision')}${comparison}.`);
  },
});
