import { InputError, parseGoDurationMs, quote, SECOND_MS } from '@tidegate/base';
import { type DurationUnit, type ReadOptions, UNIT_MS } from '../../reading/options.ts';
import { ANSWERED_BY_PROXY, neededNoUpstream, reasonToLeaveOut } from '../left-out.ts';
import { sumOfSecondsMs } from '../requests.ts';
import { IN_QUOTES, type LogFormat, type LoggedRequest } from './format.ts';

/** The common format, then the two fields that make it the combined one, then whatever its owner added. */
const LINE = new RegExp(
  String.raw`\[(\d[^\]]{16,40})\]\s+(?:\S+\s+)??"(${IN_QUOTES})"\s+(\d{3})\s+(?:\d+|-)` +
    String.raw`(?:\s+"${IN_QUOTES}"\s+"(${IN_QUOTES})")?(?=\s|$)(.*)`,
);
/** The number of the first added field, counted from the client's address with each quoted or bracketed one as one. */
const FIRST_ADDED = { common: 8, combined: 10 };

/** A value for each upstream that was tried. */
const LIST = String.raw`[^\s,]+(?:(?:, | : )[^\s,]+)*`;
const FIELD = new RegExp(String.raw`(?:([a-zA-Z_]+)[=:])?(?:"(${IN_QUOTES})"|\[([^\]]*)\]|(${LIST}))`, 'g');
/** Older versions have no second pair of brackets. */
const INGRESS = new RegExp(String.raw`^\s+\d+ (\d+\.\d+) \[([^\]]*)\] (?:\[[^\]]*\] )?(${LIST}) ${LIST} (${LIST})`);
/** nginx writes every duration with three decimals. `$msec` has them too, but ten digits before. */
const NGINX_SECONDS = /^\d{1,6}\.\d{3}$/;
const NUMBER = /^\d+(\.\d+)?$/;
const TOTAL_NAME = /^(rt|request_?time|req_?time)$/i;
const UPSTREAM_NAME = /^(urt|upstream_(response_)?time)$/i;
const DURATION_NAME = /time|dur|latency|elapsed|took|^D$/i;
/** A typical request does not take 10 seconds, so a larger whole number is in microseconds. */
const LEAST_MICROSECONDS = 10_000;

const AT_END = "the time in brackets as a request's end";
const AT_START = "the time in brackets as a request's start";
const INGRESS_FIELDS = `${AT_END} and ingress-nginx's $upstream_response_time (s) as its duration`;

interface Field {
  name: string | undefined;
  number: number;
  value: string;
}

type Timing = Omit<LoggedRequest, 'time'>;

function addedFields({ 4: userAgent, 5: added = '' }: RegExpExecArray): Field[] {
  const first = userAgent === undefined ? FIRST_ADDED.common : FIRST_ADDED.combined;
  const fields: Field[] = [];
  for (let match = FIELD.exec(added); match; match = FIELD.exec(added)) {
    fields.push({ name: match[1], number: first + fields.length, value: match[2] ?? match[3] ?? match[4] ?? '' });
  }
  return fields;
}

const mayBeDuration = ({ name, value }: Field) =>
  NUMBER.test(value) && Number(value) < 1e9 && (name === undefined || DURATION_NAME.test(name));

function durationOf(value: string, unit: DurationUnit | undefined): number | undefined {
  if (!unit) return parseGoDurationMs(value);
  if (unit === 's') return sumOfSecondsMs(value);
  return NUMBER.test(value) ? Number(value) * UNIT_MS[unit] : undefined;
}

/** Only nginx writes seconds with decimals. It stamps a request when it ends, and Apache and Traefik when it starts. */
function timingOf({ name, number, value }: Field, unit: DurationUnit | undefined): Timing {
  const durationMs = durationOf(value, unit);
  if (durationMs === undefined) return UNTIMED;
  const isNginx = unit === 's' && value.includes('.');
  const source = `${name ?? `field ${number}`}${unit ? ` (${unit})` : ''}`;
  const fields = `${isNginx ? AT_END : AT_START} and ${source} as its duration`;
  return { fields, elapsedMs: isNginx ? durationMs : 0, durationMs };
}

const UNTIMED: Timing = { fields: "the time in brackets as a request's time", elapsedMs: 0, durationMs: undefined };

const hasUnit = ({ value }: Field) => /^[\d.]+(ns|us|µs|ms|s)$/.test(value);

