import { once } from 'node:events';
import { InputError } from '@tidegate/base';
import type { WatchEvent } from '@tidegate/client';
import { pastMoment, sequenceNumber } from '@tidegate/client/start-values';
import { defineCommand, flag, jsonFlag, type Log, print } from '@tidegate/runtime';
import { filterOf, namespaceFlag } from '../connection/revision-arguments.ts';
import { sourceFlags, withClient } from '../connection/with-client.ts';
import { formatDecisionLine } from '../terminal/format.ts';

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

export const command = defineCommand({
  name: 'watch',
  description: `Prints each revision's latest decision, and then every new one, until interrupted. After an outage it
    carries on where it was, with no gap and no duplicate.`,
  examples: ['tidegate watch', 'tidegate watch shop/web --since 10m', 'tidegate watch --json >> decisions.jsonl'],
  positionals: ['[NAMESPACE/NAME]'],
  flags: {
    namespace: namespaceFlag,
    since: flag.optional('since', pastMoment, 'Start with the decisions since this time, or this long ago: 10m.'),
    afterSequence: flag.optional('after-sequence', sequenceNumber, 'Start after the decision with this sequence.'),
    json: jsonFlag,
    ...sourceFlags,
  },
  run(invocation) {
    const { flags, positionals, log, signal } = invocation;
    const { afterSequence } = flags;
    const since = flags.since === undefined ? undefined : new Date(flags.since);
    if (since && afterSequence !== undefined) throw new InputError('give --since or --after-sequence, not both');
    const filter = filterOf(positionals[0], flags.namespace);
    return withClient(invocation, async (client) => {
      // A watch retries for ever, so a plain call goes first, to fail on a wrong address.
      const registered = await client.listRevisions({ namespace: filter.namespace, signal });
      if (!registered.some(({ name }) => !filter.name || name === filter.name)) {
        log.info('there is no revision to watch yet; waiting for one');
      }
      const decisions = client.watch({ ...filter, since, afterSequence, signal, onEvent: watchReporter(log) });
      for await (const decision of decisions) {
        print(flags.json ? JSON.stringify(decision) : formatDecisionLine(decision));
        if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain', { signal }).catch(() => {});
      }
    });
  },
});
