import { SECOND_MS } from '@tidegate/base';
import { addFigures, FIGURES_LENGTH, type Figures, noFigures, restoreFigures, saveFigures } from './figures.ts';

export interface OpenSecond {
  totals: Figures;
  /** False while it holds only estimates, which are no evidence by themselves. */
  reported: boolean;
}

/** The seconds that reports may still add to. Second `s` is the time after `s - 1`, up to and including `s`. */
export class OpenSeconds {
  readonly #seconds = new Map<number, OpenSecond>();
  closedThrough = -Infinity;

  constructor(saved: readonly number[] = []) {
    this.closedThrough = saved[0] ?? -Infinity;
    for (let at = 1; at < saved.length; at += 2 + FIGURES_LENGTH) {
      this.#seconds.set(saved[at] ?? 0, { reported: saved[at + 1] === 1, totals: restoreFigures(saved, at + 2) });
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

  save(): number[] {
    const saved = [this.closedThrough];
    for (const [second, { totals, reported }] of this.#seconds) {
      saved.push(second, reported ? 1 : 0);
      saveFigures(totals, saved);
    }
    return saved;
  }
}
