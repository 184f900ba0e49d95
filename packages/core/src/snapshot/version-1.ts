// Version 1 saved lists of numbers by position. This file gives each position its name, and is never added to.
import type { Part, Sections } from './saved.ts';

/** For each section: the lengths of its lists, and its texts. */
type Index = Record<string, [lengths: Record<string, number>, texts?: string[]]>;
type Reader = (numbers: number[], texts: string[]) => Part;

const every = <Item>(items: Item[], step: number, first: number) => items.filter((_, at) => at % step === first);

const fields =
  (names: string): Reader =>
  (numbers) =>
    Object.fromEntries(numbers.map((value, at) => [names.split(' ')[at], value]));

const rows =
  (names: string): Reader =>
  (numbers) =>
    Object.fromEntries(names.split(' ').map((name, at, all) => [name, every(numbers, all.length, at)]));

const list: Reader = (values) => ({ values });
const scores: Reader = (all) => ({ podSeconds: all.slice(0, all.length / 2), waited: all.slice(all.length / 2) });
const window: Reader = ([width = 0, total = 0, last = 0, ...newestFirst]) => ({ width, total, last, newestFirst });
const level = fields('mean weight noise previous surprise runTotal runWeight');
const FIGURES = 'concurrency queued directRps proxiedRps activatorRps completed serviceSeconds rejected pods basicPods';

const senders: Reader = (numbers, texts) => {
  const columns = rows(`flags sequence coveredUntilMs receivedMs periodMs running waiting ${FIGURES}`)(numbers, texts);
  const flag = (bit: number) => (columns.flags as number[]).map((flags) => (flags & (1 << bit)) !== 0);
  const flags = { isActivator: flag(0), draining: flag(1), busy: flag(2), replaced: flag(3) };
  return { ...columns, ...flags, name: every(texts, 2, 0), instanceId: every(texts, 2, 1) };
};

/** Any other list stays a list. */
const READERS: Record<string, Reader> = {
  'clock.steady': fields('lastMs offsetMs'),
  'scaler.asleep': fields('asleep'),
  'guard.fleet': fields('replicas scaledAtMs unwantedSinceMs awaitsInitialScale'),
  'guard.trust': fields('blindSinceMs trustedFromMs'),
  'guard.removals': rows('firstMs lastMs pods fromReplicas'),
  'guard.router': fields('shortAtMs proxiedSinceMs'),
  'requests.latest': fields('second concurrency rps loadSeenMs missedSeconds'),
  'ledger.ledger': fields('firstHeardMs missedSeconds accountedThrough countedAhead'),
  'ledger.open': ([closedThrough = 0, ...rest]) => ({ closedThrough, ...rows(`second reported ${FIGURES}`)(rest, []) }),
  'ledger.senders': senders,
  'readings.reading': (numbers, [watcher = '', error = '']) => ({
    ...fields('ready inFlight readAtMs validForMs sequence')(numbers, []),
    watcher,
    error,
  }),
  'queue.arrivals': rows('fromMs toMs messages'),
  'queue.jobTime': fields('workerSeconds jobs seconds measuredMs'),
  'queue.workers': fields('readyWorkers'),
  'queue.tellsArrivals': fields('tellsArrivals'),
  'knative.concurrency': window,
  'knative.rps': window,
  'knative.concurrencyInPanic': window,
  'knative.rpsInPanic': window,
  'knative.panic': fields('atMs peak'),
  'knative.step': fields(
    'atMs ready concurrency rps panicLoad stablePods panicPods panicAtMs undelayed replicas seenSeconds',
  ),
  'adaptive.concurrency': window,
  'adaptive.rps': window,
  'adaptive.workload': fields('second busySecond busySeconds pressingRps pods queued'),
  'adaptive.heldPods': fields('pods'),
  'adaptive.arrivals': level,
  'adaptive.inFlightLevel': level,
  'adaptive.inFlight': fields('latest expected catchingUpSeconds clients'),
  'adaptive.serviceLevel': level,
  'adaptive.serviceTime': fields('running stillSeconds congested pilingSeconds saturatedSeconds usualSeconds strained'),
  'adaptive.standingQueue': fields('inFlight seconds'),
  'adaptive.trend': fields('weight age ageSquared rate ageRate noise rateSquared'),
  'adaptive.capacity': fields(
    'rps overrun ageSeconds baselineSeconds baselineRequests comfortableRps carriedRps trialPods trialShrank ' +
      'trialSeconds trialRequests trialServiceSeconds priorPods priorSeconds kneeRps kneeRise',
  ),
  'adaptive.startup': fields('awaited sinceMs samples latest second third replicas ready progressMs'),
  'adaptive.rhythm': fields(
    'calmRps onset total seconds gap period anchor beats jitter length rps latestSpell previousSpell earlierSpell',
  ),
  'adaptive.pod': fields('inSidecars watchedSecond'),
  'adaptive.hindsight': fields('margin reserve requests seconds forecastAt reserveUsedAt'),
  'adaptive.margins': scores,
  'adaptive.reserves': scores,
  'adaptive.planner': fields('backlogPods backlogSecond backlogStands reserveEndedAt'),
  'adaptive.deadBand': fields('pods fellAt regrettedAt'),
};

/** Little-endian: the index's length (uint32), the index as JSON, and then every list's numbers (float64) in its order. */
export function readVersion1(bytes: Uint8Array): Sections {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = Uint32Array.BYTES_PER_ELEMENT + view.getUint32(0, true);
  const index: Index = JSON.parse(new TextDecoder().decode(bytes.subarray(Uint32Array.BYTES_PER_ELEMENT, start)));
  let read = 0;
  const next = () => view.getFloat64(start + Float64Array.BYTES_PER_ELEMENT * read++, true);
  return Object.fromEntries(
    Object.entries(index).map(([section, [lengths, texts = []]]) => {
      const parts = Object.entries(lengths).map(([name, length]) => {
        const reader = READERS[`${section}.${name}`] ?? list;
        return [name, reader(Array.from({ length }, next), texts)];
      });
      return [section, Object.fromEntries(parts)];
    }),
  );
}
