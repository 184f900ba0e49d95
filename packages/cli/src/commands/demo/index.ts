import { fileURLToPath } from 'node:url';
import { InputError } from '@tidegate/base';
import { parsePolicy } from '@tidegate/core';
import { countsRequests, hasQueue } from '@tidegate/core/policy';
import { defineCommand, flag, formatAddress, policyFlags, whenAborted } from '@tidegate/runtime';
import { changeAnnotations } from '../../local/annotations.ts';
import { systemFlags } from '../../local/flags.ts';
import { withSession } from '../../local/session.ts';
import { giveTour } from './tour.ts';

const REVISION = { namespace: 'default', name: 'demo' };
const POLICY = { 'tidegate.dev/target': '5', 'tidegate.dev/window': '6s' };

export const command = defineCommand({
  name: 'demo',
  description: `
    Scales a sample app from zero to many copies and back in about a minute, under load that it makes itself,
    and prints each decision with its reason. It is 'tidegate run --target 5 --window 6s' with the app and the
    clients supplied: the processes, the requests and NATS are all real.

    In a terminal it then keeps running, so that you can look at the dashboard and send requests of your own.`,
  examples: ['tidegate demo', 'tidegate demo --algorithm knative', 'tidegate demo --concurrency-limit 4 --max-scale 6'],
  flags: {
    once: flag.switch('once', 'Exit when the app is back at zero.', { whenUnset: 'only if stdout is not a terminal' }),
    ...systemFlags,
  },
  policy: policyFlags,
  async run({ flags, annotations: given, log, signal }) {
    const annotations = changeAnnotations(POLICY, { set: given });
    const policy = parsePolicy(annotations);
    if (hasQueue(policy) || !countsRequests(policy) || policy.appMetric !== undefined) {
      throw new InputError("the sample app takes requests, and has no queue or gauge; use 'tidegate run'");
    }
    const command = [process.execPath, fileURLToPath(new URL('./demo-app.js', import.meta.url))];

    let failed = 0;
    await withSession({ revision: REVISION, annotations, command, flags, log, signal }, async (session) => {
      const url = `http://${session.system.app && formatAddress(session.system.app)}`;
      failed = await Promise.race([giveTour(url, session, signal), whenAborted(signal).then(() => 0)]);
      if (signal.aborted) return;
      session.screen.say('To scale a service of your own: tidegate run --target 5 -- node app.js');
      if (flags.once || !process.stdout.isTTY) return;
      session.screen.say(`Still running: 'curl ${url}' wakes the app again. Ctrl-C stops it.`);
      await whenAborted(signal);
    });
    return failed > 0 ? 1 : 0;
  },
});
