import { eventually, freePort } from '@tidegate/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderWithCertificate } from './support/certificate.ts';
import { allowing } from './support/readers.ts';
import { startRedis } from './support/redis.ts';

let redis;
let files;
let tlsOrigin;

beforeAll(async () => {
  files = await folderWithCertificate();
  const port = await freePort();
  tlsOrigin = `rediss://127.0.0.1:${port}`;
  const { certFile, keyFile } = files;
  const tls = `--tls-port ${port} --tls-cert-file ${certFile} --tls-key-file ${keyFile} --tls-ca-cert-file ${certFile}`;
  redis = await startRedis(tls.split(' '));
});

afterAll(async () => {
  await redis.close();
  files.remove();
});

const read = (context, path) => allowing(context, redis.origin).read(`${redis.origin}/${path}`);
const asUser = (user) => redis.origin.replace('//', `//${user}@`);

/** Its entries have the ids 1-0, 2-0 and so on. */
async function stream(key, entries) {
  await redis.send(`XGROUP CREATE ${key} workers 0 MKSTREAM`);
  await Promise.all(Array.from({ length: entries }, (_, index) => redis.send(`XADD ${key} ${index + 1}-0 job x`)));
  return { take: (count) => redis.send(`XREADGROUP GROUP workers one COUNT ${count} STREAMS ${key} >`) };
}

test('a list is read in its own database, and one with no key is empty', async (context) => {
  await redis.client.lPush('a/b c', ['1', '2', '3']);
  await redis.client.move('a/b c', 3);
  expect(await read(context, '3/a%2Fb%20c')).toMatchObject({ ready: 3, state: { inFlightHidden: true } });
  expect(await read(context, '0/a%2Fb%20c')).toMatchObject({ ready: 0 });
});

test('a job that goes straight to a waiting worker is seen, although the list is never longer than 0', async (context) => {
  const readList = await allowing(context, redis.origin).reader(`${redis.origin}/0/quick`);
  const worker = await redis.client.duplicate().connect();
  context.onTestFinished(() => worker.destroy());
  const popped = worker.brPop('quick', 0);
  await eventually('the worker waits', async () => /blocked_clients:1/.test(await redis.client.info('clients')));
  expect([await readList(), await readList()]).toMatchObject([{ changesTotal: 0 }, { changesTotal: 0 }]);
  await redis.send('LPUSH quick job');
  await popped;
  expect(await readList()).toMatchObject({ ready: 0, changesTotal: 1 });
});

test("a stream tells its group's lag, pending entries and totals", async (context) => {
  await (await stream('plain', 10)).take(4);
  await redis.send('XACK plain workers 1-0');
  const counters = { ready: 6, inFlight: 3, arrivedTotal: 10, completedTotal: 1 };
  expect(await read(context, '0/plain/workers')).toMatchObject(counters);
});

test.for([
  { entries: 10, taken: 4, change: 'XDEL KEY 7-0', ready: 5 },
  { entries: 10, taken: 0, change: 'XDEL KEY 7-0', ready: 9 },
  { entries: 10, taken: 0, change: 'XGROUP SETID KEY workers 8-0', ready: 2 },
  { entries: 1000, taken: 400, change: 'XDEL KEY 900-0', ready: 600 },
])('where Redis gives no lag after $change, about $ready of $entries are found to be ready', async (row, context) => {
  const key = context.task.id;
  const { take } = await stream(key, row.entries);
  if (row.taken) await take(row.taken);
  await redis.send(row.change.replace('KEY', key));
  expect(await redis.client.xInfoGroups(key)).toMatchObject([{ lag: null }]);
  expect(await read(context, `0/${key}/workers`)).toMatchObject({ ready: row.ready, inFlight: row.taken });
});

test('entries that were trimmed before they were delivered are not ready', async (context) => {
  await (await stream('trimmed', 10)).take(2);
  await redis.send('XTRIM trimmed MAXLEN 3');
  expect(await read(context, '0/trimmed/workers')).toMatchObject({ ready: 3 });
});

