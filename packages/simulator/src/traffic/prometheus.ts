import { figure, InputError, listSome, MINUTE_MS, quote, SECOND_MS } from '@tidegate/base';
import { z } from 'zod';
import { NumberList } from '../reading/number-list.ts';
import type { RateUnit, ReadOptions } from '../reading/options.ts';
import { looksLikeTotal, rateLoad, ratesOfTotal, type Series, UNIT_WORDS } from './rates.ts';
import type { Traffic } from './traffic.ts';

/** What a reply has and no log does. `promtool query range -o json` prints only the list of series. */
export const PROMETHEUS_REPLY = /"resultType"\s*:|"values"\s*:\s*\[\s*\[|"status"\s*:\s*"error"\s*,\s*"errorType"/;

const reply = z.object({
  error: z.string().optional(),
  warnings: z.array(z.string()).default([]),
  data: z.object({ resultType: z.string(), result: z.unknown() }).optional(),
});
// The points are checked as they are read, since a checked copy of millions would double the memory.
const matrix = z.array(
  z.object({ metric: z.record(z.string(), z.string()).default({}), values: z.custom<unknown[]>(Array.isArray) }),
);
type Result = z.infer<typeof matrix>[number];

function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  throw new InputError(`not the reply to a Prometheus range query: ${issue?.path.join('.')}: ${issue?.message}`);
}

function resultsOf(document: unknown): { results: Result[]; warnings: string[] } {
  if (Array.isArray(document)) return { results: checked(matrix, document), warnings: [] };
  const { error, warnings, data } = checked(reply, document);
  if (error || !data) throw new InputError(`Prometheus answered with no data: ${quote(error ?? '')}`);
  if (data.resultType !== 'matrix') {
    throw new InputError(`this is a ${quote(data.resultType)}, of one moment; ask /api/v1/query_range instead`);
  }
  return { results: checked(matrix, data.result), warnings };
}

function titleOf({ metric: { __name__ = '', ...labels } }: Result): string {
  const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
  return `${__name__}{${pairs.join(',')}}`;
}

/** A series is chosen by the value of any of its labels, alone or as `label=value`. */
function choose(results: Result[], wanted: readonly string[]): Result[] {
  // Each bucket of a histogram includes those below it.
  const whole = results.filter(({ metric }) => (metric.le ?? '+Inf') === '+Inf');
  if (whole.length === 0) throw new InputError('the reply has no series of requests; check the query and its range');
  if (wanted.length === 0 || wanted.includes('all')) return whole;
  const has = ({ metric }: Result, text: string) =>
    Object.entries(metric).some(([label, value]) => [value, `${label}=${value}`].includes(text.replaceAll('"', '')));
  const absent = wanted.find((text) => !whole.some((result) => has(result, text)));
  if (absent === undefined) return whole.filter((result) => wanted.some((text) => has(result, text)));
  throw new InputError(
    `--rate-column: no series has the label ${quote(absent)}; there are ${listSome(whole.map(titleOf))}`,
  );
}

function seriesOf(result: Result, onMissing: () => void): Series {
  const [timesMs, values]: [number[], number[]] = [[], []];
  for (const point of result.values) {
    const [seconds, text] = Array.isArray(point) ? point : [];
    const [timeMs, value] = [Math.round(Number(seconds ?? Number.NaN) * SECOND_MS), Number(text)];
    if (Number.isFinite(timeMs) && /^(NaN|[+-]?Inf|null|)$/.test(String(text))) {
      onMissing();
    } else if (Number.isFinite(timeMs + value) && value >= 0) {
      timesMs.push(timeMs);
      values.push(value);
    } else {
      throw new InputError(
        `${quote(JSON.stringify(point))} in ${titleOf(result)} is not a time and a number from 0 up`,
      );
    }
  }
  return { timesMs, values } as Series;
}

/** The reply does not hold its query, but a function such as `rate` drops the metric's name. */
function unitOf(result: Result, { values }: Series): RateUnit {
  const name = result.metric.__name__;
  const fix = 'query a rate, such as sum(rate(http_requests_total[1m])), or say what it is with --rate-unit';
  if (name === undefined) {
    if (looksLikeTotal(values))
      throw new InputError(`${titleOf(result)} only rises, as a counter does; ${fix} total or second`);
    return 'second';
  }
  if (/(^|[_:])(i?rate\d*[smh]?|rps|qps|per_second)($|[_:])/.test(name)) return 'second';
  if (/(_total|_count|_bucket)$/.test(name) && !/(seconds|bytes)_total$/.test(name)) return 'total';
  throw new InputError(`${quote(name)} is not named as a rate or a counter of requests; ${fix}`);
}

/** The series are added up. One that has no value at some time, as before its pod began, adds nothing then. */
export function readPrometheus(document: unknown, options: ReadOptions): Traffic {
  const { results, warnings } = resultsOf(document);
  const chosen = choose(results, options.rateColumns ?? []);
  const sums = new Map<number, number>();
  const units = new Set<RateUnit>();
  let missing = 0;
  for (const result of chosen) {
    const series = seriesOf(result, () => missing++);
    const unit = options.rateUnit ?? unitOf(result, series);
    const { timesMs, values } = unit === 'total' ? ratesOfTotal(series) : series;
    const scale = unit === 'minute' ? SECOND_MS / MINUTE_MS : 1;
    for (let at = 0; at < timesMs.length; at++) {
      sums.set(timesMs.at(at), (sums.get(timesMs.at(at)) ?? 0) + values.at(at) * scale);
    }
    units.add(unit);
  }

  const [timesMs, values] = [new NumberList(), new NumberList()];
  for (const timeMs of Float64Array.from(sums.keys()).sort()) {
    timesMs.push(timeMs);
    values.push(sums.get(timeMs) as number);
  }
  const load = rateLoad({ timesMs, values }, units.has('step') ? 'count' : 'rate');
  const titles = listSome(chosen.map(titleOf));
  const which = chosen.length > 1 ? `the sum of ${figure(chosen.length)} series (${titles})` : `the series ${titles}`;
  return {
    ...load,
    reading: `a Prometheus range query, with ${which} as ${[...units].map((unit) => UNIT_WORDS[unit]).join(' or ')}`,
    notes: [
      ...load.notes,
      ...(chosen.length < results.length ? [`Not used: ${figure(results.length - chosen.length)} of the series.`] : []),
      ...(missing > 0 ? [`Left out: ${figure(missing)} of the values, for being NaN or infinite.`] : []),
      ...warnings.map((warning) => `Prometheus warned: ${quote(warning)}`),
    ],
  };
}
