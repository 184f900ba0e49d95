import { isRecord } from '../objects.ts';

/** A setting that is not carried over. It never holds the setting's value, which may be a credential. */
export interface Loss {
  /** The path of the field. */
  what: string;
  /** The cause, and the nearest thing to do by hand. */
  why: string;
}

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Charts often write `{}` or `[]` for a setting that is not in use. */
function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isEmpty) : (value ?? '') === '';
}

/**
 * One field of an old autoscaler, given or not. It remembers whether it has been read, so that whatever no converter
 * asks for can be named as lost, even a field that is newer than this code.
 */
export class Field {
  readonly #value: unknown;
  readonly #path: string;
  readonly #losses: Loss[];
  readonly #children = new Map<string | number, Field>();
  #isSettled = false;

  constructor(value: unknown, path: string, losses: Loss[]) {
    this.#value = value ?? undefined;
    this.#path = path;
    this.#losses = losses;
  }

  get isGiven(): boolean {
    return this.#value !== undefined && this.#value !== '';
  }

  /** The field of the first of these names that is given, or else of the first. */
  at(...names: [string, ...string[]]): Field {
    const values = isRecord(this.#value) ? this.#value : {};
    const name = names.find((each) => (values[each] ?? '') !== '') ?? names[0];
    return this.#child(name, values[name], `${this.#path}.${name}`);
  }

  names(): string[] {
    return isRecord(this.#value) ? Object.keys(this.#value) : [];
  }

  items(): Field[] {
    const values = Array.isArray(this.#value) ? this.#value : [];
    return values.map((value, index) => this.#child(index, value, `${this.#path}[${index}]`));
  }

  /** The value as it is, all of which the caller answers for. */
  take(): unknown {
    this.#isSettled = true;
    return this.#value;
  }

  text(): string | undefined {
    if (typeof this.#value === 'object') return this.lose('It must be a single value. Correct it.');
    return String(this.take() ?? '').trim() || undefined;
  }

  number(): number | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    return NUMBER.test(text) ? Number(text) : this.lose('It is not a number. Correct it.');
  }

  count(least = 0): number | undefined {
    const number = this.number();
    if (number === undefined || (Number.isSafeInteger(number) && number >= least)) return number;
    return this.lose(`It must be a whole number from ${least}. Correct it.`);
  }

  /** As Go reads it. */
  flag(): boolean | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    if (/^(1|t|true)$/i.test(text)) return true;
    return /^(0|f|false)$/i.test(text) ? false : this.lose('It must be true or false. Correct it.');
  }

  /** The object that an annotation holds as JSON. Go matches its names in any case, so they begin in lower case here. */
  json(): Field {
    const lowered = (_: string, value: unknown) =>
      isRecord(value)
        ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name.replace(/^./, lowerCase), item]))
        : value;
    try {
      return this.#child('json', JSON.parse(String(this.#value ?? null), lowered), this.#path);
    } catch {
      return new Field(this.lose('It is not JSON. Correct it.'), this.#path, this.#losses);
    }
  }

  /** Names it as lost, whole. */
  lose(why: string, title?: string): undefined {
    this.#isSettled = true;
    this.#losses.push({ what: title ? `${this.#path} (${title})` : this.#path, why });
    return undefined;
  }

  /** The same if it holds anything, and is not one of the values that describe what Tidegate does anyway. */
  loseUnless(harmless: readonly (string | number | boolean)[], why: string): void {
    const value = this.take();
    if (!isEmpty(value) && !harmless.map(String).includes(String(value).toLowerCase())) this.lose(why);
  }

  loseIfGiven(why: string): void {
    this.loseUnless([], why);
  }

  /** Names all within it that nobody has read. */
  loseUnread(): void {
    if (this.#isSettled || !this.isGiven) return;
    if (this.#children.has('json') && typeof this.#value === 'string') this.#children.get('json')?.loseUnread();
    else if (typeof this.#value !== 'object') this.lose('Tidegate has no such setting. If it is a slip, correct it.');
    else for (const child of [...this.names().map((name) => this.at(name)), ...this.items()]) child.loseUnread();
  }

  #child(key: string | number, value: unknown, path: string): Field {
    const child = this.#children.get(key) ?? new Field(value, path, this.#losses);
    this.#children.set(key, child);
    return child;
  }
}

const lowerCase = (text: string) => text.toLowerCase();
