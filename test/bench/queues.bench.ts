// Whether one queue watcher keeps up with 1,000 sources of every kind while one of them hangs.
//
// Method: a real `tidegate queue-watcher` process reads each queue once a second, and runs each query every 5 s. 999
// sources are spread evenly over the kinds, each on a real server, except that SQS is a local compatible one. The last is
// a tube on a second beanstalkd that is paused with SIGSTOP. A subscriber counts the reports with the right figure for
// 30 s, against the number that were due. The peer is the same run before the pause. A smaller run
// takes BENCH_SOURCES and BENCH_SECONDS.
import { readFileSync } from 'node:fs';
import { CreateQueueCommand, SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { connectBus } from '@tidegate/bus';
import { connectTestBus } from '@tidegate/bus/testing';
import { revisionRecord } from '@tidegate/protocol';
import { pause } from '@tidegate/runtime';
import { eventually, freePort, quietLog, startNats, startTidegate } from '@tidegate/testing';
import { createSqsServer } from 'local-aws-sqs';
import { startPrometheus } from '../queues/support/prometheus.ts';
import { startBeanstalk, startJetStream } from '../queues/support/queues.ts';
import { startRabbitMq } from '../queues/support/rabbitmq.ts';
import { startRedis } from '../queues/support/redis.ts';

const SOURCES = Number(process.env.BENCH_SOURCES ?? 1000);
const SECONDS = Number(process.env.BENCH_SECONDS ?? 30);
const QUERY_SECONDS = 5;

const sqsPort = await freePort();
const [nats, beanstalk, hanging, jetStream, redis, rabbit, prometheus, sqsServer] = await Promise.all([
  startNats(),
  startBeanstalk(),
  startBeanstalk(),
  startJetStream(),
  startRedis(),
  startRabbitMq({ statisticsIntervalMs: 5000 }),
  startPrometheus(),
  createSqsServer({ port: sqsPort, hostname: '127.0.0.1' }),
]);
const endpoint = `http://127.0.0.1:${sqsPort}`;
const sqs = new SQSClient({ endpoint, region: 'us-east-1', credentials: { accessKeyId: 'a', secretAccessKey: 'b' } });
const bus = connectBus({ nats: [nats.url] }, { name: 'bench', log: quietLog });
const listener = await connectTestBus(nats.url);
const allow = [
  beanstalk.origin,
  hanging.origin,
  jetStream.origin,
  redis.origin,
  rabbit.entry,
  prometheus.url,
  endpoint,
];
const env = { AWS_EC2_METADATA_DISABLED: 'true', AWS_ACCESS_KEY_ID: 'a', AWS_SECRET_ACCESS_KEY: 'b' };
const watcher = startTidegate(['queue-watcher', '--nats', nats.url], {
  env: { ...env, TIDEGATE_ALLOW: allow.join(' ') },
});

const queue = (uri: string) => ({ 'tidegate.dev/queue-uri': uri, 'tidegate.dev/target-messages-per-worker': '10' });

/** Each makes a source whose figure is 1, and gives its annotations. */
const kinds: Record<string, (name: string) => Promise<Record<string, string>>> = {
  async beanstalkd(name) {
    await beanstalk.put(1, name);
    return queue(`${beanstalk.origin}/${name}`);
  },
  async JetStream(name) {
    await jetStream.manager.consumers.add('JOBS', { durable_name: name, ack_policy: 'explicit' });
    return queue(`${jetStream.origin}/JOBS/${name}`);
  },
  async 'Redis list'(name) {
    await redis.send(`LPUSH ${name} job`);
    return queue(`${redis.origin}/0/${name}`);
  },
  async 'Redis stream'(name) {
    await redis.send(`XGROUP CREATE ${name} workers 0 MKSTREAM`);
    await redis.send(`XADD ${name} * job 1`);
    return queue(`${redis.origin}/0/${name}/workers`);
  },
  RabbitMQ: async (name) => queue(await rabbit.queue(name, 1)),
  async SQS(QueueName) {
    const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName }));
    await sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: 'job' }));
    return queue(QueueUrl);
  },
  Query: async (name) => ({
    'tidegate.dev/query': `sum(jobs{queue="${name}"})`,
    'tidegate.dev/query-target': '10',
    'tidegate.dev/query-server': prometheus.url,
  }),
};

