import { startNats } from '@tidegate/testing';
import { connect } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { readStream } from './stream-reader.ts';

test('a pull whose expiry is never announced is made again, and the reader carries on', async () => {
  const server = await startNats();
  onTestFinished(server.close);
  const nats = await connect({ servers: server.url });
  onTestFinished(() => nats.close());
  await (await nats.jetstreamManager()).streams.add({ name: 'NEWS', subjects: ['news'] });
  const subscribe = nats.subscribe.bind(nats);
  const session = { ended: new AbortController().signal, nats: Object.create(nats) };
  // The server loses the notice only now and then. Here every one is lost, and a message follows it.
  session.nats.subscribe = (subject, { callback }) =>
    subscribe(subject, {
      callback: (error, message) =>
        message.headers?.code === 408 ? nats.publish('news', 'late') : callback(error, message),
    });

  for await (const delivery of readStream(session, { stream: 'NEWS', subject: 'news', start: 'all' })) {
    if (delivery === 'caught-up') continue;
    expect(Buffer.from(delivery.data).toString()).toBe('late');
    break;
  }
  expect.assertions(1);
});
