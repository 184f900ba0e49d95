// Real watchers and an aggregator, with revisions that nobody scales, so that each decision can be read at leisure.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import {
  CreateQueueCommand,
  DeleteQueueCommand,
  ReceiveMessageCommand,
  SendMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';
import { connectBus } from '@tidegate/bus';
import { revisionRecord } from '@tidegate/protocol';
import { listen } from '@tidegate/runtime';
import { eventually, freePort, quietLog, startNats, startTidegate, tidegate } from '@tidegate/testing';
import { createSqsServer } from 'local-aws-sqs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startBeanstalk, startJetStream } from './support/queues.ts';

const AWS = { accessKeyId: 'test', secretAccessKey: 'test-secret-key' };

let nats;
let bus;
let aggregator;

beforeAll(async () => {
  nats = await startNats();
  bus = connectBus({ nats: [nats.url] }, { name: 'test', log: quietLog });
  aggregator = startTidegate(['aggregator', '--nats', nats.url, '--id', 'only']);
});

afterAll(async () => {
  await Promise.all([bus.close(), aggregator.stop()]);
  await nats.close();
});

function startWatcher(allow, env = {}) {
  const watcher = startTidegate(['queue-watcher', '--nats', nats.url, '--poll-interval', '200ms'], {
    env: { TIDEGATE_ALLOW: allow, AWS_EC2_METADATA_DISABLED: 'true', ...env },
  });
  onTestFinished(() => watcher.stop());
  return watcher;
}

async function register(name, queueUri, replicas, keys = {}) {
  const revision = { namespace: 'jobs', name };
  const policy = {
    'queue-uri': queueUri,
    'target-messages-per-worker': '10',
    'scale-down-delay-after-last-scale-activity': '0s',
    ...keys,
  };
  const annotations = Object.fromEntries(Object.entries(policy).map(([key, value]) => [`tidegate.dev/${key}`, value]));
  await bus.registry.put(revisionRecord({ ...revision, annotations, replicas }));
  onTestFinished(() => bus.registry.delete(revision));
  const now = () => bus.explain(revision);
  return {
    now,
    becomes: (expected) =>
      eventually('the decision is as expected', async () => {
        const decision = await now();
        expect(decision, decision?.explanation).toMatchObject(expected);
        return decision;
      }),
  };
}

const heldBecause = (cause, desiredReplicas) => ({
  desiredReplicas,
  held: true,
  reason: 'queue-unavailable',
  explanation: expect.stringContaining(cause),
});

test('beanstalkd: two watchers read one backlog and take no job; a hung or lost server holds scale', async () => {
  const queue = await startBeanstalk();
  onTestFinished(queue.close);
  const watchers = [startWatcher(queue.origin), startWatcher(queue.origin)];
  const revision = await register('mail', queue.uri, 4);
  await revision.becomes(heldBecause('there is no tube mail', 4));
  // Only a watcher that has failed to read a queue says when it can.
  for (const watcher of watchers) await watcher.waitFor(/cannot read the queue/);

  await queue.put(70);
  for (const watcher of watchers) await watcher.waitFor(/the queue can be read/);
  await revision.becomes({ desiredReplicas: 7, observedConcurrency: 70 });
  for (const name of ['cmd-reserve', 'cmd-reserve-with-timeout', 'cmd-peek-ready'])
    expect(await queue.counter(name)).toBe(0);

  queue.server.child.kill('SIGSTOP');
  await revision.becomes(heldBecause('no answer in 3s', 4));
  await queue.close();
  await revision.becomes(heldBecause('connection refused', 4));
  const { stdout } = await tidegate(['explain', 'jobs/mail', '--nats', nats.url]);
  expect(stdout.replace(/\s+/g, ' ')).toContain('connection refused');
});

test('beanstalkd: a tube that it drops for being empty and unused is empty', async () => {
  const queue = await startBeanstalk();
  onTestFinished(queue.close);
  startWatcher(queue.origin);
  await queue.put(1);
  const revision = await register('dropped', queue.uri, 4);
  await revision.becomes({ desiredReplicas: 1 });
  await queue.client.delete('1');
  await queue.client.use('default');
  expect(await queue.client.listTubes()).not.toContain('mail');
  await revision.becomes({ desiredReplicas: 0, held: false });
});

test('beanstalkd: a paused tube that fills up gets no workers until the pause ends', async () => {
  const queue = await startBeanstalk();
  onTestFinished(queue.close);
  await queue.put(1);
  expect(await queue.pause(600)).toBe('PAUSED\r\n');
  await queue.put(99);
  startWatcher(queue.origin);
  const revision = await register('paused', queue.uri, 0);
  const explanation = expect.stringContaining('the queue is paused');
  await revision.becomes({ desiredReplicas: 0, observedConcurrency: 100, reason: 'queue-limit', explanation });
  await queue.pause(0);
  await revision.becomes({ desiredReplicas: 10 });
});

