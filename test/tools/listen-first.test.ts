// The script through which an injected container starts the sidecar. It needs Perl.
import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { eventually, freePort, PROJECT_ROOT, startProcess } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';

const DIST = `${PROJECT_ROOT}packages/cli/dist`;

function listenFirst(port: number, ...command: string[]) {
  const started = startProcess('perl', [`${DIST}/listen-first.pl`, String(port), ...command]);
  onTestFinished(async () => void (await started.stop()));
  return started;
}

const connectTo = (port: number) =>
  eventually('the port is open', () => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(() => socket);
  });

test('a hook that comes before Node has started is answered, and the SIGTERM after it is heard', async () => {
  const [port, unused] = [await freePort(), await freePort()];
  const flags = `--listen 0 --upstream ${unused} --admin [::]:${port} --nats 127.0.0.1:${unused} --revision test/app`;
  // The shell holds Node back until the test says.
  const sidecar = listenFirst(
    port,
    ...['sh', '-c', 'trap "go=1" USR1; echo held $$ >&2; until [ "$go" ]; do sleep 0.01; done; exec "$@"', 'sh'],
    ...['node', `${DIST}/queue-proxy.js`, ...flags.split(' '), '--drain-quiet-period', '0s'],
  );
  const [, shell] = await sidecar.waitFor(/held (\d+)/);
  const hook = await connectTo(port);
  hook.write('GET /drain HTTP/1.0\r\n\r\n');

  process.kill(Number(shell), 'SIGUSR1');
  expect(await text(hook)).toMatch(/^HTTP\/1.1 200.*drained/s);
  expect((await sidecar.stop()).code).toBe(0);
});

test('a SIGTERM that comes before the sidecar has a handler ends it, as it is not process 1', async () => {
  const sidecar = listenFirst(await freePort(), 'sh', '-c', 'echo starting $$; exec sleep 60');
  const [, pid] = await sidecar.waitFor(/starting (\d+)/);
  expect(Number(pid)).not.toBe(sidecar.child.pid);
  expect((await sidecar.stop()).code).toBe(143);
});

test("the sidecar's exit code is the container's", async () => {
  expect((await listenFirst(await freePort(), 'sh', '-c', 'exit 3').exited).code).toBe(3);
});

test('a port that is taken is named', async () => {
  const port = await freePort();
  listenFirst(port, 'sh', '-c', 'exec sleep 60');
  (await connectTo(port)).destroy();
  expect(await listenFirst(port, 'true').exited).toMatchObject({
    stderr: `cannot listen on port ${port} (--admin): Address already in use\n`,
  });
});
