// Real worker processes under a registry that the test holds in its hand. Sidecars are covered end to end.
import { eventually, quietLog } from '@tidegate/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { checkCommand } from './command.ts';
import { createProcessBackend } from './process-backend.ts';
import { removalOrder } from './removal-order.ts';

const revision = { namespace: 'default', name: 'job' };
const WORKER = 'trap "echo stopping; exit" TERM; echo "started port=$PORT"; while :; do sleep 0.05; done';

async function start({ script = WORKER, keys = {}, flushed = async () => {}, stopTimeoutMs } = {}) {
  const policy = { 'queue-uri': 'beanstalk://127.0.0.1:1/jobs', 'target-messages-per-worker': '1', ...keys };
  const [lines, records] = [[], []];
  const say = (line) => lines.push(line);
  const backend = createProcessBackend({
    revision,
    uid: 'test',
    annotations: Object.fromEntries(Object.entries(policy).map(([key, text]) => [`tidegate.dev/${key}`, text])),
    defaults: {},
    command: ['sh', '-c', script],
    stopTimeoutMs,
    log: { ...quietLog, info: say, warn: say, error: say },
  });
  const registry = { set: (record) => records.push(record), delete: () => records.push('deleted'), flushed };
  await backend.start({ registry, scaled: () => {} });
  onTestFinished(() => backend.close());
  return {
    backend,
    lines,
    records,
    names: () => records.at(-1).pods.map(({ name }) => name),
    printed: (pattern, times = 1) =>
      eventually(`${pattern} is printed`, () => lines.filter((line) => pattern.test(line)).length >= times),
    decide: (replicas, desiredReplicas, fields = {}) =>
      backend.deliver({
        decision: { ...revision, replicas, desiredReplicas, pods: [], ...fields },
        isFresh: () => true,
      }),
  };
}

describe('the process backend', () => {
  it('runs workers with no route, ready once started', async () => {
    const { decide, printed, records } = await start();
    decide(0, 2);
    await printed(/started/, 2);
    expect(records.at(-1)).toMatchObject({
      manager: 'PROCESS',
      replicas: 2,
      routes: [],
      sidecarShare: 0,
      pods: [
        { name: 'job-1', ready: true, ports: {} },
        { name: 'job-2', ready: true, ports: {} },
      ],
    });
  });

  it("ignores another revision's decision", async () => {
    const { decide, names } = await start();
    decide(0, 2, { name: 'other' });
    expect(names()).toEqual([]);
  });

  it('takes the idle replica out of the record first, and stops it only then', async () => {
    let linesAtFlush;
    const { decide, printed, names, lines } = await start({
      async flushed() {
        await new Promise((resolve) => setTimeout(resolve, 300));
        linesAtFlush ??= [...lines];
      },
    });
    decide(0, 2);
    await printed(/started/, 2);
    decide(2, 1, { pods: [{ name: 'job-2', state: 'reporting', concurrency: 1 }] });
    expect(names()).toEqual(['job-2']);
    await printed(/job-1 \| stopping/);
    expect(linesAtFlush.join()).not.toContain('stopping');
  });

  it('holds paused-replicas, and stops cleanly, with a registry that never answers', async () => {
    const { backend, decide, printed, names, records } = await start({
      keys: { 'paused-replicas': '2' },
      flushed: () => new Promise(() => {}),
    });
    await printed(/started/, 2);
    decide(2, 5);
    expect(names()).toHaveLength(2);
    await backend.close();
    await printed(/stopping/, 2);
    expect(records.at(-1)).toBe('deleted');
  });

  it('keeps its starting number while paused', async () => {
    const { decide, names } = await start({ keys: { paused: 'true', 'initial-scale': '1' } });
    decide(1, 0);
    decide(1, 3);
    expect(names()).toEqual(['job-1']);
  });

  it('restarts a replica that dies, ever more slowly, and puts the cause in the record', async () => {
    const { decide, printed, lines, records } = await start({ script: 'exit 7' });
    decide(0, 1);
    await printed(/job-1: the command exited with code 7; starting it again/, 3);
    const [first, second, third] = lines.map((line) => Number(/again in (\d+)ms/.exec(line)?.[1] ?? 1000));
    expect(first).toBeLessThan(second);
    expect(second).toBeLessThan(third);
    expect(records.flatMap(({ pods }) => pods)).toContainEqual(
      expect.objectContaining({ ready: false, problem: 'the command exited with code 7' }),
    );
  });

  it('kills a command that outlasts the stop timeout, and names the flag', async () => {
    const script = 'trap "" TERM; echo started; while :; do sleep 0.05; done';
    const { decide, printed } = await start({ script, stopTimeoutMs: 100 });
    decide(0, 1);
    await printed(/started/);
    decide(1, 0);
    await printed(/job-1: the command was still running 100ms after SIGTERM, and was killed.*--stop-timeout/);
  });
});