test.for([
  ['0/typed', '"typed" is of another type; a list is DB/KEY, a stream DB/KEY/GROUP'],
  ['0/typed/others', 'the stream "typed" has no group "others"; make it with XGROUP CREATE'],
  ['0/absent/workers', 'there is no stream "absent"'],
  ['99/typed', 'DB index is out of range'],
  ['mail', 'the path must be DB/KEY or DB/KEY/GROUP'],
  ['0/a/b/c', 'with %2F for a / in a name'],
  ['0/100%', 'a % in a name must be written as %25'],
])('%s is unknown: %s', async ([path, cause], context) => {
  await redis.send('XADD typed * job x');
  await expect(read(context, path)).rejects.toThrow(cause);
});

test.for([
  ['with', '+client|tracking', 1],
  ['without', '-client', 0],
])('a user who may only look reads lists and streams, %s tracking', async ([user, tracking, changesTotal], context) => {
  await redis.send(`ACL SETUSER ${user} on >p@ss ~${user}:* +select +llen +xinfo +xrange ${tracking}`);
  await (await stream(`${user}:stream`, 5)).take(2);
  const servers = allowing(context, asUser(`${user}:p%40ss`));
  expect(await servers.read(`${redis.origin}/0/${user}:stream/workers`)).toMatchObject({ ready: 3, inFlight: 2 });
  await servers.read(`${redis.origin}/0/${user}:list`);
  await redis.send(`LPUSH ${user}:list job`);
  expect(await servers.read(`${redis.origin}/0/${user}:list`)).toMatchObject({ ready: 1, changesTotal });
  await expect(servers.read(`${redis.origin}/0/private`)).rejects.toThrow('NOPERM');
});

test('a wrong password is named, and not repeated', async (context) => {
  await expect(allowing(context, asUser('nobody:hunter2')).read(`${redis.origin}/0/mail`)).rejects.toThrow(
    /^Redis at [\d.:]+: the user and password of its entry in --allow are missing or wrong$/,
  );
});

test("a password alone is the default user's", async (context) => {
  const own = await startRedis();
  context.onTestFinished(own.close);
  await own.send('CONFIG SET requirepass secret');
  const readList = await allowing(context, own.origin.replace('//', '//:secret@')).reader(`${own.origin}/0/mail`);
  await readList();
  await own.send('LPUSH mail job');
  expect(await readList()).toMatchObject({ ready: 1, changesTotal: 1 });
  await expect(allowing(context, own.origin).read(`${own.origin}/0/mail`)).rejects.toThrow('are missing or wrong');
});

test('TLS works with a private authority and a client certificate, and not without the authority', async (context) => {
  await redis.send('LPUSH secure 1 2');
  const entry = `${tlsOrigin}?cert-file=${files.certFile}&key-file=${files.keyFile}`;
  const readWith = (more) => allowing(context, entry + more).read(`${tlsOrigin}/0/secure`);
  expect(await readWith(`&ca-file=${files.certFile}`)).toMatchObject({ ready: 2 });
  await expect(readWith('')).rejects.toThrow('its certificate is not trusted; give its entry in --allow a ca-file');
});

test('a server that hangs or goes is unknown, and is read again when it is back', async (context) => {
  const own = await startRedis();
  context.onTestFinished(own.close);
  const readList = await allowing(context, own.origin, 500).reader(`${own.origin}/0/mail`);
  await eventually('it is read', readList);
  own.server.child.kill('SIGSTOP');
  await eventually('it hangs', () =>
    expect(readList())
      .rejects.toThrow('no answer in 500ms')
      .then(() => true),
  );
  await own.close();
  await eventually('it is gone', () =>
    expect(readList())
      .rejects.toThrow('connection refused')
      .then(() => true),
  );

  const again = await startRedis([], own.port);
  context.onTestFinished(again.close);
  await again.send('LPUSH mail job');
  expect(await eventually('it is read again', readList)).toMatchObject({ ready: 1 });
});
