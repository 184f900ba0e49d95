import { storageProblemAmong } from '@tidegate/protocol';
import { defineCommand, jsonFlag, print } from '@tidegate/runtime';
import { sourceFlags, withClient } from '../connection/with-client.ts';
import { describeUnowned, formatShards, historyProblemAmong } from '../terminal/format.ts';

export const command = defineCommand({
  name: 'shards',
  description: `Lists the aggregators with what each owns, and names the revisions that none owns.

    With --json, each line is a shard with all of its revisions. Unowned revisions, and any trouble with storage, are
    then named on stderr.`,
  examples: ['tidegate shards', 'tidegate shards --nats nats://127.0.0.1:4222 --json'],
  flags: { json: jsonFlag, ...sourceFlags },
  run: (invocation) =>
    withClient(invocation, async (client) => {
      const { flags, log, signal } = invocation;
      const overview = await client.listShards({ signal });
      if (!flags.json) return print(formatShards(overview));
      for (const shard of overview.shards) print(JSON.stringify(shard));
      const trouble = describeUnowned(overview.unowned, storageProblemAmong(overview.shards));
      for (const problem of [trouble, historyProblemAmong(overview.shards)]) if (problem) log.warn(problem);
    }),
});
