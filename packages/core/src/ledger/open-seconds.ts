import { SECOND_MS } from '@tidegate/base';
import { type Part, restoreRows, saveRows } from '../snapshot/saved.ts';
import { addFigures, type Figures, noFigures } from './figures.ts';

export interface OpenSecond {
  totals: Figures;
  /** False while it holds only estimates, which are no evidence by themselves. */
  reported: boolean;
}

const noSecond = () => ({ second: 0, reported: false });

/** The seconds that reports may still add to. Second `s` is the time after `s - 1`, up to and including `s`. */
export class OpenSeconds {
  readonly #seconds = new Map<number, OpenSecond>();
  closedThrough = -Infinity;

  constructor({ closedThrough = -Infinity, ...rows }: Part = {}) {
    this.closedThrough = Number(closedThrough);
    const totals = restoreRows(noFigures, rows);
    for (const [index, { second, reported }] of restoreRows(noSecond, rows).entries()) {
      this.#seconds.set(second, { totals: totals[index] ?? noFigures(), reported });
    }
  }

  get size(): number {
    return this.#seconds.size;
  }

  /** Gives each open second the share of `figures` that falls in it. */
  spread(figures: Figures, fromMs: number, toMs: number, reported: boolean): void {
    let atMs = Math.max(fromMs, this.closedThrough * SECOND_MS);
    while (atMs < toMs) {
      const second = Math.floor(atMs / SECOND_MS) + 1;
      const untilMs = Math.min(toMs, second * SECOND_MS);
      let open = this.#seconds.get(second);
      if (!open) {
        open = { totals: noFigures(), reported };
        this.#seconds.set(second, open);
      }
      open.reported ||= reported;
      addFigures(open.totals, figures, (untilMs - atMs) / SECOND_MS);
      atMs = untilMs;
    }
  }

  /** Removes the seconds up to `limit`, and gives the reported ones in order. */
  take(limit: number): [second: number, totals: Figures][] {
    const taken: [number, Figures][] = [];
    for (const [second, { totals, reported }] of this.#seconds) {
      if (second > limit) continue;
      this.#seconds.delete(second);
      if (reported) taken.push([second, totals]);
    }
    return taken.length > 1 ? taken.sort(([a], [b]) => a - b) : taken;
  }

  save(): Part {
    const rows = [...this.#seconds].map(([second, { totals, reported }]) => ({ second, reported, ...totals }));
    return { closedThrough: this.closedThrough, ...saveRows(rows, { ...noSecond(), ...noFigures() }) };
  }
}
