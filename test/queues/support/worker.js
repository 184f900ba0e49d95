// Takes jobs one at a time from a queue, notes each in a file, and finishes the one in hand when told to stop.
// It takes none until a second file exists, so that a test need not race its workers.
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const JOB_MS = 30;
const [uri, doneFile, startFile] = process.argv.slice(2);
const { protocol, host, hostname, port, pathname } = new URL(uri);
const names = pathname.split('/').slice(1).map(decodeURIComponent);

/** Each gives a function that waits a while for a job. */
const clients = {
  async 'beanstalk:'() {
    const { default: JackdClient } = await import('jackd');
    const client = await new JackdClient().connect({ host: hostname, port: Number(port) });
    await client.watch(names[0]);
    return async () => {
      const job = await client.reserveWithTimeout(1).catch(() => undefined);
      return job && { text: job.payload, finish: () => client.delete(job.id) };
    };
  },

  async 'nats:'() {
    const { connect } = await import('nats');
    const consumer = await (await connect({ servers: host })).jetstream().consumers.get(...names);
    return async () => {
      // The library drops a job that it reads after the pull has expired, so a pull must outlast any stall.
      const message = await consumer.next({ expires: 5000 });
      return message && { text: message.string(), finish: () => message.ackAck() };
    };
  },

  async 'redis:'() {
    const { createClient } = await import('@redis/client');
    const [database, key, group] = names;
    const client = await createClient({ url: `redis://${host}/${database}`, RESP: 2 }).connect();
    async function fromList() {
      const job = await client.brPop(key, 1);
      return job && { text: job.element };
    }
    async function fromStream() {
      const streams = await client.xReadGroup(group, `${process.pid}`, { key, id: '>' }, { COUNT: 1, BLOCK: 1000 });
      const entry = streams?.[0].messages[0];
      return entry && { text: entry.message.job, finish: () => client.xAck(key, group, entry.id) };
    }
    return group ? fromStream : fromList;
  },

  async 'amqp:'() {
    const { connect } = await import('amqplib');
    const channel = await (await connect(`amqp://${host}`, { noDelay: true })).createChannel();
    async function finish(message) {
      channel.ack(message);
      // An acknowledgement has no reply, so a question after it shows that it has arrived.
      await channel.checkQueue(names[1]);
    }
    return async () => {
      const message = await channel.get(names[1]);
      return message ? { text: message.content, finish: () => finish(message) } : sleep(200);
    };
  },
};

let stopping = false;
process.on('SIGTERM', () => {
  stopping = true;
});
const take = await clients[protocol]();
while (!stopping) {
  const job = await (!startFile || existsSync(startFile) ? take() : sleep(100));
  if (!job) continue;
  await sleep(JOB_MS);
  if (doneFile) appendFileSync(doneFile, `${job.text}\n`);
  await job.finish?.();
}
process.exit(0);
