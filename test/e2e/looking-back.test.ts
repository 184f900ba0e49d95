import { DAY_MS, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { connectBus } from '@tidegate/bus';
import { connectTestBus } from '@tidegate/bus/testing';
import { MemoryPages, playHistory } from '@tidegate/history/testing';
import {
  eventually,
  jsonLines,
  quietLog,
  startNats,
  startProcess,
  startTidegate,
  TIDEGATE,
  tidegate,
} from '@tidegate/testing';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';

const web = { namespace: 'shop', name: 'web' };
const flappy = { namespace: 'lab', name: 'flappy' };
const startMs = Math.floor(Date.now() / HOUR_MS) * HOUR_MS - 3 * DAY_MS;
const minute = (minutes) => new Date(startMs + minutes * MINUTE_MS).toISOString();
const RANGE = ['--since', minute(0), '--until', minute(60)];

const unwrapped = (text) => text.replace(/\s+/g, ' ');

/** Three days ago, neither of them registered now. `web` had a burst at 15 past, and went unwatched from 29 to 40. */
async function seed(bus) {
  const pages = new MemoryPages();
  const range = { sinceMs: startMs, untilMs: startMs + HOUR_MS };
  await playHistory(pages, web, {
    ...range,
    sidecarShare: 0.1,
    at(timeMs) {
      const minutes = Math.floor((timeMs - startMs) / MINUTE_MS);
      const policy = { target: 10, 'max-scale': minutes < 50 ? 20 : 30 };
      return { concurrency: minutes === 15 ? 120 : 8, unwatched: minutes >= 29 && minutes < 40, policy };
    },
  });
  const at = (timeMs) => ({
    concurrency: 1,
    policy: { mode: 'shadow' },
    replicas: 2 + (Math.floor(timeMs / 1000) % 2),
  });
  await playHistory(pages, flappy, { sinceMs: startMs, untilMs: startMs + 9 * MINUTE_MS, at });
  await pages.copyTo(bus.history);
}

describe('with history and no aggregator', () => {
  let [direct, viaGateway] = [];

  beforeAll(async () => {
    const nats = await startNats();
    const [bus, publisher] = [
      connectBus({ nats: [nats.url] }, { name: 'test', log: quietLog }),
      await connectTestBus(nats.url),
    ];
    const gateway = startTidegate(['gateway', '--nats', nats.url, '--api', '127.0.0.1:0', '--grpc', '127.0.0.1:0']);
    await bus.whenConnected();
    await seed(bus);
    await publisher.ageOut(await publisher.publishDecision(web));
    await publisher.publishDecision({ ...web, explanation: 'Still in the stream.' });
    [direct, viaGateway] = [
      ['--nats', nats.url],
      ['--gateway', await gateway.addressOf('api')],
    ];
    await eventually('the gateway is ready', async () => (await tidegate(['shards', ...viaGateway])).code === 0);
    return async () => {
      await Promise.all([gateway.stop(), bus.close(), publisher.close()]);
      await nats.close();
    };
  });

  /** The output, which must be the same through the gateway and straight from NATS. */
  async function ask(...args) {
    const [first, second] = await Promise.all([direct, viaGateway].map((source) => tidegate([...args, ...source])));
    expect([second.code, second.stdout]).toEqual([first.code, first.stdout]);
    return first;
  }

  test('history --json prints each step, and no figure for one that is unknown', async () => {
    const { stdout, stderr } = await ask('history', 'shop/web', ...RANGE, '--json');
    const steps = jsonLines(stdout);
    expect(steps.map(({ time }) => time)).toEqual([0, 10, 20, 30, 40, 50].map(minute));
    expect(steps[1]).toMatchObject({ known: true, peakConcurrency: 120, concurrency: expect.closeTo(19, 0) });
    expect([steps[3], stderr]).toEqual([{ time: minute(30), known: false }, '']);

    const tooFar = await tidegate(['history', 'shop/web', '--since', '60d', '--json', ...direct]);
    expect(jsonLines(tooFar.stdout)[0].known).toBe(false);
    expect(tooFar.stderr).toContain('past the retention');
  });

  test('the chart fits 40 columns, and the command that it gives for the peak works when pasted', async () => {
    const env = { COLUMNS: '40', TZ: 'Asia/Kolkata' };
    const { stdout } = await tidegate(['history', 'shop/web', ...RANGE, ...direct], { env });
    expect(stdout.split('\n').filter((line) => line.length > 40)).toEqual([]);
    expect(stdout).toMatch(/^ +120 ┤ {5}█{5} {5}·{5}$/m);
    expect(unwrapped(stdout)).toContain('policy: max-scale 20 → 30');

    const [, command] = /To explain the peak\n {2}tidegate((?:.*\\\n)*.*)/.exec(stdout);
    const explained = await startProcess('sh', ['-c', `"$0"${command} --json`, TIDEGATE]).exited;
    const { time, at, desiredReplicas } = JSON.parse(explained.stdout);
    expect([time, time.slice(0, 16)]).toEqual([at, minute(15).slice(0, 16)]);
    expect(stdout).toContain(`Pods decided: peak ${desiredReplicas}\n`);
  });

  test('explain --at gives the decision then, and says when nobody was observing', async () => {
    const { stdout } = await ask('explain', 'shop/web', '--at', minute(15.5), '--json');
    expect(JSON.parse(stdout)).toMatchObject({
      ...web,
      explanation: expect.stringMatching(/\d+ pods/),
      claims: [{ signal: 'requests', won: true }],
      settings: expect.arrayContaining([expect.objectContaining({ key: 'max-scale', value: '20' })]),
      abridged: true,
      observed: true,
    });
    expect((await ask('explain', 'shop/web', '--at', minute(35))).stdout).toContain('Nobody was observing');
  });

  test('savings counts only known time, and keeps shadow apart', async () => {
    const { stdout } = await ask('savings', 'shop/web', ...RANGE, '--price-per-pod-hour', '2', '--json');
    const [{ podHours, peakPodHours, knownShare, cost, revisions }, ...more] = jsonLines(stdout);
    expect([knownShare, cost, more]).toEqual([expect.closeTo(49 / 60, 2), expect.closeTo(2 * podHours, 4), []]);
    expect(peakPodHours).toBeCloseTo(revisions[0].peakReplicas * knownShare, 3);
    const text = unwrapped((await ask('savings', '-n', 'lab', ...RANGE)).stdout);
    expect(text).toContain('less than the autoscaler in charge');
    expect(text).not.toContain('Tidegate saved');
  });

  test('watch --until gives the changes that history kept for what the stream has lost, and then the rest', async () => {
    const { code, stdout, stderr } = await ask('watch', 'shop/web', '--since', minute(15), '--until', 'now', '--json');
    const decisions = jsonLines(stdout);
    expect([code, stderr]).toEqual([0, expect.stringContaining('only the changes that the history kept')]);
    expect(decisions.pop().explanation).toBe('Still in the stream.');
    expect(decisions[0].desiredReplicas).toBeGreaterThan(decisions[0].replicas);
    expect(decisions.filter(({ abridged, time }) => !abridged || time < minute(15))).toEqual([]);

    expect(await ask('watch', ...RANGE)).toMatchObject({
      code: 0,
      stdout: '',
      stderr: expect.stringMatching(/have aged out of the stream; 'tidegate history/),
    });
  });

  test('watch --until gives more changes than one answer holds, each once', async () => {
    const { stdout } = await tidegate(['watch', 'lab/flappy', ...RANGE, '--json', ...direct]);
    const seconds = jsonLines(stdout).map(({ time }) => (Date.parse(time) - startMs) / 1000);
    expect(seconds).toEqual(Array.from({ length: 540 }, (_, second) => second));
  });

  test.each([
    [['history', 'shop/web', '--since', '3d', '--step', '1m'], 2, 'try 10m'],
    [['history', 'shop/nobody'], 1, 'no history of it is kept'],
    [['explain', 'shop/web', '--at', '10d'], 1, 'its history begins later'],
    [['savings', '--since', 'yesterday'], 2, '--since must be a time'],
    [['watch', '--until', '10m'], 2, 'say where to start'],
  ])('%j is refused either way', async (args, code, words) => {
    expect(await ask(...args)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(words) });
  });
});

test('where NATS has no room for history, every command that it concerns says so', async () => {
  const account = `{ jetstream: { max_file: ${300 * 2 ** 20} }, users: [{ user: small, password: small }] }`;
  const nats = await startNats({ config: `accounts { small: ${account} }\nno_auth_user: small` });
  onTestFinished(nats.close);
  const env = { TIDEGATE_NATS: nats.url };
  const aggregator = startTidegate(['aggregator', '--id', 'a'], { env });
  onTestFinished(async () => void (await aggregator.stop('SIGKILL')));
  await eventually(
    'it is registered',
    async () => (await tidegate(['set', 'shop/web', '--target', '5'], { env })).code === 0,
  );

  const saying = (args, stream) =>
    eventually(`${args} tells of it on ${stream}`, async () => {
      const outcome = await tidegate(args, { env });
      return unwrapped(outcome[stream]).includes('History is not being stored') && outcome;
    });
  await saying(['shards'], 'stdout');
  await saying(['status'], 'stdout');
  await saying(['savings'], 'stderr');
  expect(await saying(['history', 'shop/web'], 'stderr')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('No history is kept'),
  });
});
