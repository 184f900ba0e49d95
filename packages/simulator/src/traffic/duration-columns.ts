import { InputError, parseGoDurationMs, quote } from '@tidegate/base';
import { type DurationUnit, type ReadOptions, UNIT_MS } from '../reading/options.ts';
import { hasValue, isNumber, type NumberReader, splitUnit, valuesOf } from '../tables/numbers.ts';
import { type Column, cellError, chosenColumn, findColumn, type Row, type Table, titlesOf } from '../tables/table.ts';
import { sumOfSecondsMs } from './requests.ts';

const STEMS = ['duration', 'latency', 'service', 'servicetime', 'responsetime'];
const SUFFIXES: Record<string, DurationUnit> = { ms: 'ms', milliseconds: 'ms', s: 's', seconds: 's' };
const PLAIN_NAMES = Object.keys(SUFFIXES).flatMap((suffix) => STEMS.map((stem) => stem + suffix));
/** nginx's and the ALB's, all in seconds. The upstream's time leaves out a slow client, so it comes first. */
const PROXY_NAMES = ['upstreamresponsetime', 'targetprocessingtime', 'requesttime'];
const LIKE_A_DURATION =
  /duration|latency|elapsed|took(ms|us|ns|s|millis|secs?|seconds|time|timems)?$|timetaken|^dur(ms|us|ns|s)?$|^rt$|(req|request|resp|response|service|process|processing|exec|execution|upstream|total)time/;
/** A limit or a moment, whose name begins like a duration's. */
const NO_DURATION = /time(out|stamp|zone|limit|utc|unix|epoch)|(limit|budget|threshold)(ms|s|seconds)?$/;
const TITLE_UNITS: [RegExp, DurationUnit][] = [
  [/(^|[^a-z])(ms|msecs?|millis|milliseconds)\W*$/, 'ms'],
  [/(^|[^a-z])([uµμ]s|usecs?|micros|microseconds)\W*$/, 'us'],
  [/(^|[^a-z])(ns|nanos|nanoseconds)\W*$/, 'ns'],
  [/(^|[^a-z])(s|secs?|seconds)\W*$/, 's'],
];
/** Whole numbers above this, where a proxy would write seconds with decimals, are likelier to be in a smaller unit. */
const MOST_WHOLE_SECONDS = 60;
/** Few apps usually take longer than this many seconds, and many take longer than this many milliseconds. */
const MOST_USUAL_SECONDS = 3;
/** A proxy always writes three decimals, which elsewhere could be thousands. */
const PROXY_SECONDS = /^\d+\.\d{3}$/;
const SEVERAL_UPSTREAMS = /^[\d.-]+((, | : )[\d.-]+)+$/;

/** Programs whose logs give a duration with no unit, and the other fields by which they are known. */
const PROGRAMS: { duration: string; unit: DurationUnit; marks: string[] }[] = [
  // Caddy
  { duration: 'duration', unit: 's', marks: ['ts', 'request.uri'] },
  // Envoy and Istio
  { duration: 'duration', unit: 'ms', marks: ['response_flags'] },
  { duration: 'duration', unit: 'ms', marks: ['start_time', 'response_code'] },
  { duration: 'upstream_service_time', unit: 'ms', marks: [] },
  // Traefik
  { duration: 'Duration', unit: 'ns', marks: ['DownstreamStatus'] },
  { duration: 'OriginDuration', unit: 'ns', marks: [] },
  // pino-http and Fastify
  { duration: 'responseTime', unit: 'ms', marks: ['res.statusCode'] },
  // The Elastic Common Schema
  { duration: 'event.duration', unit: 'ns', marks: [] },
];

export interface DurationColumn {
  column: Column;
  /** Unset where each value has its own. */
  unit: DurationUnit | undefined;
}

/** `12 ms`, `0.25s` or `1m30s`. */
const withUnitMs = (text: string) =>
  parseGoDurationMs(
    text
      .replace(' ', '')
      .replace('μ', 'µ')
      .replace(/mins?$/, 'm'),
  );

const isDuration = (text: string) =>
  isNumber(splitUnit(text)[0]) || SEVERAL_UPSTREAMS.test(text) || withUnitMs(text) !== undefined;

function programOf({ columns }: Table, { title }: Column) {
  const has = (mark: string) => columns.some((column) => column.title === mark);
  return PROGRAMS.find(({ duration, marks }) => duration === title && marks.every(has));
}

