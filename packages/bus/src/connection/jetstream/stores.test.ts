import { connect } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { serverFor } from '../../test-support/fixture.ts';
import { append } from './append.ts';
import { CHECKPOINTS, DECISIONS, ensureStores, REGISTRY, stateOf } from './stores.ts';
import { lastMessage } from './streams.ts';

async function sessionOn({ url }) {
  const nats = await connect({ servers: url });
  onTestFinished(() => nats.close());
  return { nats, ended: new AbortController().signal };
}

test('many who make the stores at once all succeed, and find the same ones', async () => {
  const server = await serverFor();
  const stores = [REGISTRY, CHECKPOINTS, DECISIONS];
  const sessions = await Promise.all(Array.from({ length: 12 }, () => sessionOn(server)));

  const found = await Promise.all(
    sessions.map(async (session) => {
      await ensureStores(session, stores);
      return Promise.all(stores.map((store) => stateOf(session, store)));
    }),
  );

  expect(found[0]).not.toContain(undefined);
  for (const each of found) expect(each).toEqual(found[0]);
});

test('a stream is not asked for a message until it has been written to, which can crash nats-server 2.9', async () => {
  const session = await sessionOn(await serverFor());
  const asked = session.nats.subscribe('$JS.API.STREAM.MSG.GET.>');
  const subject = REGISTRY.subject({ namespace: 'shop', name: 'web' });
  const last = () => lastMessage(session, REGISTRY.stream, subject);

  expect(await last()).toBeUndefined();
  await ensureStores(session, [REGISTRY]);
  expect(await last()).toBeUndefined();
  await session.nats.flush();
  expect(asked.getReceived()).toBe(0);

  const sequence = await append(session, subject, Uint8Array.of(7));
  expect(await last()).toMatchObject({ sequence });
  // The server may answer a request before it hands the copy to other subscribers.
  await session.nats.flush();
  expect(asked.getReceived()).toBe(1);
});