const kindNames = Object.keys(kinds);
const sources = new Map(
  Array.from({ length: SOURCES - 1 }, (_, index) => {
    const kind = kindNames[index % kindNames.length];
    return [
      `source-${index}`,
      { kind, periodMs: kind === 'Query' ? QUERY_SECONDS * 1000 : 1000, lastMs: 0, readings: 0 },
    ];
  }),
);
let delaysMs: number[] = [];
let hungError = '';

function shareOf(kind?: string): number {
  const some = [...sources.values()].filter((source) => !kind || source.kind === kind);
  const due = some.reduce((sum, { periodMs }) => sum + (SECONDS * 1000) / periodMs, 0);
  return some.reduce((sum, { readings }) => sum + readings, 0) / due;
}

async function measure(label: string): Promise<void> {
  const cpuMs = () => Number(readFileSync(`/proc/${watcher.child.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
  const cpuBeforeMs = cpuMs();
  delaysMs = [];
  for (const source of sources.values()) source.readings = 0;
  await pause(SECONDS * 1000);
  delaysMs.sort((a, b) => a - b);
  const delays = [delaysMs[Math.floor(delaysMs.length * 0.99)], delaysMs.at(-1)].map((each) => `${each.toFixed(0)} ms`);
  const core = `${((cpuMs() - cpuBeforeMs) / SECONDS / 10).toFixed(0)}%`;
  const cells = [label, (delaysMs.length / SECONDS).toFixed(0), shareOf().toFixed(3), ...delays, core];
  console.log(`| ${cells.join(' | ')} |`);
}

try {
  const register = (name, annotations) => bus.registry.put(revisionRecord({ namespace: 'bench', name, annotations }));
  prometheus.expose([...sources.keys()].map((name) => `jobs{queue="${name}"} 1`).join('\n'));
  await Promise.all([jetStream.put(1), hanging.put(1), prometheus.has('jobs')]);
  await register('hung', queue(hanging.uri));
  for (const [name, { kind }] of sources) await register(name, await kinds[kind](name));

  await listener.onReport(({ name, stat }) => {
    const source = sources.get(name);
    if (!source) hungError = stat.queueError;
    if (!source || stat.queuedRequests + stat.value !== 1) return;
    if (source.lastMs) delaysMs.push(performance.now() - source.lastMs - source.periodMs);
    source.lastMs = performance.now();
    source.readings++;
  });
  // The second reading has a phase of its own, so the pace is steady from there on.
  await eventually('every source is read', () => [...sources.values()].every(({ readings }) => readings >= 2), {
    timeoutMs: 120_000,
  });

  const columns = "Readings a second | Share of those due | p99 delay | Longest | Watcher's main thread";
  console.log(`| The other ${sources.size} sources | ${columns} |\n|---|---:|---:|---:|---:|---:|`);
  await measure('None hangs');
  hanging.server.child.kill('SIGSTOP');
  await measure('One hangs');
  console.log(`\nWith one hanging: ${shareOf().toFixed(3)} of the readings. That one reports: ${hungError}`);
  console.log(`By kind: ${kindNames.map((kind) => `${kind} ${shareOf(kind).toFixed(3)}`).join(', ')}`);
} finally {
  sqs.destroy();
  await Promise.all([watcher.stop(), bus.close(), listener.close()]);
  const servers = [nats, beanstalk, hanging, jetStream, redis, rabbit, prometheus, sqsServer];
  await Promise.all(servers.map((server) => server.close()));
}
