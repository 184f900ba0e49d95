import { notRegistered } from '@tidegate/client/revisions';
import { storageProblemAmong } from '@tidegate/protocol';
import { defineCommand, jsonFlag, print } from '@tidegate/runtime';
import { filterOf, namespaceFlag } from '../connection/revision-arguments.ts';
import { sourceFlags, withClient } from '../connection/with-client.ts';
import { describeUnownedAmong, formatStatus, historyProblemAmong } from '../terminal/format.ts';

export const command = defineCommand({
  name: 'status',
  description: `Shows each revision's latest decision, says what to do about each condition that needs a person, and
    names the revisions that no shard owns.

    READY is the ready pods out of those asked for. A decision is published when it changes and on a slow heartbeat,
    so LOAD is as old as AGE says; 'tidegate explain' gives figures from this moment.`,
  examples: ['tidegate status', 'tidegate status -n shop --nats nats://127.0.0.1:4222 --json'],
  positionals: ['[NAMESPACE/NAME]'],
  flags: { namespace: namespaceFlag, json: jsonFlag, ...sourceFlags },
  run(invocation) {
    const { flags, positionals, log, signal } = invocation;
    const { namespace, name } = filterOf(positionals[0], flags.namespace);
    return withClient(invocation, async (client) => {
      const [all, { shards }] = await Promise.all([
        client.listRevisions({ namespace, signal }),
        client.listShards({ signal }),
      ]);
      const revisions = all.filter((each) => !name || each.name === name);
      const historyProblem = historyProblemAmong(shards);
      if (revisions.length === 0) {
        const storageProblem = storageProblemAmong(shards);
        if (name) throw notRegistered(`${namespace}/${name}`, storageProblem);
        if (!flags.json) print(`No revisions are registered${namespace ? ` in ${namespace}` : ''}.`);
        if (storageProblem) log.warn(storageProblem);
        return;
      }
      if (!flags.json) return print(formatStatus(revisions, Date.now(), historyProblem));
      for (const { decision } of revisions) if (decision) print(JSON.stringify(decision));
      for (const problem of [describeUnownedAmong(revisions), historyProblem]) if (problem) log.warn(problem);
    });
  },
});
