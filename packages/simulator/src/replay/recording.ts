import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { InputError } from '@tidegate/base';
import type { TapEvent } from '@tidegate/bus';
import type { Decision, Fleet, Stat } from '@tidegate/core';
import { completeStat } from '@tidegate/core/stat';
import type { RevisionName } from '@tidegate/protocol';
import { z } from 'zod';

const FORMAT = 'tidegate-recording';
const VERSION = 1;

const texts = z.record(z.string(), z.string());
const pods = z.int().nonnegative();
const header = z.object({ format: z.literal(FORMAT), version: z.int(), namespace: z.string(), name: z.string() });
const fleet = z.object({
  replicas: pods,
  readyReplicas: pods,
  readyPods: z.array(z.string()).optional(),
  troubledPods: z.array(z.object({ name: z.string(), problem: z.string() })).optional(),
  hasRun: z.boolean().optional(),
  routingControl: z.enum(['FULL', 'AROUND_ZERO', 'ALWAYS_PROXY', 'NEVER_PROXY']).optional(),
  constraints: z
    .array(z.object({ kind: z.enum(['HOLD', 'FLOOR', 'SHADOW', 'NOTICE']), code: z.string(), message: z.string() }))
    .optional(),
}) satisfies z.ZodType<Fleet>;
const FIELD_TYPES: Record<string, z.ZodType> = {
  number: z.number().nullable(),
  string: z.string(),
  boolean: z.boolean(),
  // The counts of latencies.
  array: z.array(z.number()),
  // The usage of CPU or memory, or the state of a queue.
  object: z.record(z.string(), z.union([z.number(), z.string(), z.boolean()])),
};
const typeOf = (zero: unknown) => FIELD_TYPES[Array.isArray(zero) ? 'array' : typeof zero];
const stat = z
  .object(Object.fromEntries(Object.entries(completeStat({})).map(([name, zero]) => [name, typeOf(zero)])))
  .partial();
const atMs = z.number();
const entry = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('state'),
    atMs,
    shard: z.string(),
    annotations: texts,
    defaults: texts,
    snapshot: z.base64(),
  }),
  z.object({
    kind: z.literal('report'),
    atMs,
    stat,
  }),
  z.object({ kind: z.literal('decision'), atMs, fleet, verdict: z.looseObject({ desiredReplicas: pods }) }),
]);

export const headerLine = ({ namespace, name }: RevisionName): string =>
  JSON.stringify({ format: FORMAT, version: VERSION, namespace, name });

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value || Number.isNaN(value));

export function eventLine(event: TapEvent): string {
  if (event.kind === 'state')
    return JSON.stringify({ ...event, snapshot: Buffer.from(event.snapshot).toString('base64') });
  if (event.kind === 'decision') return JSON.stringify(event);
  const stat = Object.fromEntries(Object.entries(event.stat).filter(([, value]) => isSet(value)));
  return JSON.stringify({ ...event, stat });
}

function eventOf(read: z.infer<typeof entry>): TapEvent {
  if (read.kind === 'state') return { ...read, snapshot: Buffer.from(read.snapshot, 'base64') };
  if (read.kind === 'decision') return { ...read, verdict: read.verdict as unknown as Decision };
  // JSON writes NaN as null. Such a report was refused live, and must be again.
  const fields = Object.entries(read.stat).map(([name, value]) => [name, value ?? Number.NaN]);
  return { ...read, stat: completeStat(Object.fromEntries(fields) as Partial<Stat>) };
}

function readLine<T>(schema: z.ZodType<T>, value: unknown, line: number, what: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  throw new InputError(
    `line ${line}: not ${what}: ${[issue?.path.join('.'), issue?.message].filter(Boolean).join(': ')}`,
  );
}

/**
 * A recording is JSON, one item a line: a header with the format's version, and then the events.
 * @param onCutShort Told of a last line that is not whole, as when the recorder was killed.
 */
export async function* readRecording(
  chunks: AsyncIterable<Buffer>,
  onCutShort: (line: number) => void,
): AsyncGenerator<{ revision: RevisionName; event: TapEvent; line: number }> {
  let revision: RevisionName | undefined;
  let brokenLine: number | undefined;
  let line = 0;
  for await (const text of createInterface({ input: Readable.from(chunks), crlfDelay: Infinity })) {
    line++;
    if (text.trim() === '') continue;
    if (brokenLine) throw new InputError(`line ${brokenLine}: not JSON; a recording has one item on each line`);
    let value: unknown;
    try {
      value = JSON.parse(text.trim());
    } catch {
      brokenLine = line;
      continue;
    }
    if (revision) {
      yield { revision, event: eventOf(readLine(entry, value, line, 'an event of a recording')), line };
      continue;
    }
    const { version, namespace, name } = readLine(header, value, line, "the start of a file from 'tidegate record'");
    if (version > VERSION)
      throw new InputError(`this recording has format version ${version}; upgrade Tidegate to read it`);
    revision = { namespace, name };
  }
  if (!revision) throw new InputError("this is not a file from 'tidegate record'");
  if (brokenLine) onCutShort(brokenLine);
}
