import { eventually } from '@tidegate/testing';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { startRabbitMq } from './support/rabbitmq.ts';
import { allowing } from './support/readers.ts';
import { expectWholeCycle } from './support/whole-cycle.ts';

let rabbit;

beforeAll(async () => {
  rabbit = await startRabbitMq();
});

afterAll(() => rabbit.close());

/** The management API's figures come late. */
async function expectToRead(context, uri, expected) {
  const read = await allowing(context, rabbit.entry).reader(uri);
  await eventually('the reading is as expected', async () => {
    context.expect(await read()).toMatchObject(expected);
    return true;
  });
}

const manage = (method, path, body) =>
  fetch(`${rabbit.management}/api/${path}`, {
    method,
    headers: { authorization: `Basic ${btoa('guest:guest')}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });

describe.concurrent('RabbitMQ', () => {
  test('jobs wake workers from zero, are each done once, and the workers go', async (context) => {
    const uri = await rabbit.queue('cycle');
    await expectWholeCycle(context, { uri, entry: rabbit.entry, put: (jobs) => rabbit.queue('cycle', jobs) });
  });

  test.for(['classic', 'quorum'])(
    'a %s queue shows jobs in flight only through the management API',
    async (type, context) => {
      const name = `${type}/mail?`;
      const uri = await rabbit.queue(name, 10, { arguments: { 'x-queue-type': type } });
      const channel = await rabbit.connection.createChannel();
      const taken = [await channel.get(name), await channel.get(name), await channel.get(name)];
      channel.ack(taken[0]);
      await expectToRead(context, uri, { ready: 7, inFlight: 2, arrivedTotal: 10, completedTotal: 1 });
      const overAmqp = await allowing(context, rabbit.origin).read(uri);
      context.expect(overAmqp).toEqual({ ready: 7, inFlight: 0, state: { inFlightHidden: true } });
      context.expect((await channel.get(name)).fields.redelivered).toBe(false);
    },
  );

  test('a queue with a single active consumer, or an exclusive one, feeds one worker', async (context) => {
    const single = await rabbit.queue('single', 5, { arguments: { 'x-single-active-consumer': true } });
    const exclusive = await rabbit.queue('exclusive');
    await rabbit.channel.consume('exclusive', () => {}, { exclusive: true });
    await expectToRead(context, single, { state: { limit: 'has a single active consumer', mostWorkers: 1 } });
    await expectToRead(context, exclusive, { state: { limit: 'has an exclusive consumer', mostWorkers: 1 } });
  });

  test('a stream is refused, since its messages are no backlog', async (context) => {
    const uri = await rabbit.queue('log', 0, { arguments: { 'x-queue-type': 'stream' } });
    await context.expect(allowing(context, rabbit.entry).read(uri)).rejects.toThrow('it tells no backlog');
  });

  test('a missing queue is unknown, is not made, and disturbs no other', async (context) => {
    const servers = allowing(context, rabbit.origin);
    const uris = [`${rabbit.origin}/%2F/absent`, await rabbit.queue('present', 2)];
    for (let round = 0; round < 2; round++) {
      context
        .expect(await Promise.allSettled(uris.map(servers.read)))
        .toMatchObject([
          { reason: { message: context.expect.stringContaining('there is no queue "absent" in "/"') } },
          { value: { ready: 2 } },
        ]);
    }
  });

  test.for([
    ['elsewhere/mail', 'the virtual host "elsewhere" is missing, or closed to the user'],
    ['mail', 'the path must be VHOST/QUEUE'],
    ['/mail', 'with %2F for a / as in %2F/mail'],
    ['%2F/%2E%2E', 'and not . or ..'],
  ])('%s is unknown: %s', async ([path, cause], context) => {
    await context.expect(allowing(context, rabbit.entry).read(`${rabbit.origin}/${path}`)).rejects.toThrow(cause);
  });

  test('a user needs no right to messages, but the right password, and a tag for the management API', async (context) => {
    const uri = await rabbit.queue('watched', 4);
    const readAs = (user) => allowing(context, rabbit.entry.replace('guest:guest', user)).read(uri);
    for (const tags of ['monitoring', '']) {
      await manage('PUT', `users/user${tags}`, { password: 'p@ss', tags });
      await manage('PUT', `permissions/%2F/user${tags}`, { configure: '^$', write: '^$', read: '^$' });
    }
    context.expect(await readAs('usermonitoring:p%40ss')).toMatchObject({ ready: 4 });
    await context.expect(readAs('user:p%40ss')).rejects.toThrow('the user needs the tag monitoring');
    await context.expect(readAs('user:wrong')).rejects.toThrow('of its entry in --allow are missing or wrong');
  });

  test('TLS works with a private authority, and not without it', async (context) => {
    await rabbit.queue('secure', 3);
    const readWith = (settings) =>
      allowing(context, rabbit.tlsOrigin + settings).read(`${rabbit.tlsOrigin}/%2F/secure`);
    context.expect(await readWith(`?ca-file=${rabbit.certFile}`)).toMatchObject({ ready: 3 });
    await context.expect(readWith('')).rejects.toThrow('its certificate is not trusted');
  });

  test('a connection that the server closes is made again', async (context) => {
    const uri = await rabbit.queue('again', 1);
    const admit = async () => {
      await manage('PUT', 'users/passing', { password: 'secret', tags: '' });
      await manage('PUT', 'permissions/%2F/passing', { configure: '^$', write: '^$', read: '^$' });
    };
    await admit();
    const read = await allowing(context, rabbit.origin.replace('//', '//passing:secret@')).reader(uri);
    await read();
    await manage('DELETE', 'users/passing');
    await eventually('it is refused', () =>
      read().then(
        () => false,
        ({ message }) => message.includes('or wrong'),
      ),
    );
    await admit();
    context.expect(await eventually('it is read again', read)).toMatchObject({ ready: 1 });
  });
});
