import { readValue } from '@tidegate/base';
import { natsFlags } from '@tidegate/bus';
import { revisionId, revisionName } from '@tidegate/protocol';
import { defineCommand, jsonFlag, print } from '@tidegate/runtime';
import { withBus } from '../connection/with-bus.ts';
import { ownerOf } from '../local/name-owner.ts';

export const command = defineCommand({
  name: 'delete',
  description: `
    Forgets a revision: its policy, its latest decision and what its scaler has learned. Decisions for it stop.
    No pod is touched, and its past decisions and its history stay until they age out.

    It undoes 'tidegate set', and clears away the record of a 'tidegate run' that was killed. To stop scaling a
    Kubernetes workload, remove its label or use 'tidegate release'.`,
  examples: ['tidegate delete shop/web --nats 127.0.0.1:4222'],
  positionals: ['NAMESPACE/NAME'],
  flags: { json: jsonFlag, ...natsFlags },
  async run({ flags, positionals: [text = ''], log }) {
    const revision = readValue(revisionName, text, 'the revision');
    const id = revisionId(revision);

    await withBus(flags, log, async ({ registry }) => {
      // A record that cannot be read is one that most needs deleting.
      const record = await registry.get(revision).catch(() => undefined);
      if (!(await registry.delete(revision)))
        throw new Error(`${id} is not registered; 'tidegate status' lists those that are`);
      const owner = record && record.manager !== 'NONE' && ownerOf(record);
      if (owner) log.warn(`${id} belonged to ${owner}, and is registered again if that still exists`);
      print(flags.json ? JSON.stringify({ ...revision, deleted: true }) : `deleted ${id}`);
    });
  },
});
