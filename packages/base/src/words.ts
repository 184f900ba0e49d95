/** A figure for people: two decimals at most (two digits for small ones), thousands marked, a real minus sign. */
export function figure(value: number): string {
  const size = Math.abs(value);
  const rounded = size < 0.1 ? Number(size.toPrecision(2)) : Math.round(size * 100) / 100;
  const [whole = '', fraction] = (rounded < 1e-6 ? '0' : String(rounded)).split('.');
  const sign = value <= -1e-6 ? '−' : '';
  return `${sign}${whole.replace(/\B(?=(\d{3})+$)/g, ',')}${fraction ? `.${fraction}` : ''}`;
}

/** `1 pod`, `3 ready pods`. */
export function count(amount: number, noun: string): string {
  const text = figure(amount);
  return `${text} ${noun}${text === '1' ? '' : 's'}`;
}

/** `12.5%`, for 0.125. */
export const percent = (share: number): string => `${figure(Math.round(share * 1000) / 10)}%`;

/** `0.012%`, for 0.00012: the tail beyond a high percentile, which `percent` would round to nothing. */
export const finePercent = (share: number): string => `${figure(100 * share)}%`;

/** `a, b, c and 4 more`. */
export function listSome(items: readonly string[], most = 3): string {
  const rest = items.length - most;
  return rest > 0 ? `${items.slice(0, most).join(', ')} and ${rest} more` : items.join(', ');
}

export function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const [at, letter] of [...from].entries()) {
    const next = [at + 1];
    for (let index = 0; index < to.length; index++) {
      const replaced = (row[index] ?? 0) + (letter === to[index] ? 0 : 1);
      next.push(Math.min(replaced, (row[index + 1] ?? 0) + 1, (next[index] ?? 0) + 1));
    }
    row = next;
  }
  return row[to.length] ?? 0;
}

/** The candidate that `word` is most likely a slip for. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.slice(0, 100).toLowerCase();
  // A word that is part of a longer name ("utilization") is close, however many letters it lacks.
  const distance = (candidate: string) =>
    Math.min(editDistance(typed, candidate), typed.length > 2 && candidate.includes(typed) ? 1.5 : Infinity);
  return candidates.toSorted((a, b) => distance(a) - distance(b))[0];
}
