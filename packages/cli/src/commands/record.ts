import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { count, InputError, readValue, values } from '@tidegate/base';
import { connectBus, natsFlags } from '@tidegate/bus';
import { revisionId, revisionName } from '@tidegate/protocol';
import { defineCommand, flag } from '@tidegate/runtime';
import { eventLine, headerLine } from '@tidegate/simulator';
import { fileProblem } from '../files/input.ts';

async function createFile(path: string): Promise<NodeJS.WritableStream> {
  try {
    return (await open(path, 'wx')).createWriteStream();
  } catch (cause) {
    const exists = (cause as NodeJS.ErrnoException).code === 'EEXIST';
    throw new InputError(`cannot write ${path}: ${exists ? 'it exists, and is left as it is' : fileProblem(cause)}`);
  }
}

export const command = defineCommand({
  name: 'record',
  positionals: ['NAMESPACE/NAME'],
  description: `Saves what a revision's shard sees: the scaler's state, and then each report and decision with its time.
    It follows the revision to a new shard, and runs until --duration is up or it is interrupted.

    'tidegate replay' decides again on the file, under the same policy or another.`,
  examples: ['tidegate record shop/checkout --nats nats://127.0.0.1:4222 --duration 10m -o checkout.jsonl'],
  flags: {
    output: flag.optional('output', values.text('FILE'), 'A new file to write.', { short: 'o', whenUnset: 'stdout' }),
    durationMs: flag.optional('duration', values.duration({ minMs: 1 }), 'Stop after this long.'),
    ...natsFlags,
  },
  async run({ flags, positionals: [given = ''], log, signal }) {
    const revision = readValue(revisionName, given, 'the revision');
    const bus = connectBus(flags, { name: 'record', log });
    const stop = new AbortController();
    signal.addEventListener('abort', () => stop.abort());
    const seen = { state: 0, report: 0, decision: 0 };

    async function* lines() {
      yield `${headerLine(revision)}\n`;
      for await (const event of bus.tap(revision, stop.signal)) {
        if (event.kind === 'state') log.info(`recording ${revisionId(revision)} from shard ${event.shard}`);
        seen[event.kind]++;
        yield `${eventLine(event)}\n`;
      }
    }

    try {
      await bus.whenConnected();
      if (!(await bus.registry.get(revision))) {
        throw new Error(`there is no revision ${revisionId(revision)}; 'tidegate status' lists them`);
      }
      const output = flags.output && flags.output !== '-' ? await createFile(flags.output) : process.stdout;
      if (flags.durationMs) setTimeout(() => stop.abort(), flags.durationMs);
      await pipeline(lines, output, { end: output !== process.stdout });
    } finally {
      await bus.close();
    }
    if (seen.state === 0) throw new Error(`no aggregator answered for ${revisionId(revision)}; see 'tidegate shards'`);
    log.info(`recorded ${count(seen.report, 'report')} and ${count(seen.decision, 'decision')}`);
  },
});
