// Adds up savings and words them, for the gateway, the terminal and the dashboard.
import { listSome, percent } from '@tidegate/base';
import type { RevisionSavings, SavingsFigures, ShadowSavings } from '../history-types.ts';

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

export type OwnSavings = Omit<SavingsFigures, 'knownShare' | 'shadow'>;

/** Stored figures have four digits, so a smaller share of the baseline than this is what rounding left over. */
const LEAST_OWN_SHARE = 0.001;

/**
 * A revision's figures for the time in which Tidegate was in charge. Its whole figures include the time in shadow, when
 * the pods were another autoscaler's doing, and so was any saving against the baseline.
 */
export function whileInCharge(whole: RevisionSavings): SavingsFigures {
  const { knownShare, shadow } = whole;
  if (!shadow) return whole;
  const peakPodHours = whole.peakPodHours - whole.peakReplicas * shadow.hours;
  if (peakPodHours <= whole.peakPodHours * LEAST_OWN_SHARE)
    return { knownShare, shadow, podHours: 0, peakPodHours: 0, savedPodHours: 0 };

  const podHours = Math.max(0, whole.podHours - shadow.inChargePodHours);
  // Each pod has one sidecar, so they divide as the pods do.
  const sidecarPodHours = whole.sidecarPodHours && (whole.sidecarPodHours * podHours) / whole.podHours;
  const savedPodHours = peakPodHours - podHours - (sidecarPodHours ?? 0);
  return { knownShare, shadow, podHours, peakPodHours, sidecarPodHours, savedPodHours };
}

/** The total of those, which is all that Tidegate can take credit for. Undefined where all of the time was in shadow. */
export function ownSavings(revisions: readonly RevisionSavings[]): OwnSavings | undefined {
  const own = revisions.map(whileInCharge).filter(({ shadow, peakPodHours }) => !shadow || peakPodHours > 0);
  const { knownShare, shadow, ...figures } = totalSavings(own);
  return own.length > 0 ? figures : undefined;
}

/** In the price's own currency, whichever that is. */
export function formatCost(amount: number): string {
  const size = Math.abs(amount);
  const digits =
    size > 0 && size < 0.01 ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `${amount < 0 ? '−' : ''}${size.toLocaleString('en-US', digits)}`;
}

/** Never rounded up to all or down to none. */
export function formatKnownShare(share: number): string {
  if (share > 0 && share < 0.001) return 'under 0.1%';
  return percent(share < 1 ? Math.min(share, 0.999) : 1);
}

export const describeUnreadable = (revisions: readonly string[]): string =>
  `The stored history of ${listSome(revisions)} cannot be read, and is left out. Asking for its history says why.`;
