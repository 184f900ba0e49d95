import type { RevisionSavings, Savings, SavingsFigures } from '@tidegate/client';
import { ownSavings, tidy } from '@tidegate/client/savings';

const COSTS = {
  podHours: 'cost',
  peakPodHours: 'peakCost',
  sidecarPodHours: 'sidecarCost',
  savedPodHours: 'savedCost',
  inChargePodHours: 'inChargeCost',
  tidegatePodHours: 'tidegateCost',
} as const;

type PodHours = Partial<Record<keyof typeof COSTS, number>>;

/** Adds a cost for each figure in pod-hours. */
function priced(figures: PodHours, price: number | undefined): object {
  const costs = Object.entries(COSTS).flatMap(([name, costName]) => {
    const podHours = figures[name as keyof PodHours];
    return podHours === undefined || price === undefined ? [] : [[costName, tidy(podHours * price)]];
  });
  return { ...figures, ...Object.fromEntries(costs) };
}

const NOTHING = { podHours: 0, peakPodHours: 0, savedPodHours: 0 };

function figuresAsJson(figures: SavingsFigures, revisions: RevisionSavings[], price: number | undefined): object {
  const { shadow } = figures;
  return {
    ...priced(figures, price),
    ...(shadow && { shadow: priced(shadow, price), outsideShadow: priced(ownSavings(revisions) ?? NOTHING, price) }),
  };
}

/** The gateway's answer, with costs where there is a price, and with the time outside shadow by itself. */
export const savingsAsJson = ({ revisions, ...total }: Savings, price: number | undefined): object => ({
  ...figuresAsJson(total, revisions, price),
  pricePerPodHour: price,
  revisions: revisions.map((revision) => figuresAsJson(revision, [revision], price)),
});
