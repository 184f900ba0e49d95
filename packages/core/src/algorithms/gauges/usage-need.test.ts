// test/kubernetes/signals/against-hpa.ts puts such figures to the real HPA as well.
import { expect, it } from 'vitest';
import { needForUsage } from './usage-need.ts';

const percent = (amount) => ({ amount, isPercentage: true });
const cores = (amount) => ({ amount, isPercentage: false });

/** `each` is what each measured pod uses, and `request` what each pod requests. */
function need(target, { pods, each, missing = 0, unready = 0, request = 1, replicas = pods + missing + unready }) {
  const usage = {
    used: pods * each,
    measuredPods: pods,
    measuredRequested: pods * request,
    missingPods: missing,
    missingRequested: missing * request,
    unreadyPods: unready,
    unreadyRequested: unready * request,
  };
  return needForUsage(usage, 'cpu', target, replicas);
}

it.each([
  ['grows in proportion', percent(50), { pods: 3, each: 0.9 }, 6],
  ['shrinks in proportion', percent(50), { pods: 10, each: 0.21 }, 5],
  ['needs no pod for no use', percent(50), { pods: 2, each: 0 }, 0],
  ['stays at 10% above', percent(50), { pods: 20, each: 0.55 }, 20],
  ['counts in whole percent', percent(50), { pods: 20, each: 0.559 }, 20],
  ['grows past 10% above', percent(50), { pods: 20, each: 0.56 }, 23],
  ['stays at 10% below', percent(50), { pods: 20, each: 0.45 }, 20],
  ['shrinks past 10% below', percent(50), { pods: 20, each: 0.449 }, 18],
  ['counts a quantity in thousandths', cores(0.5), { pods: 20, each: 0.551 }, 23],
  ['takes a missing pod as idle on the way up', percent(50), { pods: 3, each: 0.7, missing: 1 }, 4],
  ['takes an unready pod as idle on the way up', percent(50), { pods: 3, each: 0.7, unready: 1 }, 4],
  ['still grows if those leave it above', percent(50), { pods: 2, each: 1.5, missing: 1, unready: 1 }, 6],
  ['never shrinks for them', percent(50), { pods: 1, each: 0.9, unready: 5 }, 6],
  ['takes a missing pod as full on the way down', percent(50), { pods: 9, each: 0.1, missing: 1 }, 4],
  ['or as at a target above 100%', percent(200), { pods: 4, each: 0.1, missing: 2 }, 3],
  ['or as at the quantity', cores(0.2), { pods: 4, each: 0.01, missing: 2 }, 3],
  ['and rounds that down for each pod', percent(150), { pods: 1, each: 0, missing: 4, request: 0.001 }, 3],
  ['never grows for it', percent(50), { pods: 1, each: 0.4, missing: 3 }, 4],
  ['leaves unready pods out on the way down', percent(50), { pods: 4, each: 0.2, unready: 4 }, 2],
  ['stays when exactly on target, whatever is missing', percent(50), { pods: 1, each: 0.5, missing: 3 }, 4],
  ["does not grow on a rollout's surplus pods", percent(50), { pods: 7, each: 0.3, missing: 1, replicas: 4 }, 4],
  ['does not shrink while pods are yet to be made', percent(50), { pods: 2, each: 1, unready: 1, replicas: 8 }, 8],
])('%s', (_, target, figures, replicas) => {
  expect(need(target, figures).replicas).toBe(replicas);
});

it('tells its figures', () => {
  const rising = need(percent(50), { pods: 2, each: 1.5, unready: 2 });
  expect(rising).toMatchObject({ load: 3, target: 0.5 });
  expect(rising.describe()).toBe(
    'CPU is at 150% of the requests of 2 pods, or 75% with 2 more taken as idle, which for a target of 50% needs 6 pods',
  );
  expect(need(cores(0.5), { pods: 2, each: 0.52 }).describe()).toBe(
    'CPU is at 520m on average in 2 pods, which is within 10% of the target of 500m',
  );
});
