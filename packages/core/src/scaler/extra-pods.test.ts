// Ready pods that are named in `readyPods` and left out of `readyReplicas`, as the preview of a blue-green is.
import { expect, it } from 'vitest';
import { createScaler } from '../index.ts';
import { policyOf, START_MS, sidecarStat } from '../test-support/stories.ts';

const POD_RPS = 50;
const OFFERED_RPS = 500;

/** Four pods are overrun. Each pod that serves has an idle twin, if there is a `preview`. Gives the last decision. */
function overrun({ preview = false, isCounted = false, isSilent = false }) {
  const scaler = createScaler(policyOf({ target: 20, 'max-scale': 100 }));
  let [replicas, backlog, decision] = [4, 0, undefined];
  for (let sequence = 1; sequence <= 120; sequence++) {
    const nowMs = START_MS + sequence * 1000;
    const completed = Math.min(backlog + OFFERED_RPS, replicas * POD_RPS);
    backlog += OFFERED_RPS - completed;
    const names = (prefix) => Array.from({ length: replicas }, (_, index) => `${prefix}-${index}`);
    const concurrency = (completed * 0.1 + backlog) / replicas;
    const rates = { requestCount: OFFERED_RPS / replicas, completedCount: completed / replicas };
    const meanServiceSeconds = concurrency / rates.completedCount;
    const twins = preview ? names('preview') : [];
    for (const pod of names('active')) {
      scaler.observe(sidecarStat(pod, concurrency, { sequence, ...rates, meanServiceSeconds }), nowMs);
    }
    for (const pod of isSilent ? [] : twins) scaler.observe(sidecarStat(pod, 0, { sequence }), nowMs);
    const readyPods = [...names('active'), ...twins];
    decision = scaler.decide({ replicas, readyReplicas: isCounted ? readyPods.length : replicas, readyPods }, nowMs);
    if (sequence > 20) replicas = decision.desiredReplicas;
  }
  return decision;
}

it('an idle preview does not make pods look weaker than they are', () => {
  const alone = overrun({}).desiredReplicas;
  expect(overrun({ preview: true }).desiredReplicas).toBe(alone);
  expect(overrun({ preview: true, isCounted: true }).desiredReplicas).toBeGreaterThan(2 * alone);
});

it('a silent preview holds scale, as any silent pod does', () => {
  const { held, replicas, explanation } = overrun({ preview: true, isSilent: true });
  expect(held).toBe(true);
  expect(explanation).toContain(`no report from ${replicas} of ${2 * replicas} ready pods`);
});
