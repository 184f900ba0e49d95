import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually, jsonLines, startTidegate } from '@tidegate/testing';

const WORKER = fileURLToPath(new URL('./worker.js', import.meta.url));
const POLICY =
  '--target-messages-per-worker 20 --window 6s --max-scale 3 --scale-down-delay-after-last-scale-activity 0s';
const JOBS = 300;
const PATIENTLY = { timeoutMs: 100_000, intervalMs: 100 };

/**
 * Under `tidegate run`, jobs wake workers from zero, each is done exactly once, and the workers go.
 * @param queue Its `put` adds jobs whose text is their number, and its `entry` is for `--allow`.
 */
export async function expectWholeCycle({ expect, onTestFinished }, { uri, put, entry = '' }) {
  const flags = ['--json', '--api', '0', '--queue-uri', uri, ...POLICY.split(' ')];
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-workers-'));
  const [doneFile, startFile] = [join(folder, 'done'), join(folder, 'start')];
  writeFileSync(doneFile, '');
  const run = startTidegate(['run', ...flags, '--', 'node', WORKER, uri, doneFile, startFile], {
    env: entry ? { TIDEGATE_ALLOW: entry } : {},
  });
  onTestFinished(() => run.stop().then(() => rmSync(folder, { recursive: true })));
  const decisions = () => jsonLines(run.output.stdout).filter(({ reason }) => reason);
  const done = () => readFileSync(doneFile, 'utf8').split('\n').slice(0, -1);
  const first = await eventually('there is a decision', () => decisions()[0], PATIENTLY);
  expect(first).toMatchObject({ replicas: 0, desiredReplicas: 0 });

  await put(JOBS);
  await eventually('three workers run', () => decisions().some(({ readyReplicas }) => readyReplicas === 3), PATIENTLY);
  writeFileSync(startFile, '');
  await eventually('every job is done', () => done().length >= JOBS, PATIENTLY);
  const last = () => decisions().at(-1);
  await eventually('the workers are gone', () => last().replicas === 0 && last().reason === 'idle', PATIENTLY);
  expect(last()).toMatchObject({ desiredReplicas: 0, algorithm: 'queue' });
  expect(
    done()
      .map(Number)
      .sort((a, b) => a - b),
  ).toEqual([...Array(JOBS).keys()]);
}
