import { formatDuration, InputError, quote } from '@tidegate/base';
import { type Batch, openText, sampleLines, type Text, type TextFile } from '../reading/lines.ts';
import { Omissions } from '../reading/omissions.ts';
import type { ReadOptions } from '../reading/options.ts';
import { openCsv } from '../tables/csv.ts';
import { isObject, objectOn, openJsonLines, readDocument, tableOfList } from '../tables/json.ts';
import { nameOf, type Table } from '../tables/table.ts';
import { LOG_FORMATS, LONGEST_LOG_LINE, readAccessLog } from './logs/access-log.ts';
import { PROMETHEUS_REPLY, readPrometheus } from './prometheus.ts';
import { rateColumns } from './rate-columns.ts';
import { readRateTable } from './rate-table.ts';
import { readRequestTable } from './request-table.ts';
import { TIME_NAMES, timedTable } from './timed-table.ts';
import { NoTraffic, type Traffic } from './traffic.ts';

/** Docker's own files have each line that a container wrote inside a JSON object. */
function withoutEnvelopes(text: Text): Text {
  if (!/^\s*\{"log":"/.test(text.sample[0]?.texts[0] ?? '')) return text;
  const unwrap = (batch: Batch) => ({
    ...batch,
    texts: batch.texts.map((line) => String(objectOn(line)?.log ?? line).trimEnd()),
  });
  async function* batches() {
    for await (const batch of text.batches) yield unwrap(batch);
  }
  return { sample: text.sample.map(unwrap), batches: batches() };
}

function readTable(table: Table, omissions: Omissions, options: ReadOptions): Promise<Traffic> {
  const timed = timedTable(table, omissions, options);
  const rates = rateColumns(timed);
  return rates.length > 0 ? readRateTable(timed, rates) : readRequestTable(timed);
}

function unknownFormat(firstLine: string): InputError {
  if (firstLine.includes('\0') || firstLine.includes('\ufffd')) {
    return new InputError('it is not text in UTF-8, nor gzip; unpack it, or save it as CSV');
  }
  return new InputError(
    `${quote(firstLine)} starts no log that is known (nginx, Apache, Envoy, Istio, AWS or JSON), and no header row ` +
      'was found; a CSV needs a column called time, or one that is named with --time-column',
  );
}

/** The format is the one that fits most of the first lines. */
async function readText(text: Text, omissions: Omissions, options: ReadOptions): Promise<Traffic> {
  const lines = sampleLines(text).filter((line) => line.trim());
  const [first] = lines;
  if (first === undefined) throw new InputError('it is empty');

  const isReply = /^\s*[{[]/.test(first) && PROMETHEUS_REPLY.test(lines.join(''));
  if (isReply && !lines.slice(1).some((line) => line.startsWith('{"') && objectOn(first))) {
    return readPrometheus(await readDocument(text), options);
  }
  if (/^\s*(\{\s*$|\[\s*($|\{))/.test(first)) {
    const document = await readDocument(text);
    if (!Array.isArray(document) || !document.every(isObject) || document.length === 0) {
      throw new InputError("this JSON is neither a Prometheus range query's reply nor a list of objects");
    }
    return readTable(tableOfList(text.sample[0]?.file ?? '', document), omissions, options);
  }

  const fitting = (fits: (line: string) => unknown) => lines.filter(fits).length;
  const counts = LOG_FORMATS.map(({ pattern }) =>
    fitting((line) => line.length <= LONGEST_LOG_LINE && pattern.test(line)),
  );
  const most = Math.max(...counts);
  const format = LOG_FORMATS.find((_, at) => (counts[at] ?? 0) > most / 2);
  if (fitting(objectOn) > most) return readTable(openJsonLines(text, omissions), omissions, options);
  if (format) return readAccessLog(text, format, omissions, options);

  const csv = openCsv(text, options.timeColumn ? [nameOf(options.timeColumn), ...TIME_NAMES] : TIME_NAMES);
  if (!csv) throw unknownFormat(first);
  return readTable(csv, omissions, options);
}

/** Reads an access log, an export of metrics or a CSV. Several files are parts of one record, in any order. */
export async function readTraffic(
  files: readonly TextFile[],
  options: ReadOptions = {},
): Promise<Traffic & { unreadLines: number }> {
  const omissions = new Omissions({ namesFiles: files.length > 1 });
  const traffic = await readText(withoutEnvelopes(await openText(files)), omissions, options).catch((error) => {
    throw error instanceof NoTraffic ? new InputError([error.message, ...omissions.notes].join(' ')) : error;
  });
  return {
    ...traffic,
    description: `${traffic.description} over ${formatDuration(traffic.durationMs)}`,
    notes: [...traffic.notes, ...omissions.notes],
    unreadLines: omissions.unreadLines,
  };
}