describe('a restart', () => {
  const finished = (backend) => eventually('it has finished', () => !backend.rollout.isUnderWay && backend.rollout);

  it('does not replace what a scale-down has removed meanwhile', async () => {
    const { backend, decide, names, printed } = await start();
    decide(0, 3);
    backend.restart();
    decide(3, 1);
    expect(await finished(backend)).toEqual({ replaced: 1, left: 0, isUnderWay: false });
    expect(names()).toEqual(['job-4']);
    await printed(/job-1 \| stopping/);
  });

  it('leaves a revision at zero that went there meanwhile', async () => {
    const { backend, decide, names, printed } = await start();
    decide(0, 1);
    backend.restart();
    decide(1, 0);
    expect(await finished(backend)).toMatchObject({ replaced: 0, left: 0 });
    expect(names()).toEqual([]);
    await printed(/job-2 \| stopping/);
  });

  it('that is asked for again keeps nothing that was started before', async () => {
    const { backend, decide, names, printed } = await start();
    decide(0, 1);
    backend.restart();
    await printed(/job-2 \| started/);
    backend.restart();
    await finished(backend);
    expect(names()).toEqual(['job-3']);
  });

  it('stops at a worker that starts and then exits', async () => {
    const { backend, decide, names } = await start({ script: `[ $TIDEGATE_REPLICA = job-3 ] && exit 7; ${WORKER}` });
    decide(0, 2);
    backend.restart();
    const problem = 'job-3 did not become ready: the command exited with code 7';
    expect(await finished(backend)).toEqual({ replaced: 0, left: 2, isUnderWay: false, problem });
    expect(names()).toEqual(['job-1', 'job-2']);
  });

  it('leaves nothing running when the run ends in the middle of it', async () => {
    const { backend, decide, printed } = await start();
    decide(0, 1);
    backend.restart();
    await printed(/started/, 2);
    await backend.close();
    await printed(/stopping/, 2);
  });
});

it('removes the unready, then the idle and newest, and a silent replica last', () => {
  const replicas = ['silent', 'busy', 'old', 'starting', 'light', 'new'].map((name) => ({
    pod: { name, ready: name !== 'starting' },
  }));
  const loads = [
    { name: 'silent', state: 'silent', concurrency: 0 },
    { name: 'busy', state: 'reporting', concurrency: 9 },
    { name: 'light', state: 'reporting', concurrency: 0.1 },
  ];
  const order = removalOrder(replicas, loads).map(({ pod }) => pod.name);
  expect(order).toEqual(['starting', 'new', 'old', 'light', 'busy', 'silent']);
});

it.each([
  [[], /command to run is missing/],
  [['no-such-program'], /"no-such-program": command not found on PATH$/],
  [['./no-such-file'], /no such file/],
  [['/'], /not an executable file/],
  [['node app.js'], /give each word as its own argument/],
])('refuses the command %j with the cause', (command, message) => {
  expect(() => checkCommand(command)).toThrow(message);
});
