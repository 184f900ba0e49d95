import { writeFileSync } from 'node:fs';
import { eventually, freePort, startProcess } from '@tidegate/testing';
import { connect } from 'amqplib';
import { folderWithCertificate } from './certificate.ts';

/** The rabbitmq-server on Debian's PATH is a wrapper that runs this as another user, with the system's own files. */
const SERVER = '/usr/lib/rabbitmq/bin/rabbitmq-server';

/** With the management API, TLS on a second port, and the user guest. It takes some 10 s of CPU to start. */
export async function startRabbitMq({ statisticsIntervalMs = 500 } = {}) {
  const { folder, certFile, keyFile, remove } = await folderWithCertificate();
  const [port, tlsPort, managementPort, nodePort, namesPort] = await Promise.all(Array.from({ length: 5 }, freePort));
  const settings = {
    'listeners.tcp.1': `127.0.0.1:${port}`,
    'listeners.ssl.1': `127.0.0.1:${tlsPort}`,
    'ssl_options.certfile': certFile,
    'ssl_options.keyfile': keyFile,
    'ssl_options.verify': 'verify_none',
    'management.tcp.ip': '127.0.0.1',
    'management.tcp.port': managementPort,
    'distribution.listener.interface': '127.0.0.1',
    collect_statistics_interval: statisticsIntervalMs,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}\n`);
  writeFileSync(`${folder}/rabbitmq.conf`, lines.join(''));
  writeFileSync(`${folder}/plugins`, '[rabbitmq_management].\n');

  // Erlang would otherwise start its name server as a daemon, which outlives the test.
  const names = startProcess('epmd', ['-address', '127.0.0.1', '-port', `${namesPort}`]);
  const server = startProcess(SERVER, [], {
    cwd: folder,
    env: {
      HOME: folder,
      ERL_EPMD_PORT: `${namesPort}`,
      // With this, the script becomes the server, and does not run it as a child.
      RABBITMQ_ALLOW_INPUT: 'true',
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '-noinput -start_epmd false +S 1 +sbwt none +sbwtdcpu none +sbwtdio none',
      RABBITMQ_NODENAME: 'rabbit@localhost',
      RABBITMQ_DIST_PORT: `${nodePort}`,
      RABBITMQ_CONFIG_FILE: `${folder}/rabbitmq.conf`,
      RABBITMQ_ENABLED_PLUGINS_FILE: `${folder}/plugins`,
      RABBITMQ_MNESIA_BASE: `${folder}/data`,
      RABBITMQ_LOG_BASE: folder,
    },
  });
  await server.waitFor(/completed with \d+ plugins/, 110_000);
  const origin = `amqp://127.0.0.1:${port}`;
  const connection = await eventually('RabbitMQ listens', () => connect(origin));
  const channel = await connection.on('error', () => {}).createConfirmChannel();
  const management = `http://127.0.0.1:${managementPort}`;

  return {
    origin,
    tlsOrigin: `amqps://127.0.0.1:${tlsPort}`,
    certFile,
    management,
    /** For `--allow`. */
    entry: `amqp://guest:guest@127.0.0.1:${port}?management=${management}`,
    connection,
    channel,
    /** Makes a queue with these messages in it, and gives its URI. */
    async queue(name, messages = 0, options = {}) {
      await channel.assertQueue(name, options);
      for (let job = 0; job < messages; job++) channel.sendToQueue(name, Buffer.from(`${job}`));
      await channel.waitForConfirms();
      return `${origin}/%2F/${encodeURIComponent(name)}`;
    },
    async close() {
      await Promise.all([server.stop('SIGKILL'), names.stop('SIGKILL')]);
      remove();
    },
  };
}
