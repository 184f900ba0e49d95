import type { Decision } from '@tidegate/client';
import { defineCommand, jsonFlag, print } from '@tidegate/runtime';
import { bareNameFlag, readRevision } from '../connection/revision-arguments.ts';
import { timeFlag } from '../connection/time-flags.ts';
import { sourceFlags, withClient } from '../connection/with-client.ts';
import { formatExplanation } from '../terminal/explanation.ts';
import { formatPastExplanation } from '../terminal/past-explanation.ts';

const flatJson = ({ decision, ...rest }: { decision?: Decision }): string => JSON.stringify({ ...rest, ...decision });

export const command = defineCommand({
  name: 'explain',
  description: `Says why a revision has the pods it has: what was seen, what each step made of it, which rule bound, and
    what would change the result. It also lists the pods, and each policy value that was set, with where it came from.

    The shard that owns the revision decides afresh for this command. That decision is not published or applied.

    With --at it gives the decision that was in force then, with the policy and the figures of that minute. That needs
    no running aggregator, and works for a revision that has been deleted. 'tidegate history' helps to find the moment.`,
  examples: [
    'tidegate explain shop/web',
    'tidegate explain shop/web --json',
    'tidegate explain shop/web --at 2026-01-31T03:12:00Z',
  ],
  positionals: ['NAMESPACE/NAME'],
  flags: {
    namespace: bareNameFlag,
    at: timeFlag('at', 'Explain the decision that was in force at this time, or this long ago: 90m, 3d.'),
    json: {
      ...jsonFlag,
      help: "Print the decision as JSON, with the revision's settings and what else is known added.",
    },
    ...sourceFlags,
  },
  run(invocation) {
    const { flags, positionals, signal } = invocation;
    const revision = readRevision(positionals[0] ?? '', flags.namespace);
    return withClient(invocation, async (client) => {
      if (flags.at) {
        const past = await client.getDecisionAt(revision, flags.at, { signal });
        return print(flags.json ? flatJson(past) : formatPastExplanation(past));
      }
      const detail = await client.getRevision(revision, { signal });
      print(flags.json ? flatJson(detail) : formatExplanation(detail, Date.now()));
    });
  },
});
