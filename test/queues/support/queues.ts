import { createConnection } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually, freePort, startNats, startNatsCluster, startProcess } from '@tidegate/testing';
import JackdClient from 'jackd';
import { AckPolicy, connect, nanos } from 'nats';

export async function startBeanstalk() {
  const port = await freePort();
  const server = startProcess('beanstalkd', ['-l', '127.0.0.1', '-p', String(port)]);
  const client = await eventually('beanstalkd listens', () => new JackdClient().connect({ host: '127.0.0.1', port }));
  const counter = async (name) => Number(new RegExp(`^${name}: (\\d+)`, 'm').exec(await client.stats())[1]);
  return {
    server,
    client,
    counter,
    origin: `beanstalk://127.0.0.1:${port}`,
    uri: `beanstalk://127.0.0.1:${port}/mail`,
    async put(jobs, tube = 'mail') {
      await client.use(tube);
      for (let job = 0; job < jobs; job++) await client.put(`${job}`);
    },
    // The client's own pauseTube never gets an answer.
    pause: (seconds) => text(createConnection(port, '127.0.0.1').end(`pause-tube mail ${seconds}\r\n`)),
    close: () => server.stop('SIGKILL'),
  };
}

/** The stream JOBS with the consumer `workers`, on one server or a cluster. */
export async function startJetStream({ clustered = false, ackWaitMs = 600_000, password = '' } = {}) {
  const config = password && `authorization { user: reader, password: "${password}" }`;
  const servers = await (clustered ? startNatsCluster() : startNats({ config }));
  const [origin] = servers.url.split(',');
  const nats = await connect({ servers: origin, ...(password && { user: 'reader', pass: password }) });
  const manager = await nats.jetstreamManager({ checkAPI: false, timeout: 2000 });
  const patiently = { timeoutMs: 90_000 };
  await eventually(
    'the stream exists',
    () => manager.streams.add({ name: 'JOBS', subjects: ['jobs'], num_replicas: clustered ? 3 : 1 }),
    patiently,
  );
  const consumer = { durable_name: 'workers', ack_policy: AckPolicy.Explicit, ack_wait: nanos(ackWaitMs) };
  await eventually('the consumer exists', () => manager.consumers.add('JOBS', consumer), patiently);
  return {
    nats,
    // The short timeout above suits only calls that are made again while a cluster has no leader.
    manager: await nats.jetstreamManager({ checkAPI: false, timeout: 30_000 }),
    leader: async () => (await manager.consumers.info('JOBS', 'workers')).cluster.leader,
    origin,
    uri: `${origin}/JOBS/workers`,
    async put(jobs) {
      for (let job = 0; job < jobs; job++) await nats.jetstream().publish('jobs', `${job}`);
    },
    take: async () => (await nats.jetstream().consumers.get('JOBS', 'workers')).next(),
    async close() {
      await nats.close();
      await servers.close();
    },
  };
}
