import { writeFile } from 'node:fs/promises';
import { InputError, values } from '@tidegate/base';
import type { Annotations } from '@tidegate/core';
import { POLICY_PREFIX, withChanges } from '@tidegate/core/policy';
import { defineCommand, type FlagValues, flag, jsonFlag, policyFlags, print, printable, wrap } from '@tidegate/runtime';
import {
  assumptionsOf,
  type Comparison,
  type Contender,
  compare,
  contender,
  DEFAULT_APP,
  htmlReport,
  objectiveContender,
  objectiveNotesOf,
  objectiveTableOf,
  type Result,
  type Scenario,
  scenarios,
  startTime,
  summaryOf,
  tableOf,
  verdictsOf,
} from '@tidegate/simulator';
import { fileProblem } from '../../files/input.ts';
import { trafficFlags } from '../../files/read-flags.ts';
import { filesFlag } from '../../manifests/sources.ts';
import { type Move, readMove } from './move.ts';
import { createProgress } from './progress.ts';
import { findSources, type Source } from './sources.ts';

const ownOr = (fallback: string) => ({ whenUnset: `the scenario's own; for a file, ${fallback}` });
const time = values.duration();

const flags = {
  compare: flag.repeated(
    'compare',
    contender,
    "A policy to run: adaptive, knative, hpa (a model of it, on the policy's metric) or hpa-cpu.",
    {
      whenUnset: 'adaptive, knative and hpa',
    },
  ),
  objectives: flag.optional(
    'compare-objectives',
    values.listOf(objectiveContender),
    'Run adaptive at each of these latency objectives, such as 200ms,300ms,1s, to see what each would cost.',
  ),
  files: { ...filesFlag, help: "A workload's manifests, to compare its own autoscaler with the converted policy." },
  workload: flag.optional(
    'workload',
    values.text('[NAMESPACE/]NAME'),
    'Which workload, if the manifests have several.',
  ),
  html: flag.optional('html', values.text('FILE'), 'Also write a report with charts to this file.'),
  json: jsonFlag,
  list: flag.switch('list', 'Describe the built-in scenarios.'),
  seed: flag.withDefault('seed', values.integer(0), '1', 'The same seed gives the same result.'),
  cpuMs: flag.optional('cpu-time', time, 'The CPU time of a request.', ownOr(`${DEFAULT_APP.cpuMs}ms`)),
  waitMs: flag.optional('wait-time', time, 'The rest of its time, spent waiting.', ownOr(`${DEFAULT_APP.waitMs}ms`)),
  cores: flag.optional('cores', values.integer(1, 256), 'The cores of a pod.', ownOr('1')),
  startupMs: flag.optional('startup-time', time, 'How long a pod takes to become ready.', ownOr('10s')),
  replicas: flag.optional('replicas', values.integer(0, 2000), 'The pods at the start.', ownOr('1')),
  lateAfterMs: flag.optional('late-after', time, 'The delay that makes a request late.', ownOr('500ms')),
  startMs: flag.optional('start', startTime, 'When the traffic begins, for a schedule.', {
    whenUnset: "the file's first time; with no date, on a Monday",
  }),
  ...trafficFlags,
};

type Given = FlagValues<typeof flags>;

function adjusted(scenario: Scenario, given: Given, changes: Annotations): Scenario {
  const { app } = scenario;
  const { cpuMs = app.cpuMs, waitMs = app.waitMs, cores = app.cores, startupMs = app.startupMs } = given;
  const { replicas = scenario.replicas, lateAfterMs = scenario.lateAfterMs, startMs = scenario.startMs } = given;
  if (cpuMs + waitMs === 0) throw new InputError('--cpu-time and --wait-time cannot both be 0');
  const annotations = withChanges(scenario.annotations, changes);
  return {
    ...scenario,
    annotations,
    replicas,
    lateAfterMs,
    startMs,
    dateDoubt: given.startMs === undefined ? scenario.dateDoubt : undefined,
    totalsOnly: !given.html,
    app: { ...app, cpuMs, waitMs, cores, startupMs },
  };
}

const paragraph = (text: string) => wrap(printable(text));

/** How a file was read stays on one line, the first, for whoever looks at no more. */
function headingOf({ scenario: { name, description }, file }: Source): string[] {
  const heading = `${name}: ${description}`;
  return file ? [heading, ...file.notes].map(printable) : [paragraph(heading)];
}

/** Its lines and a blank one, or nothing for an empty table. */
function aligned(table: string[][]): string[] {
  const rows = table.map((row) => row.map(printable));
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lines = rows.map((row) =>
    row.map((cell, at) => (at === 0 ? cell.padEnd(width(at)) : cell.padStart(width(at)))).join('  '),
  );
  return lines.length > 0 ? [...lines, ''] : [];
}

