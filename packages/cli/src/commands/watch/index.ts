import { once } from 'node:events';
import { InputError } from '@tidegate/base';
import type { Decision, WatchEvent } from '@tidegate/client';
import { sequenceNumber } from '@tidegate/client/start-values';
import { defineCommand, flag, jsonFlag, type Log, print } from '@tidegate/runtime';
import { filterOf, namespaceFlag } from '../../connection/revision-arguments.ts';
import { timeFlag } from '../../connection/time-flags.ts';
import { sourceFlags, withClient } from '../../connection/with-client.ts';
import { formatDecisionLine } from '../../terminal/format.ts';
import { formatExactly } from '../../terminal/time.ts';
import { watchWithHistory } from './with-history.ts';

/** Logs each outage once, however many attempts it takes. */
function watchReporter(log: Log): (event: WatchEvent) => void {
  let interrupted = false;
  return (event) => {
    if (event.type === 'reset') return log.warn(event.message);
    if (event.type === 'caught-up' && interrupted) log.info('following again');
    if (event.type === 'interrupted' && !interrupted) log.warn(`${event.message}; waiting to resume`);
    interrupted = event.type === 'interrupted';
  };
}

async function printInTurn(line: string, signal: AbortSignal): Promise<void> {
  print(line);
  if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain', { signal }).catch(() => {});
}

export const command = defineCommand({
  name: 'watch',
  description: `Prints each revision's latest decision, and then every new one, until interrupted. After an outage it
    carries on where it was, with no gap and no duplicate.

    With --until it ends by itself, once it has printed every decision up to that time. The stream of decisions reaches
    back 24 hours at most. For one revision, the changes that its history has kept stand in for what is older.`,
  examples: [
    'tidegate watch',
    'tidegate watch shop/web --since 10m',
    'tidegate watch shop/web --since 3d --until 2d',
    'tidegate watch --json >> decisions.jsonl',
  ],
  positionals: ['[NAMESPACE/NAME]'],
  flags: {
    namespace: namespaceFlag,
    since: timeFlag('since', 'Start with the decisions since this time, or this long ago: 10m.'),
    afterSequence: flag.optional('after-sequence', sequenceNumber, 'Start after the decision with this sequence.'),
    until: timeFlag('until', 'End at this time, or this long ago. One in the past needs --since or --after-sequence.'),
    json: jsonFlag,
    ...sourceFlags,
  },
  run(invocation) {
    const { flags, positionals, log, signal } = invocation;
    const { since, until, afterSequence } = flags;
    if (since && afterSequence !== undefined) throw new InputError('give --since or --after-sequence, not both');
    const { namespace, name } = filterOf(positionals[0], flags.namespace);
    // A range may be days back or days long, so the time of day would not do.
    const lineOf = (decision: Decision) =>
      flags.json ? JSON.stringify(decision) : formatDecisionLine(decision, until ? formatExactly : undefined);

    return withClient(invocation, async (client) => {
      // A watch retries for ever, so a plain call goes first, to fail on a wrong address.
      const registered = await client.listRevisions({ namespace, signal });
      const isUnregistered = !registered.some((each) => !name || each.name === name);
      if (isUnregistered && !until) log.info('there is no revision to watch yet; waiting for one');
      if (isUnregistered && until && name) log.warn(`no revision ${namespace}/${name} is registered now`);

      const options = { namespace, name, since, until, afterSequence, signal, onEvent: watchReporter(log) };
      await watchWithHistory(client, options, log, (decision) => printInTurn(lineOf(decision), signal));
    });
  },
});
