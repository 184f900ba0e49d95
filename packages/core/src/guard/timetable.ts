import { DAY_MS, formatDuration, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { DateTime, IANAZone } from 'luxon';
import type { Policy } from '../policy/policy.ts';
import type { Span, SpanBounds } from '../policy/schedule.ts';
import { followPeriod, type PeriodState } from './periods.ts';

/** No zone changes its clocks twice within this time, so two equal offsets this far apart mean no change between. */
const CLOCK_CHECK_MS = 7 * DAY_MS;
/** The search for the next change gives up after this many edges of spans or checks of the clock: two years of those. */
const MOST_STEPS = 105;

type Bound = keyof SpanBounds;
const BOUND_NAMES = { minScale: 'min-scale', maxScale: 'max-scale', pausedReplicas: 'paused-replicas' } as const;
const BOUNDS = Object.keys(BOUND_NAMES) as Bound[];

/** The bounds in force at one time. */
export interface Bounds {
  minScale: number;
  /** 0 means no limit. */
  maxScale: number;
  /** The schedule's. The key of that name is an order that wins over it. */
  pausedReplicas: number | undefined;
  /** The span that sets each, where one does. */
  spans: Partial<Record<Bound, Span>>;
}

/** A stretch of time in which the same spans set the bounds. */
interface Stretch {
  bounds: Bounds;
  fromMs: number;
  untilMs: number;
  /** False where the search ended first, and the next stretch may be the same. */
  endsInChange: boolean;
}

/** A minimum that comes soon enough for its pods to be started now. */
export interface EarlyMinimum {
  replicas: number;
  inMs: number;
}

const fewestOf = ({ minScale, maxScale, pausedReplicas }: Bounds): number =>
  pausedReplicas ?? Math.min(minScale, maxScale || Infinity);

/** What a policy's schedule says at any time. It keeps nothing but answers that it could work out again. */
export class Timetable {
  readonly #policy: Policy;
  /** The last first, since that one wins. */
  readonly #spans: { span: Span; stateAt(localMs: number): PeriodState }[];
  readonly #zone: IANAZone;
  #stretches: Stretch[] = [];

  constructor(policy: Policy) {
    this.#policy = policy;
    this.#spans = (policy.schedule ?? []).map((span) => ({ span, stateAt: followPeriod(span.period) })).reverse();
    this.#zone = IANAZone.create(policy.scheduleTimeZone ?? 'UTC');
  }

  boundsAt(nowMs: number): Bounds {
    return this.#stretchesFrom(nowMs, 0)[0].bounds;
  }

  /** The highest minimum that begins within `leadMs`, if it is above the present one. */
  earlyMinimum(nowMs: number, leadMs: number): EarlyMinimum | undefined {
    const [present, ...coming] = this.#stretchesFrom(nowMs, leadMs);
    let early: EarlyMinimum | undefined;
    for (const { bounds, fromMs } of coming) {
      const replicas = fewestOf(bounds);
      if (replicas <= (early?.replicas ?? fewestOf(present.bounds))) continue;
      early = { replicas, inMs: fromMs - nowMs };
    }
    return early;
  }

  /** The time until either of the answers above may change. */
  dueInMs(nowMs: number, leadMs: number): number {
    const stretches = this.#stretchesFrom(nowMs, leadMs);
    return Math.min(stretches[0].untilMs, (stretches.at(-1) as Stretch).untilMs - leadMs) - nowMs;
  }

  /** The spans in force and the next change, in lower case and with no full stop. */
  describe(nowMs: number): string {
    const [{ bounds, untilMs, endsInChange }] = this.#stretchesFrom(nowMs, 0);
    const present = describeSpans(bounds) ?? 'no span';
    if (!endsInChange) return `the schedule has ${present} in force, and no change in sight`;
    const time = DateTime.fromMillis(untilMs, { zone: this.#zone, locale: 'en-US' }).toFormat('ccc yyyy-MM-dd HH:mm');
    const next = describeSpans(this.#stateAt(untilMs).bounds) ?? 'no span';
    const wait = formatDuration(Math.ceil((untilMs - nowMs) / SECOND_MS) * SECOND_MS);
    return `the schedule has ${present} in force; that changes to ${next} in ${wait}, on ${time} ${this.#zone.name}`;
  }

  /** The stretch that `nowMs` is in, and those that begin within `leadMs`. */
  #stretchesFrom(nowMs: number, leadMs: number): [Stretch, ...Stretch[]] {
    const known = this.#stretches.filter(({ untilMs }) => untilMs > nowMs);
    const stretches = known[0] && known[0].fromMs <= nowMs ? known : [this.#stretchAt(nowMs)];
    for (let last = stretches.at(-1) as Stretch; last.untilMs <= nowMs + leadMs; stretches.push(last)) {
      last = this.#stretchAt(last.untilMs);
    }
    this.#stretches = stretches;
    return stretches.filter(({ fromMs }) => fromMs <= nowMs + leadMs) as [Stretch, ...Stretch[]];
  }

  #stretchAt(fromMs: number): Stretch {
    let { bounds, untilMs } = this.#stateAt(fromMs);
    for (let step = 0; step < MOST_STEPS; step++) {
      const next = this.#stateAt(untilMs);
      if (BOUNDS.some((bound) => next.bounds.spans[bound] !== bounds.spans[bound]))
        return { bounds, fromMs, untilMs, endsInChange: true };
      untilMs = next.untilMs;
    }
    return { bounds, fromMs, untilMs, endsInChange: false };
  }

  /** The bounds, until the next edge of any span or change of the clocks. */
  #stateAt(nowMs: number): Pick<Stretch, 'bounds' | 'untilMs'> {
    const offsetMs = this.#offsetMs(nowMs);
    const spans: Bounds['spans'] = {};
    let edgeMs = Infinity;
    for (const { span, stateAt } of this.#spans) {
      // While later spans set all that it would, its own edges change nothing.
      const open = BOUNDS.filter((bound) => span[bound] !== undefined && !spans[bound]);
      if (open.length === 0) continue;
      const { holds, untilMs } = stateAt(nowMs + offsetMs);
      edgeMs = Math.min(edgeMs, untilMs - offsetMs);
      for (const bound of holds ? open : []) spans[bound] = span;
    }
    const { minScale, maxScale, maxScaleLimit } = this.#policy;
    const bounds = {
      minScale: spans.minScale?.minScale ?? minScale,
      maxScale: spans.maxScale ? spans.maxScale.maxScale || maxScaleLimit : maxScale,
      pausedReplicas: spans.pausedReplicas?.pausedReplicas,
      spans,
    };
    // Clocks that go back may bring a span again, even after its last edge.
    return { bounds, untilMs: this.#sameOffsetUntil(nowMs, Math.min(edgeMs, nowMs + CLOCK_CHECK_MS)) };
  }

  /** The first change of the clocks after `fromMs`, or `untilMs` if that comes first. */
  #sameOffsetUntil(fromMs: number, untilMs: number): number {
    const offsetMs = this.#offsetMs(fromMs);
    if (this.#offsetMs(untilMs) === offsetMs) return untilMs;
    let [same, changed] = [Math.floor(fromMs / SECOND_MS), Math.ceil(untilMs / SECOND_MS)];
    while (changed - same > 1) {
      const middle = Math.floor((same + changed) / 2);
      if (this.#offsetMs(middle * SECOND_MS) === offsetMs) same = middle;
      else changed = middle;
    }
    return changed * SECOND_MS;
  }

  #offsetMs(atMs: number): number {
    return this.#zone.offset(atMs) * MINUTE_MS;
  }
}

function describeSpans({ spans }: Bounds): string | undefined {
  const described = [...new Set(BOUNDS.flatMap((bound) => spans[bound] ?? []))].map((span) => {
    const set = BOUNDS.filter((bound) => spans[bound] === span).map((bound) => `${BOUND_NAMES[bound]}=${span[bound]}`);
    return `"${span.text} ${set.join(' ')}"`;
  });
  return described.join(' and ') || undefined;
}
