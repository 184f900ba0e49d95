import { formatDuration, SECOND_MS } from '@tidegate/base';
import { PolicyError } from '@tidegate/core';
import { POLICY_PREFIX, parseKeys, policyKeys, spellingsOf } from '@tidegate/core/policy';
import type { Labels, Metadata, Workload } from '../objects.ts';
import { annotationsFor } from '../steps.ts';
import { mergedAnnotations } from '../workload-policy.ts';
import { Field, type Loss } from './field.ts';

export const inSeconds = (seconds: number): string => formatDuration(seconds * SECOND_MS);

function problemsWith(settings: Labels): readonly string[] {
  try {
    parseKeys(annotationsFor(settings));
    return [];
  } catch (error) {
    if (error instanceof PolicyError) return error.problems;
    throw error;
  }
}

/** The policy that one workload's old autoscalers add up to, while they are being read. */
export class Draft {
  /** By bare key, without those that the workload sets itself. */
  readonly settings: Labels = {};
  /** Keys that only a person can fill in, each with the form of its value. */
  readonly blanks: Labels = {};
  readonly lost: Loss[] = [];
  /** What is carried over, but does not work quite as it did. */
  readonly notes = new Set<string>();
  /** Entries for the queue watcher's `--allow`. */
  readonly allow = new Set<string>();
  /** The old autoscaler went by requests. */
  needsRequests = false;
  /** It could be woken by something that is lost. */
  hasLostWaker = false;
  readonly #own: Labels;
  readonly #origins = new Map<string, Field>();
  readonly #roots: Field[] = [];
  readonly #labels = { queue: new Set<string>(), query: new Set<string>() };

  /** @param workload Absent if it was not found. */
  constructor(readonly workload?: Workload) {
    this.#own = workload ? mergedAnnotations(workload) : {};
  }

  /** Every key of the value will be either read or lost. */
  open(value: unknown, path: string): Field {
    const root = new Field(value, path, this.lost);
    this.#roots.push(root);
    return root;
  }

  /** The same for the annotations whose names match. */
  openAnnotations({ annotations = {} }: Metadata, pattern: RegExp, path = 'metadata'): Field {
    const matching = Object.entries(annotations).filter(([name]) => pattern.test(name));
    return this.open(Object.fromEntries(matching), `${path}.annotations`);
  }

  close(): void {
    for (const root of this.#roots) root.loseUnread();
  }

  /** What the workload sets itself, in any spelling. */
  ownValue(key: string): string | undefined {
    const known = policyKeys.find(({ name }) => name === key);
    const spellings = known ? spellingsOf(known) : [POLICY_PREFIX + key];
    return spellings.map((name) => this.#own[name]).find((text) => text !== undefined);
  }

  /** Sets all of the keys or, if Tidegate would refuse one, none. Whoever set a key first keeps it. */
  carry(from: Field, given: Record<string, string | number | undefined>): boolean {
    const entries = Object.entries(given).flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]]));
    const settings: Labels = Object.fromEntries(entries);
    const problems = problemsWith(settings);
    if (problems.length > 0) return from.lose(`${problems.join('; ')}. Set the nearest value by hand.`) ?? false;
    for (const [key, text] of Object.entries(settings)) {
      const present = this.ownValue(key) ?? this.settings[key];
      if (present === undefined) {
        this.settings[key] = text;
        this.#origins.set(key, from);
      } else if (present !== text && from.isGiven)
        from.lose(`It would be ${POLICY_PREFIX}${key}: ${text}, but that key is set already, and stays as it is.`);
    }
    return true;
  }

  /** Replaces a value that was carried over, and names the field that it came from as lost. */
  overrule(key: string, text: string, why: string): void {
    this.settings[key] = text;
    this.#origins.get(key)?.lose(why);
  }

  /** Sets a key that stands for no field, unless it is set. */
  suggest(key: string, text: string): void {
    if (this.ownValue(key) === undefined) this.settings[key] ??= text;
  }

  /** What follows each key of the next queue or query: nothing for the first, and then a dot and a label. */
  suffixFor(kind: 'queue' | 'query', name = ''): string {
    const taken = this.#labels[kind];
    const wanted = name
      .toLowerCase()
      .slice(0, 32)
      .match(/[a-z0-9]+/g)
      ?.join('-');
    let suffix = taken.size === 0 ? '' : `.${wanted ?? taken.size + 1}`;
    for (let number = taken.size + 1; taken.has(suffix); number++) suffix = `.${number}`;
    taken.add(suffix);
    return suffix;
  }
}
