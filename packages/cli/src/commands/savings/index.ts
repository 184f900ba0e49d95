import { values } from '@tidegate/base';
import { defineCommand, flag, jsonFlag, print } from '@tidegate/runtime';
import { warningOfHistoryProblem } from '../../connection/history-problem.ts';
import { filterOf, namespaceFlag } from '../../connection/revision-arguments.ts';
import { rangeFlags } from '../../connection/time-flags.ts';
import { sourceFlags, withClient } from '../../connection/with-client.ts';
import { savingsAsJson } from './json.ts';
import { formatSavings } from './report.ts';

/** Far above any currency's price for a pod, and low enough for every cost to be written out in full. */
const HIGHEST_PRICE = 1e9;

export const command = defineCommand({
  name: 'savings',
  description: `Compares the pod time that was used with a fixed fleet of the peak's size, for one revision, one namespace
    or all. What the sidecars request counts against the saving, and only time that was observed counts at all.

    Time in shadow is no saving of Tidegate's. For that time it compares what Tidegate decided with what the autoscaler
    in charge really ran.`,
  examples: [
    'tidegate savings',
    'tidegate savings shop/web --since 7d --price-per-pod-hour 0.04',
    'tidegate savings -n shop --json',
  ],
  positionals: ['[NAMESPACE/NAME]'],
  flags: {
    namespace: namespaceFlag,
    ...rangeFlags('the earliest time that is kept'),
    price: flag.optional(
      'price-per-pod-hour',
      values.decimal(0, HIGHEST_PRICE),
      'What one pod costs for an hour, without its sidecar, in any currency. It applies to every revision alike.',
    ),
    json: { ...jsonFlag, help: 'Print one line of JSON, with the totals and every revision.' },
    ...sourceFlags,
  },
  run(invocation) {
    const { flags, positionals, signal } = invocation;
    const { since, until, price } = flags;
    const filter = filterOf(positionals[0], flags.namespace);
    return withClient(invocation, (client) =>
      warningOfHistoryProblem(client, invocation, async () => {
        const savings = await client.getSavings({ ...filter, since, until, signal });
        print(flags.json ? JSON.stringify(savingsAsJson(savings, price)) : formatSavings(savings, filter, price));
      }),
    );
  },
});
