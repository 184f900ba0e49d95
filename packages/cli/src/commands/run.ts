import { checkCommand } from '@tidegate/actuator/process';
import { values } from '@tidegate/base';
import { revisionName } from '@tidegate/protocol';
import { allowedServer, readingFlags, readingOptions } from '@tidegate/queue-watcher';
import { defineCommand, flag, policyFlags, whenAborted } from '@tidegate/runtime';
import { LOCAL_DEFAULTS } from '../local/defaults.ts';
import { systemFlags } from '../local/flags.ts';
import { withSession } from '../local/session.ts';

export const command = defineCommand({
  name: 'run',
  usage: '[flags] -- COMMAND [ARGUMENT…]',
  description: `
    Runs all of Tidegate on this machine, and scales copies of COMMAND on the requests that they have in flight.
    Each copy must listen on the port in $PORT. Clients use the one address that is printed at the start.

    Nothing runs until the first request, which waits while a copy starts. Copies are added as soon as load needs
    them; --target says how many requests at a time fill one. They are removed as the average over --window falls,
    each after finishing its requests, and the last goes when a whole window has passed with no request.
    Every decision is printed with its reason. Meanwhile 'tidegate set' changes the policy, and 'tidegate restart'
    replaces the copies.

    Copies can also follow queues, Prometheus queries, CPU, memory, a gauge of the app's own and a schedule. Each
    signal makes a claim, and the largest wins. With --queue-uri or --count-requests=false, COMMAND is a worker and
    gets no port, unless --count-requests or --app-metric is given.

    Two defaults differ from those listed under Policy: max-scale is ${LOCAL_DEFAULTS['max-scale']}, to protect this
    machine, and drain-quiet-period is ${LOCAL_DEFAULTS['drain-quiet-period']}.`,
  examples: [
    'tidegate run --target 5 --window 6s -- node app.js',
    "tidegate run --concurrency-limit 1 --max-scale 4 -- sh -c 'python3 -m http.server $PORT'",
    'tidegate run --queue-uri beanstalk://127.0.0.1:11300/mail --target-messages-per-worker 20 -- node worker.js',
    "tidegate run --target 5 --cpu-target 70% --schedule 'Mon-Fri 08:00-18:00 min-scale=2' -- node app.js",
  ],
  flags: {
    name: flag.withDefault(
      'name',
      revisionName,
      'default/app',
      'What the revision is called. A bare name is in default.',
    ),
    ...systemFlags,
    readinessPath: flag.optional(
      'readiness-path',
      values.matching('PATH', /^\/[!-~]*$/, 'a path that starts with / and has no spaces, such as /ready'),
      'A copy gets requests only while a GET of this answers with a status under 400.',
      { whenUnset: 'a copy is ready once it listens' },
    ),
    stopTimeoutMs: flag.optional('stop-timeout', values.duration(), 'How long a copy has from SIGTERM to SIGKILL.', {
      whenUnset: '10s, or drain-timeout for a worker',
    }),
    allow: flag.repeated(
      'allow',
      allowedServer,
      "A queue's or query's server with its credentials, or one that 'tidegate set' may name later. Prefer the environment variable.",
      { whenUnset: 'the servers that the policy names' },
    ),
    ...readingFlags,
  },
  takesRest: true,
  policy: policyFlags,
  async run({ flags, rest: command, annotations, log, signal }) {
    checkCommand(command);
    const watching = { allow: flags.allow, reading: readingOptions(flags) };
    await withSession({ revision: flags.name, ...watching, annotations, command, flags, log, signal }, () =>
      whenAborted(signal),
    );
  },
});