function asText(comparison: Comparison, move: Move | undefined): string {
  const tables = [tableOf(comparison), objectiveTableOf(comparison)].flatMap(aligned);
  const findings = [...objectiveNotesOf(comparison), ...(move ? [...verdictsOf(comparison), ...move.notes] : [])];
  const paragraphs = [...findings, assumptionsOf(comparison).join(' ')].flatMap((text) => [paragraph(text), '']);
  return ['', ...tables, ...paragraphs].join('\n');
}

function asJson({ scenario, file }: Source, result: Result): string {
  const reading = file && { read: scenario.description, unreadLines: file.unreadLines };
  return JSON.stringify({ scenario: scenario.name, ...summaryOf(result), ...reading });
}

function contendersOf(given: Given, changes: Annotations, move: Move | undefined): Contender[] {
  const named = [...(given.objectives ?? []), ...given.compare];
  if (move) return [...move.contenders, ...named];
  if (named.length > 0) return named;
  const algorithm = changes[`${POLICY_PREFIX}algorithm`];
  return (algorithm ? [algorithm] : ['adaptive', 'knative', 'hpa']).flatMap((name) => contender.read(name) ?? []);
}

export const command = defineCommand({
  name: 'simulate',
  usage: 'SCENARIO|all|FILE [flags]',
  positionals: ['[SCENARIO…]'],
  description: `Runs policies side by side on a model of a service, request by request. The scaler is the one that
    aggregators run, and its decisions start and stop the model's pods.

    Scenarios: ${scenarios.map(({ name }) => name).join(', ')}.

    A file is an access log (nginx, Apache, ingress-nginx, Envoy, Istio, AWS ALB or JSON lines), the reply to a Prometheus
    range query, Grafana's CSV, or a CSV with time and either duration_ms, rps or requests. It may be gzip, and - reads
    stdin. A folder is read as one file, and so is a log with its rotated parts.

    Describe your app with --cpu-time, --wait-time, --cores and --startup-time. Policy flags apply to every
    policy compared. With --latency-objective, each is also judged against that objective.`,
  examples: [
    'tidegate simulate soak --html soak.html',
    'tidegate simulate access.log* --startup-time 20s --target 10',
    'tidegate simulate access.log --cpu-time 20ms --wait-time 80ms --compare-objectives 200ms,300ms,1s',
    'tidegate simulate access.log -f shop.yaml --startup-time 20s',
    'kubectl logs deploy/shop -c istio-proxy | tidegate simulate -',
    'tidegate simulate bursts --compare adaptive --compare knative:scale-down-delay=3m',
  ],
  flags,
  policy: policyFlags,
  async run({ flags: given, positionals, annotations, log, signal }) {
    if (given.list) {
      for (const { name, description } of scenarios) {
        print(given.json ? JSON.stringify({ name, description }) : `${name}\n${wrap(description, '    ')}`);
      }
      return;
    }
    if (positionals.length === 0)
      throw new InputError('name a scenario or a file of traffic; --list describes the scenarios');

    if (given.files.includes('-') && positionals.includes('-')) {
      throw new InputError('stdin can give the traffic or the manifests, but not both');
    }
    if (given.workload && given.files.length === 0) throw new InputError('--workload needs manifests, given with -f');
    const move = given.files.length > 0 ? await readMove(given.files, given.workload, annotations, signal) : undefined;
    if (given.json) for (const note of move?.notes ?? []) log.warn(note);

    const comparisons: Comparison[] = [];
    const ignorePaths = annotations[`${POLICY_PREFIX}ignore-paths`]?.split(',').map((path) => path.trim());
    for (const source of await findSources(positionals, { ...given, ignorePaths }, log, signal)) {
      const scenario = adjusted(move?.applyTo(source.scenario) ?? source.scenario, given, annotations);
      if (!given.json) print(headingOf(source).join('\n'));
      else if (source.file) for (const line of headingOf(source)) log.info(line);

      const { progress, clear } = createProgress(scenario.name, log);
      const contenders = contendersOf(given, annotations, move);
      const comparison = await compare(scenario, contenders, given.seed, { progress, signal }).finally(clear);
      comparisons.push(comparison);
      if (given.json) {
        for (const note of objectiveNotesOf(comparison)) log.info(note);
        for (const result of comparison.results) print(asJson(source, result));
      } else {
        print(asText(comparison, move));
      }
    }
    if (!given.html) return;
    await writeFile(given.html, htmlReport(comparisons)).catch((cause) => {
      throw new Error(`cannot write ${given.html}: ${fileProblem(cause)}`, { cause });
    });
    log.info(`wrote ${given.html}`);
  },
});
