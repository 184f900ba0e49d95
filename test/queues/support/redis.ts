import { createClient } from '@redis/client';
import { freePort, startProcess } from '@tidegate/testing';

export async function startRedis(settings = [], port = undefined) {
  port ??= await freePort();
  const server = startProcess('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '', ...settings]);
  await server.waitFor(/Ready to accept connections/);
  const origin = `redis://127.0.0.1:${port}`;
  const client = await createClient({
    url: origin,
    maintNotifications: 'disabled',
    commandOptions: { timeout: 60_000 },
  })
    .on('error', () => {})
    .connect();
  return {
    server,
    port,
    origin,
    client,
    /** Takes a command whose words have no spaces in them. */
    send: (text) => client.sendCommand(text.split(' ')),
    async close() {
      if (client.isOpen) client.destroy();
      await server.stop('SIGKILL');
    },
  };
}
