import { InputError, MINUTE_MS, parseDurationMs, quote, SECOND_MS } from '@tidegate/base';
import type { RateUnit } from '../reading/options.ts';
import { isNumber, splitUnit, valuesOf } from '../tables/numbers.ts';
import { type Column, chosenColumn, findColumn, type Table, titlesOf } from '../tables/table.ts';
import { looksLikeTotal } from './rates.ts';
import type { TimedTable } from './timed-table.ts';

const RATE_NAMES = [
  'rps',
  'rate',
  'qps',
  'requestspersecond',
  'requestrate',
  'requestss',
  'reqs',
  'reqsec',
  'requestssec',
];
const COUNT_NAMES = ['requests', 'count', 'requestcount', 'calls', 'invocations', 'hits'];

/** Grafana's, for its units of throughput and for its "short" numbers. */
const MULTIPLES: Record<string, number> = { '': 1, K: 1e3, k: 1e3, M: 1e6, Mil: 1e6, B: 1e9, Bil: 1e9 };
const CELL_UNIT =
  /^(Mil|Bil|[KkMB])? ?(?:((?:req|requests|ops|c|rd|wr|evt|msg)?\/(?:s|sec)|reqps|rps|qps|ops|cps)|((?:req|requests|ops|c|rd|wr|evt|msg)?\/(?:m|min)|reqpm|rpm|opm|cpm))?$/;
