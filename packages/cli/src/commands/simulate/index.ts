import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { InputError, nearest, quote, values } from '@tidegate/base';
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
  readTraffic,
  type Scenario,
  scenarios,
  startTime,
  summaryOf,
  tableOf,
} from '@tidegate/simulator';
import { csvFlags } from '../../files/csv-flags.ts';
import { chunksOf, fileProblem, wholeCsv } from '../../files/input.ts';
import { createProgress } from './progress.ts';

const ownOr = (fallback: string) => ({ whenUnset: `the scenario's own; for a CSV, ${fallback}` });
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
  ...csvFlags,
};

type Given = FlagValues<typeof flags>;

async function findScenarios(source: string, given: Given): Promise<readonly Scenario[]> {
  if (source === 'all') return scenarios;
  const builtIn = scenarios.find(({ name }) => name === source);
  if (builtIn) return [builtIn];
  if (/^\w[\w-]*$/.test(source) && !existsSync(source)) {
    const guess = nearest(
      source,
      scenarios.map(({ name }) => name),
    );
    throw new InputError(`there is no scenario or file called ${quote(source)}; did you mean ${guess}?`);
  }
  const { description, ...traffic } = readTraffic(await wholeCsv(chunksOf(source)), given);
  const basics = { annotations: {}, app: DEFAULT_APP, replicas: 1, lateAfterMs: 500 };
  return [{ name: source === '-' ? 'stdin' : basename(source), description: `${description}.`, ...traffic, ...basics }];
}

function adjusted(scenario: Scenario, given: Given, changes: Annotations): Scenario {
  const { app } = scenario;
  const { cpuMs = app.cpuMs, waitMs = app.waitMs, cores = app.cores, startupMs = app.startupMs } = given;
  const { replicas = scenario.replicas, lateAfterMs = scenario.lateAfterMs, startMs = scenario.startMs } = given;
  if (cpuMs + waitMs === 0) throw new InputError('--cpu-time and --wait-time cannot both be 0');
  const annotations = withChanges(scenario.annotations, changes);
  return { ...scenario, annotations, replicas, lateAfterMs, startMs, app: { ...app, cpuMs, waitMs, cores, startupMs } };
}

function asText(comparison: Comparison): string {
  const { name, description } = comparison.scenario;
  const rows = tableOf(comparison).map((row) => row.map(printable));
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const table = rows.map((row) =>
    row.map((cell, at) => (at === 0 ? cell.padEnd(width(at)) : cell.padStart(width(at)))).join('  '),
  );
  const paragraph = (text: string) => wrap(printable(text));
  return [
    paragraph(`${name}: ${description}`),
    '',
    ...table,
    '',
    paragraph(assumptionsOf(comparison).join(' ')),
    '',
  ].join('\n');
}

function contendersOf(given: Given, changes: Annotations): Contender[] {
  if (given.compare.length > 0) return given.compare;
  const algorithm = changes[`${POLICY_PREFIX}algorithm`];
  return (algorithm ? [algorithm] : ['adaptive', 'knative', 'hpa']).flatMap((name) => contender.read(name) ?? []);
}

export const command = defineCommand({
  name: 'simulate',
  usage: 'SCENARIO|all|FILE.csv [flags]',
  positionals: ['[SCENARIO…]'],
  description: `Runs policies side by side on a model of a service, request by request. The scaler is the one that
    aggregators run, and its decisions start and stop the model's pods.

    Scenarios: ${scenarios.map(({ name }) => name).join(', ')}.

    A CSV has a row for each request (time, and optionally duration_ms), or a row for each step of time (time, and rps or
    requests). Describe your app with --cpu-time, --wait-time, --cores and --startup-time. Policy flags apply to every
    policy compared.`,
  examples: [
    'tidegate simulate soak --html soak.html',
    'tidegate simulate access.csv --wait-time 200ms --startup-time 20s --target 10',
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
    if (positionals.length === 0) throw new InputError('name a scenario or a CSV file; --list describes the scenarios');

    const chosen: Scenario[] = [];
    for (const source of positionals) chosen.push(...(await findScenarios(source, given)));
    const comparisons: Comparison[] = [];
    for (const scenario of chosen.map((each) => adjusted(each, given, annotations))) {
      const { progress, clear } = createProgress(scenario.name, log);
      const comparison = await compare(scenario, contendersOf(given, annotations), given.seed, {
        progress,
        signal,
      }).finally(clear);
      comparisons.push(comparison);
      if (!given.json) print(asText(comparison));
      else
        for (const result of comparison.results)
          print(JSON.stringify({ scenario: scenario.name, ...summaryOf(result) }));
    }
    if (!given.html) return;
    await writeFile(given.html, htmlReport(comparisons)).catch((cause) => {
      throw new Error(`cannot write ${given.html}: ${fileProblem(cause)}`, { cause });
    });
    log.info(`wrote ${given.html}`);
  },
});