/** The duration that shows itself by its name or its form. */
function evidentTiming(fields: Field[]): Timing | undefined {
  let total: Field | undefined;
  let upstream: Field | undefined;
  for (const field of fields) {
    if (field.name && UPSTREAM_NAME.test(field.name)) upstream = field;
    else if (field.name && !TOTAL_NAME.test(field.name) && !DURATION_NAME.test(field.name)) continue;
    // The whole request takes at least as long as any part of it.
    else if (NGINX_SECONDS.test(field.value) && !(Number(total?.value) >= Number(field.value))) total = field;
  }
  const whole = total && timingOf(total, 's');
  const atUpstream = upstream && NGINX_SECONDS.test(upstream.value.split(/[, ]/)[0] ?? '') && timingOf(upstream, 's');
  if (atUpstream) return { ...atUpstream, elapsedMs: whole?.elapsedMs ?? atUpstream.elapsedMs };
  const withUnit = whole ? undefined : fields.find(hasUnit);
  return withUnit ? timingOf(withUnit, undefined) : whole;
}

/** The unit of a lone whole number after the usual fields, where its size shows it to be Apache's `%D`. */
function evidentUnit(sample: Field[][]): DurationUnit | undefined {
  const values = sample.flatMap((fields) => fields.filter(mayBeDuration).map(({ value }) => Number(value)));
  return values.filter((value) => value >= LEAST_MICROSECONDS).length > values.length / 2 ? 'us' : undefined;
}

function findTiming(sample: Field[][], { durationColumn, durationUnit }: ReadOptions): (fields: Field[]) => Timing {
  if (durationColumn === 'none') return () => UNTIMED;
  if (durationColumn) {
    const isChosen = ({ name, number }: Field) => name === durationColumn || String(number) === durationColumn;
    if (!sample.some((fields) => fields.some(isChosen))) {
      const known = (sample[0] ?? []).map(({ name, number, value }) => `${name ?? number} (${quote(value)})`);
      const choices = known.length > 0 ? `after the usual ones come ${known.join(', ')}` : 'it has only the usual ones';
      throw new InputError(`--duration-column: the log has no field ${quote(durationColumn)}; ${choices}`);
    }
    return (fields) => {
      const field = fields.find(isChosen);
      if (!field) return UNTIMED;
      return timingOf(field, hasUnit(field) ? undefined : (durationUnit ?? (field.value.includes('.') ? 's' : 'us')));
    };
  }
  const loneUnit = durationUnit ?? evidentUnit(sample);
  const isTimed = sample.some((fields) => evidentTiming(fields));
  return (fields) => {
    const evident = evidentTiming(fields);
    if (evident || isTimed) return evident ?? UNTIMED;
    const [field, another] = fields.filter(mayBeDuration);
    if (!field) return UNTIMED;
    if (loneUnit && !another) return timingOf(field, loneUnit);
    const name = field.name ?? field.number;
    throw new InputError(
      `field ${name}, ${quote(field.value)}, could be a size or a duration; give --duration-column ${name} ` +
        "for microseconds (Apache's %D), with --duration-unit for another unit, or --duration-column none",
    );
  };
}

function ingressTiming([, total, service, address, atUpstream = '']: RegExpExecArray, status: string): Timing | string {
  if (address === '-' && neededNoUpstream(status)) return ANSWERED_BY_PROXY;
  const durationMs = sumOfSecondsMs(atUpstream);
  return { fields: INGRESS_FIELDS, elapsedMs: Number(total) * SECOND_MS, durationMs, upstream: service || undefined };
}

export const combined: LogFormat = {
  name: 'an nginx or Apache log',
  pattern: LINE,
  open(sample, options) {
    const matches = sample.map((line) => LINE.exec(line)).filter((match) => match !== null);
    const timingFrom = findTiming(matches.map(addedFields), options);
    return (line) => {
      const match = LINE.exec(line);
      if (!match) return undefined;
      const [, time = '', request = '', status = '', userAgent = '', added = ''] = match;
      const reason = reasonToLeaveOut({ status, userAgent, request }, options);
      if (reason) return reason;
      const ingress = options.durationColumn ? null : INGRESS.exec(added);
      const timing = ingress ? ingressTiming(ingress, status) : timingFrom(addedFields(match));
      if (typeof timing === 'string') return timing;
      const { fields, elapsedMs, durationMs, upstream } = timing;
      return { fields, time, elapsedMs, durationMs, upstream };
    };
  },
};
