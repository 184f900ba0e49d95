import { stepLength } from '@tidegate/client/start-values';
import { defineCommand, flag, jsonFlag, print } from '@tidegate/runtime';
import { warningOfHistoryProblem } from '../../connection/history-problem.ts';
import { bareNameFlag, readRevision } from '../../connection/revision-arguments.ts';
import { asText, rangeFlags } from '../../connection/time-flags.ts';
import { sourceArguments, sourceFlags, withClient } from '../../connection/with-client.ts';
import { findPeak, zoomedToWhatIsKnown } from './closer-look.ts';
import { describeRetention, formatHistory } from './report.ts';

const WIDTHS = { least: 40, usual: 80, most: 240 };

/** In a pipe, stderr is often still the terminal on which the chart will be read. */
function screenWidth({ COLUMNS } = process.env): number {
  const width = process.stdout.columns || Math.floor(Number(COLUMNS)) || process.stderr.columns || WIDTHS.usual;
  return Math.min(Math.max(width, WIDTHS.least), WIDTHS.most);
}

export const command = defineCommand({
  name: 'history',
  description: `Charts a revision's load, pods, failures, latency and claims, marks its conditions, schedules and changes
    of policy, and lists the changes that matter most. To see why one was made, give its time to
    'tidegate explain --at'.

    History is kept by the minute for 48 hours, and by ten minutes for 35 days unless --history-retention says
    otherwise. It outlives the revision. Time that nobody observed is unknown, and never zero.`,
  examples: [
    'tidegate history shop/web',
    'tidegate history shop/web --since 7d',
    'tidegate history shop/web --since 2026-01-31T02:00:00Z --until 2026-01-31T04:00:00Z --step 1m --json',
  ],
  positionals: ['NAMESPACE/NAME'],
  flags: {
    namespace: bareNameFlag,
    ...rangeFlags('a day before --until'),
    step: flag.optional('step', asText(stepLength), 'Whole minutes, and tens of minutes beyond the last 48 hours.', {
      whenUnset: 'one that gives up to 360 steps',
    }),
    json: { ...jsonFlag, help: 'Print a line of JSON for each step, known or not.' },
    ...sourceFlags,
  },
  run(invocation) {
    const { flags, positionals, log, signal } = invocation;
    const { since, until, step } = flags;
    const revision = readRevision(positionals[0] ?? '', flags.namespace);
    return withClient(invocation, (client) =>
      warningOfHistoryProblem(client, invocation, async () => {
        const asked = await client.getHistory(revision, { since, until, step, signal });
        if (flags.json) {
          for (const each of asked.steps) print(JSON.stringify(each));
          const limit = describeRetention(asked, Date.now());
          if (limit) log.warn(limit);
          return;
        }
        const history = since ? asked : await zoomedToWhatIsKnown(client, asked, { step, signal });
        const peakMs = await findPeak(client, history, signal);
        const view = { width: screenWidth(), nowMs: Date.now(), source: sourceArguments(flags) };
        print(formatHistory(history, { ...view, peakMs, askedSince: asked.since }));
      }),
    );
  },
});
