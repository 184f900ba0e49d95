import { fileURLToPath } from 'node:url';
import { eventually, jsonLines, startTidegate } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { startBeanstalk, startJetStream } from './support/queues.ts';

const WORKER = fileURLToPath(new URL('./support/worker.js', import.meta.url));

test.each([
  ['beanstalkd', startBeanstalk],
  ['JetStream', startJetStream],
])('500 jobs in %s wake workers from zero, are all done, and the workers go', async (_, start) => {
  const queue = await start();
  onTestFinished(queue.close);
  const policy =
    '--target-messages-per-worker 100 --window 6s --max-scale 5 --scale-down-delay-after-last-scale-activity 0s';
  const run = startTidegate([
    'run',
    '--json',
    '--api',
    '0',
    '--queue-uri',
    queue.uri,
    ...policy.split(' '),
    '--',
    'node',
    WORKER,
    queue.uri,
  ]);
  onTestFinished(() => run.stop());
  const decisions = () => jsonLines(run.output.stdout).filter(({ reason }) => reason);
  expect(await eventually('there is a decision', () => decisions()[0])).toMatchObject({
    replicas: 0,
    desiredReplicas: 0,
  });

  await queue.put(500);
  await eventually('every job is done', async () => (await queue.done()) === 500, { timeoutMs: 90_000 });
  await eventually('the workers are gone', () => decisions().at(-1).replicas === 0);
  expect(Math.max(...decisions().map(({ readyReplicas }) => readyReplicas))).toBeGreaterThanOrEqual(3);
  expect(decisions().at(-1)).toMatchObject({ desiredReplicas: 0, reason: 'idle', algorithm: 'queue' });
});
