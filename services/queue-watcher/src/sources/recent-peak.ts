/** Gives a function that takes a figure, and gives the largest that it has taken within `spanMs`. */
export function recentPeak(spanMs: number): (figure: number) => number {
  let peaks: { figure: number; atMs: number }[] = [];
  return (figure) => {
    const atMs = performance.now();
    peaks = [...peaks.filter((peak) => peak.figure > figure && atMs - peak.atMs < spanMs), { figure, atMs }];
    return peaks[0]?.figure ?? figure;
  };
}