const PER_SECOND = /\b(rps|qps)\b|\b(req|reqs|requests?)( ?\/ ?| per )(s|sec|second)\b|\brequest rate\b/i;
const PER_MINUTE = /\brpm\b|\b(req|reqs|requests?)( ?\/ ?| per )(m|min|minute)\b/i;
/** A query that takes a rate on its way to something else: a ratio, a multiple, a latency, or the use of a resource. */
const OTHER_QUERY = /histogram_|\)\s*[*/]|[*/]\s*(sum|i?rate)|_(sum|bytes|bytes_total|seconds_total)\b/;
const LABEL_SET = /^[\w:]*\{.*\}$/;
/** A counter, or a query that counts over a time. */
const COUNTING = /\b(increase|i?delta|\w+_over_time)\(|_(total|count|bucket)\b/;
/** In a log these may mean something else, such as a rate of sampling. */
const VAGUE_RATE_NAMES = ['rate', 'reqs'];

export interface RateColumn {
  column: Column;
  unit: RateUnit;
  /** For a rate: the time in which that many requests come. */
  periodMs: number;
  /** The unit rests on nothing but a name such as `requests` or `rps`. */
  byName: boolean;
}

/** What `K req/s` says. It is `undefined` for a unit that is none of requests. */
export function readCellUnit(text: string): { multiple: number; periodMs: number | undefined } | undefined {
  const match = CELL_UNIT.exec(text);
  if (!match) return undefined;
  const [, multiple = '', perSecond, perMinute] = match;
  return { multiple: MULTIPLES[multiple] ?? 1, periodMs: perSecond ? SECOND_MS : perMinute ? MINUTE_MS : undefined };
}

/** The period that a column's values or its title state. */
function statedPeriodMs(table: Table, column: Column): number | undefined {
  const [amount, unit] = splitUnit(valuesOf(table, column)[0] ?? '');
  const cell = readCellUnit(unit);
  if (!cell || !isNumber(amount)) return undefined;
  const { title } = column;
  if (cell.periodMs || OTHER_QUERY.test(title)) return cell.periodMs;
  const window = /\bincrease\(.*\[(\w+)\]/.exec(title)?.[1];
  if (window) return parseDurationMs(window);
  const words = title.replaceAll('_', ' ');
  if (/\bi?rate\(/.test(title) || PER_SECOND.test(words)) return SECOND_MS;
  return PER_MINUTE.test(words) ? MINUTE_MS : undefined;
}

const holdsNumbers = (table: Table, column: Column) => isNumber(splitUnit(valuesOf(table, column)[0] ?? '')[0]);

/** `req/s` is a rate and `reqs` a count, though they have the same letters. */
const isNamedAsCount = ({ name, title }: Column) => COUNT_NAMES.includes(name) || /^reqs$/i.test(title);

/** Whether a column of what seems to be a log could give the traffic instead. */
export function couldBeTraffic(table: Table, column: Column): boolean {
  // Traefik's RequestCount numbers its lines.
  if (column.title === 'RequestCount' && findColumn(table, ['downstreamstatus'])) return false;
  const isNamedSo = ['value', ...RATE_NAMES, ...COUNT_NAMES].includes(column.name);
  return holdsNumbers(table, column) && (isNamedSo || statedPeriodMs(table, column) !== undefined);
}

/** Each bucket of a histogram includes those below it, so only `+Inf` has each request once. */
export const isLowerBucket = (title: string): boolean => /\ble="?[\d.]/.test(title);

function withoutLowerBuckets(columns: Column[]): Column[] {
  // A legend may give nothing but each bucket's bound.
  const areBounds = columns.some(({ title }) => title === '+Inf');
  const whole = columns.filter(({ title }) => !isLowerBucket(title) && !(areBounds && isNumber(title)));
  if (whole.length > 0 || columns.length === 0) return whole;
  throw new InputError(
    `only a histogram's bucket le="+Inf" has every request; export that, or choose one of ${titlesOf(columns)} with --rate-column NAME`,
  );
}

/** Only a clear name counts here, and not on the odd line of statistics that an app writes between its requests. */
function findRateAmongLogFields({ table, others }: TimedTable): Column[] {
  const rate = others.find(({ name }) => RATE_NAMES.includes(name) && !VAGUE_RATE_NAMES.includes(name));
  return rate && valuesOf(table, rate).length > table.sample.length / 2 ? [rate] : [];
}

function findRates(timed: TimedTable): Column[] {
  const { table, others, options } = timed;
  const chosen = options.rateColumns ?? [];
  const numeric = () => withoutLowerBuckets(others.filter((column) => holdsNumbers(table, column)));
  if (chosen.includes('all') && !findColumn(table, ['all'])) return numeric();
  if (chosen.length > 0) return [...new Set(chosen.map((title) => chosenColumn(table, title, '--rate-column')))];
  if (options.durationColumn) return [];

  const isLog = table.format === 'JSON' && others.some(({ name }) => /status|duration|method|msg|message/.test(name));
  if (isLog && !options.rateUnit) return findRateAmongLogFields(timed);
  const named = findColumn(table, [...RATE_NAMES, ...COUNT_NAMES]);
  if (named) return [named];
  const stated = withoutLowerBuckets(others.filter((column) => statedPeriodMs(table, column)));
  const found = stated.length === 0 && options.rateUnit ? numeric() : stated;
  // The series of one query are parts of a whole. Of other columns, one may be a total or only the errors.
  const metrics = new Set(found.map(({ title }) => LABEL_SET.test(title) && title.replace(/="[^"]*"/g, '')));
  if (found.length < 2 || (metrics.size === 1 && !metrics.has(false))) return found;
  const fix = 'choose with --rate-column NAME, or add them up with --rate-column all';
  throw new InputError(`${titlesOf(found)} could each be the rate of requests; ${fix}`);
}

/** A chosen column that states no unit is taken for requests a second, unless something speaks against that. */
function doubtAbout(table: Table, column: Column): string | undefined {
  if (OTHER_QUERY.test(column.title) || COUNTING.test(column.title)) return 'is not titled as a plain rate';
  const values = valuesOf(table, column);
  if (isNamedAsCount(column)) {
    const hasFractions = values.some(
      (text) => isNumber(text) && /[.,](\d\d?|\d{4,})$/.test(text) && !/[.,]0+$/.test(text),
    );
    return hasFractions ? undefined : 'could be a count or a rate';
  }
  const rises =
    !RATE_NAMES.includes(column.name) && looksLikeTotal({ length: values.length, at: (at) => Number(values[at]) });
  return rises ? 'only rises, as a counter does' : undefined;
}

/** The columns to add up. There are none where each row is a request. */
export function rateColumns(timed: TimedTable): RateColumn[] {
  const { rateColumns: chosen = [], rateUnit } = timed.options;
  return findRates(timed).map((column) => {
    if (rateUnit)
      return { column, unit: rateUnit, periodMs: rateUnit === 'minute' ? MINUTE_MS : SECOND_MS, byName: false };
    const statedMs = statedPeriodMs(timed.table, column);
    const isPlain = chosen.length === 0 && [...RATE_NAMES, ...COUNT_NAMES].includes(column.name);
    const doubt = !isPlain && !statedMs && doubtAbout(timed.table, column);
    if (doubt) {
      const fix = 'say what it holds with --rate-unit second, minute, step (a count) or total (a counter)';
      throw new InputError(`column ${quote(column.title)} ${doubt}; ${fix}`);
    }
    const isCount = isPlain && !statedMs && isNamedAsCount(column);
    const byName = isPlain && !splitUnit(valuesOf(timed.table, column)[0] ?? '')[1];
    return { column, unit: isCount ? 'step' : 'second', periodMs: statedMs ?? SECOND_MS, byName };
  });
}