test('JetStream: messages that wait out a delayed retry get one worker, and max_ack_pending is a limit', async () => {
  const queue = await startJetStream();
  onTestFinished(queue.close);
  await queue.put(40);
  for (let job = 0; job < 40; job++) (await queue.take()).nak(600_000);
  startWatcher(queue.origin);
  const revision = await register('retrying', queue.uri, 0, { 'target-messages-per-worker': '1' });
  await revision.becomes({ desiredReplicas: 1, observedConcurrency: 40, queuedRequests: 0 });

  await queue.manager.consumers.update('JOBS', 'workers', { max_ack_pending: 45 });
  await queue.put(60);
  const explanation = expect.stringContaining('the queue has a max_ack_pending of 45');
  await revision.becomes({ desiredReplicas: 45, observedConcurrency: 100, reason: 'queue-limit', explanation });
});

test('a server that the operator has not allowed is never contacted', async () => {
  const queue = await startBeanstalk();
  onTestFinished(queue.close);
  startWatcher(`beanstalk://127.0.0.1:${await freePort()}`);
  const revision = await register('stranger', queue.uri, 2);
  await revision.becomes(heldBecause(`needs --allow ${queue.origin}`, 2));
  expect(await queue.counter('total-connections')).toBe(1);
});

test('JetStream: unacknowledged jobs keep their workers, and one due for redelivery wakes from zero', async () => {
  const queue = await startJetStream({ ackWaitMs: 100, password: 'queue-password' });
  onTestFinished(queue.close);
  const watcher = startWatcher(queue.origin.replace('//', '//reader:queue-password@'));
  await queue.put(3);
  const taken = new Set();
  while (taken.size < 3) taken.add((await queue.take()).seq);

  const [busy, asleep] = [await register('busy', queue.uri, 3), await register('asleep', queue.uri, 0)];
  const decision = await busy.becomes({ desiredReplicas: 3, queuedRequests: 0, observedConcurrency: 3 });
  await asleep.becomes({ desiredReplicas: 1, reason: 'wake' });
  expect(JSON.stringify([decision, watcher.output])).not.toContain('queue-password');
});

test('JetStream: the count is right through a change of leader, and a deleted consumer holds scale', async () => {
  const queue = await startJetStream({ clustered: true });
  onTestFinished(queue.close);
  startWatcher(queue.origin);
  await queue.put(80);
  const revision = await register('orders', queue.uri, 8);
  await revision.becomes({ desiredReplicas: 8, observedConcurrency: 80, held: false });

  const first = await eventually('the leader is known', queue.leader);
  const wishes = new Set();
  await queue.nats.request('$JS.API.CONSUMER.LEADER.STEPDOWN.JOBS.workers', '', { timeout: 10_000 });
  await eventually('another server leads', async () => {
    wishes.add((await revision.now()).desiredReplicas);
    return ![first, undefined, ''].includes(await queue.leader());
  });
  expect(wishes).toEqual(new Set([8]));
  await queue.put(40);
  await revision.becomes({ desiredReplicas: 12, observedConcurrency: 120 });

  await queue.manager.consumers.delete('JOBS', 'workers');
  await revision.becomes(heldBecause('consumer not found', 8));
});

test('SQS: visible and in-flight messages count, the send rate comes from CloudWatch, and a deleted queue holds scale', async () => {
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const server = await createSqsServer({ port, hostname: '127.0.0.1' });
  // CloudWatch has no local server, so this answers its one call: 900 messages in three minutes, for one queue only.
  const cloudWatch = createServer(async (request, response) => {
    const allowed = JSON.parse(await text(request)).Dimensions[0].Value === 'rated';
    response.writeHead(allowed ? 200 : 403, { 'content-type': 'application/x-amz-json-1.0' });
    response.end(JSON.stringify(allowed ? { Datapoints: [{ Sum: 400 }, { Sum: 500 }] } : { __type: 'AccessDenied' }));
  });
  const cloudWatchAddress = await listen(cloudWatch, { host: '127.0.0.1', port: 0 }, 'CloudWatch');
  onTestFinished(() => void [server, cloudWatch].map((each) => each.close()));
  const sqs = new SQSClient({ endpoint, region: 'us-east-1', credentials: AWS });
  const create = async (QueueName) => (await sqs.send(new CreateQueueCommand({ QueueName }))).QueueUrl;
  const [QueueUrl, ratedUrl] = [await create('plain'), await create('rated')];
  for (let message = 0; message < 50; message++)
    await sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: `${message}` }));
  await sqs.send(new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 5, VisibilityTimeout: 600 }));

  const watcher = startWatcher(endpoint, {
    AWS_ACCESS_KEY_ID: AWS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: AWS.secretAccessKey,
    AWS_ENDPOINT_URL_CLOUDWATCH: `http://127.0.0.1:${cloudWatchAddress.port}`,
  });
  const plain = await register('plain', QueueUrl, 2);
  // Unlike AWS, this server goes on counting a received message as visible.
  await plain.becomes({ desiredReplicas: 6, queuedRequests: 50, observedConcurrency: 55 });
  await watcher.waitFor(/AccessDenied, HTTP 403.*scaling on the backlog alone/);
  const rated = await register('rated', ratedUrl, 0, { 'seconds-to-process-one-job': '0.5' });
  await rated.becomes({ desiredReplicas: 3, observedConcurrency: 0 });

  await sqs.send(new DeleteQueueCommand({ QueueUrl }));
  await plain.becomes(heldBecause('QueueDoesNotExist', 2));
  expect(watcher.output.stderr).not.toContain('differs from SQSClient');
  expect(JSON.stringify(watcher.output)).not.toContain(AWS.secretAccessKey);
});
