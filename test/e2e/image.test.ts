// No image is built here. Its files are laid out as the Dockerfile says, away from the checkout and its
// node_modules, and run with its own command.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatAddress, listen } from '@tidegate/runtime';
import { startNats, startProcess } from '@tidegate/testing';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { unpackImage } from '../kubernetes/support/dockerfile.ts';

const root = mkdtempSync(join(tmpdir(), 'tidegate-image-'));
const image = unpackImage(root);
afterAll(() => rmSync(root, { recursive: true }));

function start(...command: string[]) {
  const [program = '', ...args] = command.map((word) => (word.startsWith('/app/') ? root + word : word));
  return startProcess(program, args, { cwd: root + image.workingDir, env: image.env });
}

test('the image holds only bundled code, and runs as a numbered user other than root', () => {
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' });
  expect(files).toContain('app/tidegate.js');
  expect(files.filter((file) => /node_modules|\.ts$/.test(file))).toEqual([]);
  expect(image.user).toBeGreaterThan(0);
});

test("the image's own command lists what it can run", async () => {
  const outcome = await start(...image.entrypoint, ...image.cmd).exited;
  expect(outcome).toEqual({ code: 0, stdout: expect.stringContaining('aggregator'), stderr: '' });
});

test.each(['activator', 'actuator', 'aggregator', 'gateway', 'injector', 'queue-watcher'])(
  'the image has all that %s loads',
  async (service) => {
    const outcome = await start(...image.entrypoint, service, '--help').exited;
    expect(outcome).toEqual({ code: 0, stdout: expect.stringContaining('--admin'), stderr: '' });
  },
);

test("the image's sidecar forwards a request", async () => {
  const app = createServer((_, response) => response.end('hello'));
  const upstream = formatAddress(await listen(app, { host: '127.0.0.1', port: 0 }, 'the app'));
  const nats = await startNats();
  const sidecar = start(
    ...['node', '--max-semi-space-size=4', '/app/queue-proxy.js', '--listen=127.0.0.1:0', `--upstream=${upstream}`],
    ...[`--nats=${nats.url}`, '--revision=shop/web', '--pod=web-1'],
  );
  onTestFinished(async () => {
    await sidecar.stop('SIGKILL');
    await nats.close();
    app.close();
  });

  const reply = await fetch(`http://${await sidecar.addressOf('proxy')}`);
  expect(await reply.text()).toBe('hello');
});
