import { figure, InputError, listSome, percent, SECOND_MS } from '@tidegate/base';
import { createDateReader } from '../../reading/dates.ts';
import { sampleLines, type Text } from '../../reading/lines.ts';
import { NumberList, tidyMs } from '../../reading/number-list.ts';
import type { Omissions } from '../../reading/omissions.ts';
import type { ReadOptions } from '../../reading/options.ts';
import { Durations, requestLoad } from '../requests.ts';
import type { Traffic } from '../traffic.ts';
import { alb } from './alb.ts';
import { combined } from './combined.ts';
import { envoy } from './envoy.ts';
import type { LogFormat } from './format.ts';

/** The strictest first, since an Envoy line also passes for one in the common format. */
export const LOG_FORMATS = [envoy, alb, combined];
/** Twice what servers allow for a request's headers. A pattern's search of a longer line could take long. */
export const LONGEST_LOG_LINE = 128 * 1024;
const MOST_TALLIED = 1000;

/** How often each text came. */
class Tally {
  readonly #counts = new Map<string, { times: number }>();

  add(text: string): void {
    const entry = this.#counts.get(text);
    if (entry) entry.times++;
    // A copy, since a part of a line would keep all that was read with it in memory.
    else if (this.#counts.size < MOST_TALLIED) this.#counts.set(Buffer.from(text).toString(), { times: 1 });
  }

  get commonestFirst(): { text: string; times: number }[] {
    return [...this.#counts].map(([text, { times }]) => ({ text, times })).sort((a, b) => b.times - a.times);
  }
}

function refuseOtherColumns(format: LogFormat, options: ReadOptions): void {
  const { timeColumn, rateColumns, rateUnit, durationColumn, durationUnit } = options;
  const hasFixedDuration = format !== combined;
  const given = {
    '--time-column': timeColumn,
    '--rate-column': rateColumns?.[0],
    '--rate-unit': rateUnit,
    '--duration-column': hasFixedDuration && durationColumn !== 'none' && durationColumn,
    '--duration-unit': hasFixedDuration && durationUnit,
  };
  const flag = Object.entries(given).find(([, value]) => value)?.[0];
  if (flag) throw new InputError(`${flag} does not apply to ${format.name}, whose format settles that`);
}

function upstreamsNote(upstreams: Tally, requests: number): string[] {
  const shares = upstreams.commonestFirst.map(({ text, times }) => `${text} (${percent(times / requests)})`);
  if (shares.length < 2) return [];
  return [`${figure(shares.length)} upstreams are simulated as one app: ${listSome(shares)}. Use grep to keep one.`];
}

export async function readAccessLog(
  text: Text,
  format: LogFormat,
  omissions: Omissions,
  options: ReadOptions,
): Promise<Traffic> {
  refuseOtherColumns(format, options);
  const sample = sampleLines(text).filter(({ length }) => length <= LONGEST_LOG_LINE);
  const readLine = format.open(sample, options);
  const readDateMs = createDateReader(options.dateOrder ?? 'day-first');
  const [startsMs, durations] = [new NumberList(), new Durations()];
  const [usedFields, upstreams] = [new Tally(), new Tally()];
  const usesDurations = options.durationColumn !== 'none';
  let inWholeSeconds = true;

  function add(line: string): boolean {
    const request = line.length > LONGEST_LOG_LINE ? undefined : readLine(line);
    if (typeof request === 'string') omissions.leaveOut(request);
    if (typeof request !== 'object') return request !== undefined;
    const timeMs = readDateMs(request.time);
    if (timeMs === undefined) return false;
    inWholeSeconds &&= timeMs % SECOND_MS === 0;
    startsMs.push(tidyMs(timeMs - request.elapsedMs));
    durations.push(usesDurations ? request.durationMs : undefined);
    usedFields.add(request.fields);
    if (request.upstream) upstreams.add(request.upstream);
    return true;
  }
  for await (const { file, firstLine, texts } of text.batches) {
    texts.forEach((line, at) => {
      if (!add(line) && line.trim()) omissions.unread(file, firstLine + at, line);
    });
  }

  const load = requestLoad(startsMs, durations, inWholeSeconds ? SECOND_MS : 0);
  const [usual, ...rarer] = usedFields.commonestFirst;
  return {
    ...load,
    reading: `${format.name}, with ${usual?.text}`,
    notes: [
      ...rarer.map(({ text, times }) => `${figure(times)} of the lines had another layout, with ${text}.`),
      ...load.notes,
      ...upstreamsNote(upstreams, startsMs.length),
    ],
  };
}
