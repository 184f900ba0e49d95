import { defineCommand, jsonFlag, print } from '@tidegate/runtime';
import { namespaceFlag, readRevision } from '../connection/revision-arguments.ts';
import { sourceFlags, withClient } from '../connection/with-client.ts';
import { formatExplanation } from '../terminal/explanation.ts';

export const command = defineCommand({
  name: 'explain',
  description: `Says why a revision has the pods it has: what was seen, what each step made of it, which rule bound, and
    what would change the result. It also lists the pods, and each policy value that was set, with where it came from.

    The shard that owns the revision decides afresh for this command. That decision is not published or applied.`,
  examples: ['tidegate explain shop/web', 'tidegate explain shop/web --json'],
  positionals: ['NAMESPACE/NAME'],
  flags: {
    namespace: { ...namespaceFlag, help: 'The namespace of a bare NAME.', whenUnset: 'default' },
    json: { ...jsonFlag, help: "Print the decision as JSON, with the revision's settings and problems added." },
    ...sourceFlags,
  },
  run(invocation) {
    const { flags, positionals, signal } = invocation;
    const revision = readRevision(positionals[0] ?? '', flags.namespace);
    return withClient(invocation, async (client) => {
      const detail = await client.getRevision(revision, { signal });
      const { decision, ...rest } = detail;
      print(flags.json ? JSON.stringify({ ...rest, ...decision }) : formatExplanation(detail, Date.now()));
    });
  },
});
