import { totalSavings } from '@tidegate/client/savings';
import { expect, test } from 'vitest';
import { savingsAsJson } from './json.ts';
import { formatSavings } from './report.ts';

/** Ten hours at a peak of ten pods. */
function revision(name, podHours, { sidecarPodHours, shadow } = {}) {
  const figures = { knownShare: 0.5, peakReplicas: 10, peakPodHours: 100, podHours, sidecarPodHours, shadow };
  return { namespace: 'shop', name, ...figures, savedPodHours: 100 - podHours - (sidecarPodHours ?? 0) };
}

const savingsOf = (...revisions) => ({
  since: '2026-01-31T00:00:00Z',
  until: '2026-01-31T20:00:00Z',
  ...totalSavings(revisions),
  revisions,
});

const textOf = (savings, price) => formatSavings(savings, {}, price).replace(/\s+/g, ' ');

test('it states the baseline, the known share and the sidecars, with their costs', () => {
  const text = textOf(savingsOf(revision('web', 40, { sidecarPodHours: 4 })), 0.5);
  expect(text).toContain('Of this 20h, 50% is known.');
  expect(text).toContain(
    "The baseline 100 50.00 The pods that ran 40 20.00 Their sidecars' requests 4 2.00 Saved 56 28.00",
  );
  expect(text).toContain('saved 56 pod-hours (56%) against the baseline. The baseline is a fixed fleet of 10 pods');
  expect(text).not.toContain('could not be counted');
});

test('a loss, and sidecars that cannot be counted, are said plainly', () => {
  expect(textOf(savingsOf(revision('web', 100, { sidecarPodHours: 25 })))).toContain(
    'Saved −25 Tidegate saved nothing: with the sidecars, it used 25 pod-hours (25%) more than the baseline.',
  );
  expect(textOf(savingsOf(revision('web', 40)))).toMatch(
    /requests not counted .* could not be counted, so the saving is overstated/,
  );
  expect(textOf(savingsOf())).toContain('no saving can be stated');
});

test("time in shadow is never Tidegate's saving", () => {
  const shadow = { hours: 10, inChargePodHours: 30, tidegatePodHours: 36, savedPodHours: -6 };
  const text = textOf(savingsOf(revision('web', 30, { shadow })));
  expect(text).toContain('saved nothing. It would have used 6 pod-hours (20%) more than the autoscaler in charge.');
  expect(text).not.toContain('baseline');

  const partly = { hours: 6, inChargePodHours: 30, tidegatePodHours: 20, sidecarPodHours: 2, savedPodHours: 8 };
  const savings = savingsOf(revision('web', 40, { sidecarPodHours: 4, shadow: partly }));
  expect(textOf(savings)).toContain('Tidegate saved 29 pod-hours');
  expect(savingsAsJson(savings, 2)).toMatchObject({
    podHours: 40,
    cost: 80,
    peakCost: 200,
    shadow: { inChargeCost: 60, savedCost: 16 },
    outsideShadow: { peakPodHours: 40, podHours: 10, sidecarPodHours: 1, savedPodHours: 29, savedCost: 58 },
    revisions: [{ name: 'web', cost: 80 }],
  });
});

test('of thousands of revisions, the best and the worst are listed', () => {
  const many = Array.from({ length: 3000 }, (_, index) => revision(`app-${index}`, index / 30));
  const rows = formatSavings(savingsOf(...many), {})
    .split('\n')
    .filter((line) => /^(shop\/|…)/.test(line));
  expect(rows).toHaveLength(21);
  expect([rows[0], rows[15], rows[20]].map((row) => row.split(/ {2}|;/)[0])).toEqual([
    'shop/app-0',
    '… and 2,980 more between these',
    'shop/app-2999',
  ]);
});
