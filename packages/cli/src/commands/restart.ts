import { count, readValue } from '@tidegate/base';
import { revisionId, revisionName } from '@tidegate/protocol';
import { defineCommand, jsonFlag, print } from '@tidegate/runtime';
import { followRollout, orderRun } from '../connection/live-run.ts';
import { withBus } from '../connection/with-bus.ts';
import { findNats, writerFlags } from '../connection/with-client.ts';

export const command = defineCommand({
  name: 'restart',
  description: `
    Replaces the replicas of a live 'tidegate run' one by one, as after a change to the app's code. No request
    fails: each replica is drained only once its successor is ready and has stayed so for two seconds.

    If a new replica exits, or is not ready within the run's --start-timeout, the restart stops and exits with 1.
    The replicas that are left go on serving.`,
  examples: ['tidegate restart default/app', 'tidegate restart shop/web --nats 127.0.0.1:4222'],
  positionals: ['NAMESPACE/NAME'],
  flags: { json: jsonFlag, ...writerFlags },
  async run({ flags, positionals: [text = ''], log, signal }) {
    const revision = readValue(revisionName, text, 'the revision');
    await withBus({ ...flags, nats: await findNats(flags, signal) }, log, async (bus) => {
      await orderRun(bus, revision, { kind: 'restart' });
      const replaced = await followRollout(bus, revision, { log, signal });
      const summary = `restarted ${revisionId(revision)}: ${count(replaced, 'replica')} replaced`;
      print(flags.json ? JSON.stringify({ ...revision, replaced }) : summary);
    });
  },
});
