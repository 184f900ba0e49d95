import { expect, test } from 'vitest';
import { read } from '../traffic/test-support/read.ts';
import { assumptionsOf, compare } from './comparison.ts';
import { contender } from './contender.ts';
import { scenarioOf } from './sketch.ts';

const sketch = (policy, rps = 1) =>
  scenarioOf({ policy, app: { cpuMs: 20, waitMs: 20, startupMs: 5000 }, replicas: 1, seconds: 240, rpsAt: () => rps });
const run = (scenario) => compare(scenario, [contender.read('adaptive')], 1);

test.each([
  ['2026-11-27T07:58:00+01:00', '2026-11-27T08:03:00+01:00', 'Fri 2026-11-27 07:58'],
  ['1795762680', '1795762980', 'Fri 2026-11-27 07:58'],
  ['06:58:00', '07:03:00', 'Mon 2024-01-01 07:58'],
])('a schedule goes by the time of day of a trace that starts at %s', async (first, last, start) => {
  const { description, ...traffic } = await read(`time,rps\n${first},1\n${last},1\n`);
  const policy = { schedule: 'Mon-Fri 08:00-18:00 min-scale=10', 'schedule-time-zone': 'Europe/Berlin' };
  const comparison = await run({ ...sketch(policy), ...traffic });
  const { timeline } = comparison.results[0].outcome;
  expect([timeline[100].desired, timeline[120].desired]).toEqual([1, 10]);
  expect(assumptionsOf(comparison).join(' ')).toContain(`it starts on ${start} Europe/Berlin`);
});

test('a target for CPU is simulated, and a signal that the model lacks is refused', async () => {
  // 100 requests a second at 20 ms each are two cores.
  const { results } = await run(sketch({ 'cpu-target': '25%', target: 1000, 'min-scale': 1 }, 100));
  expect(results[0].outcome.timeline.at(-1)).toMatchObject({ desired: expect.toBeOneOf([8, 9, 10]), reason: 'cpu' });
  await expect(run(sketch({ 'memory-target': '1Gi' }))).rejects.toThrow('models requests and CPU, and not memory');
});

test('a schedule is not run on a date whose day and month could be swapped', async () => {
  const traffic = await read('time,rps\n03/04/2026 10:00,1\n03/04/2026 10:01,1');
  const scenario = { ...sketch({ schedule: 'Mon-Fri 08:00-18:00 min-scale=10' }), ...traffic };
  await expect(run(scenario)).rejects.toThrow('--date-order');
});

test('a query for the rate of requests is answered from the model', async () => {
  const query = {
    query: 'sum(rate(http_requests_total{app="shop"}[1m]))',
    'query-target': 18,
    'query-server': 'http://p',
  };
  const { results } = await run(sketch({ ...query, 'count-requests': false }, 45));
  expect(results[0].outcome.timeline.at(-1)).toMatchObject({ desired: 3, reason: 'query' });
  const errors = { ...query, query: 'sum(rate(http_requests_total{code=~"5.."}[1m]))' };
  await expect(run(sketch(errors))).rejects.toThrow('and not query');
});
