import { InputError, MINUTE_MS, quote, SECOND_MS } from '@tidegate/base';
import { NumberList, type Numbers, risingOrder } from '../reading/number-list.ts';
import { hasValue } from '../tables/numbers.ts';
import { type Column, findColumn, type Row, titlesOf } from '../tables/table.ts';
import { durationColumns, isPlainDuration, readDurationMs } from './duration-columns.ts';
import { OUTBOUND_CALL, outboundCallsAmong, reasonToLeaveOut } from './left-out.ts';
import { couldBeTraffic } from './rate-columns.ts';
import { Durations, requestLoad, roundingOf } from './requests.ts';
import { forEachRow, type TimedTable, unusedNote } from './timed-table.ts';
import type { Traffic } from './traffic.ts';

const STATUS = /^(http|res|response|downstream|httprequest|httpresponse|elb)?(status|statuscode)$|^responsecode$/;
const USER_AGENT = /useragent(original)?$/;
const PATH = /^(req|request|httprequest|httprequestrequest)?(path|uri|url)$|^request$/;
const START = /start|arriv|begin|creation/;
const END = /^end|finish|complet|^(timelocal|timeiso8601|msec)$/;
const EVERY_LINE = 'No field is a status or a duration, so every line was taken for a request.';
/** An export of metrics may lack a few rows. */
const LEAST_EVEN_SHARE = 0.75;

function isEvenlySpaced(timesMs: Numbers, { withRepeats }: { withRepeats: boolean }): boolean {
  let [previousMs, shortestMs, shortest, steps] = [Number.NaN, Infinity, 0, 0];
  for (const index of risingOrder(timesMs)) {
    const stepMs = Math.round(timesMs.at(index) - previousMs);
    previousMs = timesMs.at(index);
    if (stepMs === 0 && !withRepeats) return false;
    if (!(stepMs > 0)) continue;
    if (stepMs < shortestMs) [shortestMs, shortest] = [stepMs, 0];
    if (stepMs === shortestMs) shortest++;
    steps++;
  }
  return shortest > 1 && shortest >= LEAST_EVEN_SHARE * steps;
}

/** An export of metrics may have a status or a latency too, but its rows come at even steps. */
function refuseRates(
  { table, others }: TimedTable,
  timesMs: Numbers,
  { durations, hasMarks }: { durations: Column[]; hasMarks: boolean },
): void {
  if (table.format === 'CSV' && durations.some(isPlainDuration)) return;
  const unused = others.filter((column) => !durations.includes(column));
  const likely = unused.filter((column) => couldBeTraffic(table, column));
  const suspects = durations.length > 0 || hasMarks ? likely : unused;
  if (suspects.length === 0 || !isEvenlySpaced(timesMs, { withRepeats: likely.length > 0 })) return;
  const duration = durations[0] ? quote(durations[0].title) : 'none';
  throw new InputError(
    `the times are evenly spaced, as in a series of rates; call one of ${titlesOf(suspects)} rps or requests, ` +
      'or name it with --rate-column and say what it holds with --rate-unit. ' +
      `If each row is a request, give --duration-column ${duration}`,
  );
}

/** A line of a JSON log is written when its request ends, unless the field says otherwise. Cloud Logging's is the start. */
function stampsTheEnd({ table, time }: TimedTable): boolean {
  if (START.test(time.name) || findColumn(table, ['httprequestlatency'])) return false;
  return table.format === 'JSON' || END.test(time.name);
}

/** Tells what kind of row this is, if it is no load on a pod. */
function screenOf({ table, options }: TimedTable): (row: Row) => string | undefined {
  const textIn = (pattern: RegExp) => table.columns.find(({ name }) => pattern.test(name))?.textOf ?? (() => '');
  const [status, userAgent, path, cluster] = [
    textIn(STATUS),
    textIn(USER_AGENT),
    textIn(PATH),
    textIn(/^upstreamcluster$/),
  ];
  const isOutboundCall = outboundCallsAmong(table.sample.map(cluster));
  return (row) =>
    isOutboundCall(cluster(row))
      ? OUTBOUND_CALL
      : reasonToLeaveOut({ status: status(row), userAgent: userAgent(row), request: path(row) }, options);
}

/** Reads a table that has a row for each request. */
export async function readRequestTable(timed: TimedTable): Promise<Traffic> {
  const { table, time, times, readNumber, omissions, options } = timed;
  const columns = durationColumns(table, time, options);
  const status = table.columns.find(({ name }) => STATUS.test(name));
  const reasonOf = screenOf(timed);
  // An app's log has other events between its requests.
  const marks = table.format === 'JSON' ? [...columns.map(({ column }) => column), ...(status ? [status] : [])] : [];
  const isRequest = (row: Row) => marks.length === 0 || marks.some(({ textOf }) => hasValue(textOf(row)));

  const durations = new Durations();
  const lines = new NumberList();
  await forEachRow(timed, (row) => {
    if (!isRequest(row)) return omissions.unread(row.file, row.line, JSON.stringify(row.fields));
    const reason = reasonOf(row);
    if (reason) return omissions.leaveOut(reason);
    let durationMs: number | undefined;
    for (const column of columns) durationMs ??= readDurationMs(column, row, readNumber);
    times.add(row);
    durations.push(durationMs);
    lines.push(row.line);
  });
  const { timesMs, dateDoubt } = times.finish();

  const used = columns.map(({ column }) => column);
  if (!options.durationColumn) refuseRates(timed, timesMs, { durations: used, hasMarks: marks.length > 0 });

  const atEnd = columns.length > 0 && stampsTheEnd(timed);
  const startsMs = { length: timesMs.length, at: (index: number) => timesMs.at(index) - (durations.at(index) ?? 0) };
  const load = requestLoad(atEnd ? startsMs : timesMs, durations, roundingOf(timesMs, [MINUTE_MS, SECOND_MS]), lines);
  const sources = columns.map(({ column, unit }) => `${quote(column.title)}${unit ? ` (${unit})` : ''}`);
  const duration = sources.length > 0 ? ` and ${sources.join(' or else ')} as its duration` : '';
  return {
    ...load,
    dateDoubt,
    reading: `${timed.format}, with ${quote(time.title)} as a request's ${atEnd ? 'end' : 'start'}${duration}`,
    notes: [
      ...(table.format === 'JSON' && marks.length === 0 ? [EVERY_LINE] : []),
      ...load.notes,
      ...unusedNote(timed, used),
    ],
  };
}
