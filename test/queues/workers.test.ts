// The same test on RabbitMQ is in rabbitmq.test.ts, which has the server.
import { test } from 'vitest';
import { startBeanstalk, startJetStream } from './support/queues.ts';
import { startRedis } from './support/redis.ts';
import { expectWholeCycle } from './support/whole-cycle.ts';

async function startOnRedis(path, add, setup = 'PING') {
  const { origin, send, close } = await startRedis();
  await send(setup);
  const put = (jobs) => Promise.all(Array.from({ length: jobs }, (_, job) => send(`${add} ${job}`)));
  return { uri: `${origin}/0/${path}`, put, close };
}

test.concurrent.for([
  ['beanstalkd', startBeanstalk],
  ['JetStream', startJetStream],
  ['a Redis list', () => startOnRedis('queue:mail', 'LPUSH queue:mail')],
  ['a Redis stream', () => startOnRedis('mail/workers', 'XADD mail * job', 'XGROUP CREATE mail workers $ MKSTREAM')],
])('jobs in %s wake workers from zero, are each done once, and the workers go', async ([, start], context) => {
  const queue = await start();
  context.onTestFinished(queue.close);
  await expectWholeCycle(context, queue);
});
