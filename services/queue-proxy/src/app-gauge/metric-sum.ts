import { quote } from '@tidegate/base';
import { decimal } from '@tidegate/base/values';

/** What follows a sample's name: any labels, whose quoted values may hold anything, and then its value. */
const LABELS_AND_VALUE = /^[ \t]*(?:\{(?:[^"}]|"(?:[^"\\]|\\.)*")*\})?[ \t]*(\S*)/s;
const FINITE_NUMBER = decimal(-Infinity);
const NOT_GAUGES = ['counter', 'histogram', 'gaugehistogram', 'summary'];

/**
 * Adds up one metric's series on a page in Prometheus's text format or in OpenMetrics. It takes the page piece by piece
 * and looks only at that metric's lines, so a large page costs little memory and never holds up the event loop.
 */
export class MetricSum {
  readonly #name: string;
  readonly #ownLines: RegExp;
  /** It starts with the newline before it. */
  #unfinishedLine = '\n';
  #type: string | undefined;
  #sum: number | undefined;

  /** @param name Letters, digits, `_` and `:`. */
  constructor(name: string) {
    this.#name = name;
    // OpenMetrics gives a counter's type under its name without _total.
    const type = `# TYPE (${name}|${name.replace(/_total$/, '')}(?= counter)) (\\w+)`;
    this.#ownLines = new RegExp(`\\n[ \\t]*(?:${type}|${name}(?=[ \\t{])([^\\n]*))`, 'g');
  }

  /** @throws Error where a series has no finite value. */
  add(piece: string): void {
    const end = piece.lastIndexOf('\n');
    if (end < 0) {
      this.#unfinishedLine += piece;
      return;
    }
    const lines = this.#unfinishedLine + piece.slice(0, end);
    this.#unfinishedLine = piece.slice(end);
    for (const [, family, type, sample] of lines.matchAll(this.#ownLines)) {
      if (sample !== undefined) this.#sum = (this.#sum ?? 0) + this.#valueIn(sample);
      else if (family === this.#name || !this.#type) this.#type = type;
    }
  }

  /** To be asked at the end of the page. @throws Error, as a clause about the page, where it has no such gauge. */
  total(): number {
    this.add('\n');
    if (this.#type && NOT_GAUGES.includes(this.#type)) {
      throw new Error(`has ${this.#name} as a ${this.#type}; set app-metric to a gauge, or use a query with rate()`);
    }
    if (this.#sum === undefined && !this.#type) {
      throw new Error(`has no ${this.#name}; check app-metric and app-metrics-url`);
    }
    // A gauge with labels is declared, but has no series, until the app first sets one.
    const sum = this.#sum ?? 0;
    if (!Number.isFinite(sum)) throw new Error(`has series of ${this.#name} that are too large to add up`);
    return sum;
  }

  #valueIn(sample: string): number {
    const text = LABELS_AND_VALUE.exec(sample)?.[1] ?? '';
    const value = FINITE_NUMBER.read(text);
    if (value !== undefined) return value;
    throw new Error(`gives ${quote(text)} for a series of ${this.#name}; the app must give a finite number`);
  }
}
