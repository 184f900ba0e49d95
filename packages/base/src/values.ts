import { DAY_MS, formatDuration, parseDurationMs, SECOND_MS } from './duration.ts';
import { InputError, quote } from './errors.ts';

/** How the text of an annotation or flag becomes a value. */
export interface ValueType<T> {
  /** Stands for the value in help: `DURATION`. */
  placeholder: string;
  /** Completes "must be …". */
  expected: string;
  /** Gives `undefined` for text that is not as expected. */
  read(text: string): T | undefined;
  /** For long text, where the mistake is and how to correct it. It is said in place of `expected`. */
  mistakeIn?(text: string): string | undefined;
  /** The text may hold a credential, so errors do not repeat it. */
  secret?: boolean;
}

/** @param subject What the text was given for, as the user spelled it: `--window`. */
export function readValue<T>(type: ValueType<T>, text: string, subject: string): T {
  const value = type.read(text.trim());
  if (value !== undefined) return value;
  const mistake = type.mistakeIn?.(text.trim());
  if (mistake) throw new InputError(`${subject}: ${mistake}`);
  throw new InputError(`${subject} must be ${type.expected}${type.secret ? '' : `, not ${quote(text)}`}`);
}

const MAX_INT32 = 2 ** 31 - 1;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export function integer(min: number, max = MAX_INT32): ValueType<number> {
  return {
    placeholder: 'N',
    expected: `a whole number from ${min}${max === MAX_INT32 ? '' : ` to ${max}`}`,
    read: (text) => (/^[+-]?\d+$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined),
  };
}

export function decimalWhere(expected: string, allowed: (value: number) => boolean): ValueType<number> {
  return {
    placeholder: 'NUMBER',
    expected,
    read(text) {
      const value = Number(text);
      return DECIMAL.test(text) && Number.isFinite(value) && allowed(value) ? value : undefined;
    },
  };
}

export function decimal(min: number, max = Infinity): ValueType<number> {
  const expected = `a number from ${min}${max === Infinity ? '' : ` to ${max}`}`;
  return decimalWhere(expected, (value) => value >= min && value <= max);
}

/** In milliseconds. The default ceiling is a little under the longest delay that a Node timer takes. */
export function duration({ minMs = 0, maxMs = 20 * DAY_MS, wholeSeconds = false } = {}): ValueType<number> {
  const range = `from ${formatDuration(minMs)} to ${formatDuration(maxMs)}`;
  return {
    placeholder: 'DURATION',
    expected: `a duration such as 30s or 1m30s, ${range}${wholeSeconds ? ', in whole seconds' : ''}`,
    read(text) {
      const valueMs = parseDurationMs(text);
      if (valueMs === undefined || valueMs < minMs || valueMs > maxMs) return undefined;
      return wholeSeconds && valueMs % SECOND_MS !== 0 ? undefined : valueMs;
    },
  };
}

export function oneOf<const T extends string>(choices: T[], aliases: Record<string, NoInfer<T>> = {}): ValueType<T> {
  const known = new Map([...choices.map((choice) => [choice, choice] as const), ...Object.entries(aliases)]);
  return { placeholder: choices.join('|'), expected: `one of ${choices.join(', ')}`, read: (text) => known.get(text) };
}

export const boolean: ValueType<boolean> = {
  placeholder: 'true|false',
  expected: 'true or false',
  read: (text) => (/^(1|t|true)$/i.test(text) ? true : /^(0|f|false)$/i.test(text) ? false : undefined),
};

export function text(placeholder: string): ValueType<string> {
  return { placeholder, expected: 'some text', read: (given) => given || undefined };
}

export function matching(placeholder: string, pattern: RegExp, expected: string): ValueType<string> {
  return { placeholder, expected, read: (given) => (pattern.test(given) ? given : undefined) };
}

/** Items between commas. Empty text is an empty list. */
export function listOf<T>(item: ValueType<T>): ValueType<T[]> {
  return {
    placeholder: `${item.placeholder},…`,
    expected: `a list with commas between, each ${item.expected}`,
    read(given) {
      const items = given.split(',').flatMap((part) => (part.trim() ? [item.read(part.trim())] : []));
      return items.every((value) => value !== undefined) ? (items as T[]) : undefined;
    },
  };
}
