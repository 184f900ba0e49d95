import { DAY_MS, HOUR_MS } from '@tidegate/base';
import { eventually } from '@tidegate/testing';
import { connect, millis } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { api, busFor, serverFor, shardOn, web } from '../test-support/fixture.ts';
import { historyProblemOf, RefusedWrite } from './pages.ts';

const open = { shelf: 'open', revision: web };
const bytes = (length, fill = 1) => new Uint8Array(length).fill(fill);

const accountOf = (mebibytes) => `
accounts { small: { jetstream: { max_file: ${mebibytes * 2 ** 20} }, users: [{ user: u, password: p }] } }
no_auth_user: u`;

async function pagesOn({ url }, settings = {}) {
  const bus = busFor(url, settings);
  await bus.whenConnected();
  return bus.history;
}

async function limitsOn({ url }, shelf) {
  const nats = await connect({ servers: url });
  onTestFinished(() => nats.close());
  const { config } = await (await nats.jetstreamManager()).streams.info(`tidegate-history-${shelf}`);
  return [millis(config.max_age), Math.round(config.max_bytes / 2 ** 20)];
}

test('a page is replaced only by a writer that has seen it, and removed only if nobody has written since', async () => {
  const pages = await pagesOn(await serverFor());
  expect([await pages.read(open), await pages.readAll('open', {}), await pages.retentionMs()]).toEqual([
    undefined,
    [],
    0,
  ]);

  const first = await pages.write(open, bytes(1), 0);
  await expect(pages.write(open, bytes(2), 0)).rejects.toThrow(RefusedWrite);
  const second = await pages.write(open, bytes(3), first);
  await pages.remove(open, first);
  expect((await pages.read(open)).data).toHaveLength(3);
  await pages.remove(open, second);
  expect(await pages.read(open)).toBeUndefined();
  await pages.write(open, bytes(4), 0);
});

test('each week and each revision has a page of its own', async () => {
  const pages = await pagesOn(await serverFor());
  const names = [web, api].flatMap((revision) => [
    { shelf: 'weeks', week: 2930, revision },
    { shelf: 'weeks', week: 2931, revision },
    { shelf: 'totals', revision },
  ]);
  for (const [index, name] of names.entries()) await pages.write(name, bytes(index + 1), 0);
  for (const [index, name] of names.entries()) expect((await pages.read(name)).data).toHaveLength(index + 1);
  expect((await pages.readAll('totals', { namespace: 'shop' })).map(({ revision }) => revision)).toEqual([web, api]);
});

test('a reading of all has every revision, though their pages are being replaced', async () => {
  const pages = await pagesOn(await serverFor());
  const sequences = Array(600).fill(0);
  const save = async (index) => {
    sequences[index] = await pages.write(
      { ...open, revision: { ...web, name: `app-${index}` } },
      bytes(1),
      sequences[index],
    );
  };
  for (const index of sequences.keys()) await save(index);
  let isReading = true;
  const saving = (async () => {
    for (let turn = 0; isReading; turn++) await save((turn * 211) % 600);
  })();
  for (let round = 0; round < 10; round++) expect(await pages.readAll('open', {})).toHaveLength(600);
  isReading = false;
  await saving;
});

test('limits that are given are applied, and a writer that is given none leaves them', async () => {
  const server = await serverFor();
  const write = async (name, settings) =>
    (await pagesOn(server, settings)).write({ ...open, revision: { ...web, name } }, bytes(1), 0);
  await write('a');
  expect([await limitsOn(server, 'weeks'), await limitsOn(server, 'minutes')]).toEqual([
    [35 * DAY_MS, 425],
    [48 * HOUR_MS, 61],
  ]);

  await write('b', { historyRetentionMs: DAY_MS, historyBytes: 100 * 2 ** 20 });
  await write('c');
  expect([await limitsOn(server, 'weeks'), await limitsOn(server, 'minutes')]).toEqual([
    [DAY_MS, 83],
    [DAY_MS, 12],
  ]);
  expect(await (await pagesOn(server)).retentionMs()).toBe(DAY_MS);
});

test("a full shelf refuses more, names the fix, and keeps every other revision's past", async () => {
  const pages = await pagesOn(await serverFor(), { historyBytes: 2 ** 20 });
  const weekOf = (revision, week) => ({ shelf: 'weeks', week, revision });
  await pages.write(weekOf(web, 1), bytes(400_000), 0);
  await pages.write(weekOf(api, 1), bytes(400_000), 0);
  const refusal = await pages.write(weekOf(api, 2), bytes(400_000), 0).catch(historyProblemOf);
  expect(refusal).toEqual({ fault: 'full', message: expect.stringContaining('raise --history-size') });
  expect((await pages.read(weekOf(web, 1))).data).toHaveLength(400_000);
});

test('the streams are made again when NATS has lost its storage', async () => {
  const server = await serverFor();
  const pages = await pagesOn(server);
  await pages.write(open, bytes(1), 0);
  await server.restart({ emptyStorage: true });
  await eventually('a write is taken', () => pages.write(open, bytes(2), 0).catch(() => false));
  expect((await pages.read(open)).data).toHaveLength(2);
});

test('a larger size that NATS refuses leaves history with the room that it had', async () => {
  const server = await serverFor(accountOf(600));
  const first = await (await pagesOn(server, { historyBytes: 100 * 2 ** 20 })).write(open, bytes(1), 0);
  await (await pagesOn(server, { historyBytes: 2 ** 30 })).write(open, bytes(2), first);
  expect((await limitsOn(server, 'weeks'))[1]).toBe(83);
});

test('where there is room for history or for decisions, the decisions have it', async () => {
  const server = await serverFor(accountOf(600));
  const pages = await pagesOn(server);
  expect(await pages.write(open, bytes(1), 0).catch(historyProblemOf)).toMatchObject({ fault: 'full' });
  expect(await (await shardOn(server)).store.decisionFence(web)).toBe(0);
});
