// Adds up savings, for the gateway and for whoever groups its answer by namespace.
import type { SavingsFigures, ShadowSavings } from '../history-types.ts';

/** Doubles that are added up end in noise. A millionth of an hour is 4 ms. */
export const tidy = (figure: number): number => Math.round(figure * 1e6) / 1e6;

const sumOf = <T>(all: readonly T[], figureOf: (each: T) => number | undefined): number =>
  tidy(all.reduce((sum, each) => sum + (figureOf(each) ?? 0), 0));

const sidecarsOf = (all: readonly { sidecarPodHours?: number }[]) =>
  all.some(({ sidecarPodHours }) => sidecarPodHours !== undefined) && {
    sidecarPodHours: sumOf(all, ({ sidecarPodHours }) => sidecarPodHours),
  };

const totalShadow = (all: readonly ShadowSavings[]): ShadowSavings => ({
  hours: sumOf(all, ({ hours }) => hours),
  inChargePodHours: sumOf(all, ({ inChargePodHours }) => inChargePodHours),
  tidegatePodHours: sumOf(all, ({ tidegatePodHours }) => tidegatePodHours),
  ...sidecarsOf(all),
  savedPodHours: sumOf(all, ({ savedPodHours }) => savedPodHours),
});

/** @param all One for each revision. */
export function totalSavings(all: readonly SavingsFigures[]): SavingsFigures {
  const shadows = all.flatMap(({ shadow }) => shadow ?? []);
  return {
    knownShare: sumOf(all, ({ knownShare }) => knownShare / all.length),
    podHours: sumOf(all, ({ podHours }) => podHours),
    peakPodHours: sumOf(all, ({ peakPodHours }) => peakPodHours),
    ...sidecarsOf(all),
    savedPodHours: sumOf(all, ({ savedPodHours }) => savedPodHours),
    ...(shadows.length > 0 && { shadow: totalShadow(shadows) }),
  };
}
