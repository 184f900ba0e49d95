import type { RevisionSavings, SavingsFigures } from '@tidegate/client';

/** Stored figures are rounded, so a remainder this small is no time in charge. */
const LEAST_SHARE = 0.001;

/**
 * A revision's figures for the time in which Tidegate was in charge. The gateway's own include the time in shadow,
 * when the pods were another autoscaler's doing, and so was any saving against the baseline.
 */
export function whileInCharge(savings: RevisionSavings): SavingsFigures {
  const { knownShare, shadow, peakReplicas, sidecarPodHours: allSidecarPodHours } = savings;
  if (!shadow) return savings;
  const peakPodHours = savings.peakPodHours - peakReplicas * shadow.hours;
  if (peakPodHours <= LEAST_SHARE * savings.peakPodHours)
    return { knownShare, shadow, podHours: 0, peakPodHours: 0, savedPodHours: 0 };

  const podHours = Math.max(0, savings.podHours - shadow.inChargePodHours);
  // Each pod has one sidecar, so they divide as the pods do.
  const sidecarPodHours = allSidecarPodHours && (allSidecarPodHours * podHours) / savings.podHours;
  const savedPodHours = peakPodHours - podHours - (sidecarPodHours ?? 0);
  return { knownShare, shadow, podHours, peakPodHours, sidecarPodHours, savedPodHours };
}