/** Apps borrow a proxy's names for their milliseconds. */
function looksLikeSeconds(values: string[]): boolean {
  const known = values.filter((text) => Number(text) !== -1);
  const areMost = (some: unknown[]) => some.length >= known.length / 2;
  if (areMost(known.filter((text) => PROXY_SECONDS.test(text) || SEVERAL_UPSTREAMS.test(text)))) return true;
  const numbers = known.map((text) => Number(text.replace(',', '.')));
  if (numbers.every(Number.isInteger) && numbers.some((value) => value > MOST_WHOLE_SECONDS)) return false;
  return areMost(numbers.filter((value) => value <= MOST_USUAL_SECONDS));
}

function unitOf(table: Table, column: Column): DurationUnit | undefined {
  const words = column.title.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  const named = TITLE_UNITS.find(([pattern]) => pattern.test(words))?.[1];
  const stem = STEMS.findLast((each) => column.name.startsWith(each));
  const unit = named ?? (stem ? SUFFIXES[column.name.slice(stem.length)] : undefined) ?? programOf(table, column)?.unit;
  if (unit || !PROXY_NAMES.some((name) => column.name.endsWith(name))) return unit;
  return looksLikeSeconds(valuesOf(table, column)) ? 's' : undefined;
}

/** Such as `duration_ms`, which in a CSV says that each row is a request. */
export const isPlainDuration = ({ name }: Column): boolean => PLAIN_NAMES.includes(name);

function findDurations(table: Table, time: Column): Column[] {
  const plain = findColumn(table, PLAIN_NAMES);
  if (plain) return [plain];
  const likely = table.columns.filter((column) => {
    const isNamedSo = LIKE_A_DURATION.test(column.name) || column.name === 'service';
    return isNamedSo && !NO_DURATION.test(column.name) && column !== time && valuesOf(table, column).some(isDuration);
  });
  const ofProxy = PROXY_NAMES.flatMap((name) => likely.find((column) => column.name.endsWith(name)) ?? []);
  if (ofProxy.length > 0) return ofProxy;
  const ofProgram = likely.find((column) => /^duration$/i.test(column.title) && programOf(table, column));
  if (ofProgram) return [ofProgram];
  if (likely.length < 2) return likely;
  throw new InputError(`${titlesOf(likely)} could each be the duration; choose with --duration-column NAME, or none`);
}

/** The columns of a request's duration. The first that has a value counts. */
export function durationColumns(table: Table, time: Column, options: ReadOptions): DurationColumn[] {
  const { durationColumn, durationUnit } = options;
  if (durationColumn === 'none') return [];
  const found = durationColumn
    ? [chosenColumn(table, durationColumn, '--duration-column')]
    : findDurations(table, time);
  return found.map((column) => {
    const values = valuesOf(table, column);
    const bringUnits = values.some((text) => splitUnit(text)[1]) && !values.some((text) => Number(text) > 0);
    const unit = bringUnits ? undefined : (durationUnit ?? unitOf(table, column));
    if (unit || bringUnits) return { column, unit };
    const fix = 'give --duration-unit s, ms, us or ns, or --duration-column none';
    throw new InputError(
      `column ${quote(column.title)} has no unit; call it duration_ms or duration_seconds, or ${fix}`,
    );
  });
}

export function readDurationMs({ column, unit }: DurationColumn, row: Row, readNumber: NumberReader) {
  const text = column.textOf(row);
  // A load balancer writes -1 where no target answered.
  if (!hasValue(text) || Number(text) === -1) return undefined;
  const isProxys = PROXY_NAMES.includes(column.name) && PROXY_SECONDS.test(text);
  if (unit === 's' && (isProxys || SEVERAL_UPSTREAMS.test(text))) return sumOfSecondsMs(text);
  const [amount, ownUnit] = splitUnit(text);
  if (!ownUnit && unit) return (readNumber(column, row, amount) as number) * UNIT_MS[unit];
  const unitMs = ownUnit && isNumber(amount) ? withUnitMs(`1${ownUnit}`) : undefined;
  const durationMs = unitMs ? (readNumber(column, row, amount) as number) * unitMs : withUnitMs(text);
  if (durationMs === undefined) throw cellError(column, row, 'is not a duration such as 250ms or 1.5s');
  return durationMs;
}
