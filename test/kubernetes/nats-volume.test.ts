// JetStream works out its limit from the disk's free space at each start, so this needs a file system of a real size.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, statfsSync } from 'node:fs';
import { connectBus } from '@tidegate/bus';
import { connectTestBus } from '@tidegate/bus/testing';
import { eventually, quietLog, startNats } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { run } from './support/index.ts';
import { CHART } from './support/installation.ts';

const MEBIBYTE = 2 ** 20;
const PAGE = randomBytes(60_000);
const web = { namespace: 'shop', name: 'web' };

/** It is in the sandbox's own /run, and goes with that. */
async function mountVolume(mebibytes: number): Promise<string> {
  const folder = mkdtempSync('/run/volume-');
  // ext4 keeps about a tenth for itself.
  await run('mount', ['-t', 'tmpfs', '-o', `size=${Math.floor(0.9 * mebibytes)}m`, 'volume', folder]);
  onTestFinished(async () => void (await run('umount', ['--lazy', folder])));
  return folder;
}

/** Each page that stays lies beside one that is replaced, so half of what is on disk is dead. */
async function fillHistory(nats, { subjects: [subject], max_bytes: bytes }) {
  for (let page = 3; page < bytes / (PAGE.length + 100); page++) {
    for (const name of [page, 'replaced']) await nats.jetstream().publish(subject.replace('>', `${name}`), PAGE);
  }
}

test.each([1024, 2048])('NATS restarts on a volume of %iMi with history and decisions both full', async (mebibytes) => {
  const manifests = await run('helm', ['template', CHART, `--set=nats.persistence.size=${mebibytes}Mi`]);
  const historyBytes = Number(/--history-size=(\d+)Mi/.exec(manifests)[1]) * MEBIBYTE;
  const folder = await mountVolume(mebibytes);
  const server = await startNats({ config: `jetstream { store_dir: "${folder}" }` });
  onTestFinished(() => server.close());
  const bus = connectBus({ nats: [server.url], historyBytes }, { name: 'test', log: quietLog });
  const testBus = await connectTestBus(server.url);
  onTestFinished(async () => void (await Promise.all([bus.close(), testBus.close()])));
  const streams = async () => (await (await testBus.raw()).jetstreamManager()).streams.list().next();

  await testBus.publishDecision(web);
  await eventually('history has its streams', () => bus.history.write({ shelf: 'totals', revision: web }, PAGE, 0));
  const [nats, made] = [await testBus.raw(), await streams()];
  for (const { config } of made) {
    if (config.name.startsWith('tidegate-history')) await fillHistory(nats, config);
    else
      for (let bytes = 0; bytes < config.max_bytes; bytes += PAGE.length)
        await nats.jetstream().publish('tidegate.decisions.shop.web', PAGE);
  }
  const { blocks, bfree, bsize } = statfsSync(folder);
  expect((blocks - bfree) * bsize).toBeGreaterThan(256 * MEBIBYTE + 1.8 * historyBytes);

  await server.restart();
  expect(await eventually('NATS is back', streams)).toHaveLength(made.length);
  await testBus.publishDecision(web);
});
