import { connect, createServer } from 'node:net';
import { listen } from '@tidegate/runtime';
import { freePort, startNats, tidegate } from '@tidegate/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { APP, FREE_PORTS, startRun } from './support/run.ts';

async function expectOneLine(args: string[], code: number, cause: RegExp, env = {}) {
  const outcome = await tidegate(['run', ...FREE_PORTS, ...args], { env });
  expect(outcome.stderr).toMatch(cause);
  expect(outcome.stderr).toMatch(/^tidegate run: .*\n$/);
  expect(outcome).toMatchObject({ code, stdout: '' });
}

describe('tidegate run names the cause of', () => {
  it.each([
    ['a bad flag', ['--windw', '6s', '--', ...APP], /unknown flag "--windw"; did you mean --window\?/],
    ['a bad duration', ['--window', '6', '--', ...APP], /--window must be a duration such as 30s.*not "6"/],
    ['a bad annotation', ['-a', 'tidegate.dev/targt=5', '--', ...APP], /targt.*did you mean.*target/],
    ['a contradiction', ['--min-scale', '3', '--max-scale', '2', '--', ...APP], /min-scale 3 is above max-scale 2/],
    ['a bad name', ['--name', 'My App', '--', ...APP], /--name must be .*lower-case/],
    ['no aggregator', ['--aggregators', '0', '--', ...APP], /--aggregators 0 needs --nats/],
    [
      'an unknown kind of queue',
      ['--queue-uri', 'kafka://host/jobs', '--target-messages-per-worker', '1', '--', ...APP],
      /the schemes are/,
    ],
    ['a forgotten --', ['node', 'app.js'], /put the command to run after --/],
    ['a command that does not exist', ['--', 'no-such-program'], /"no-such-program": command not found/],
  ])('%s', (_, args, cause) => expectOneLine(args, 2, cause));

  it.each(['--listen', '--api'])('a busy port for %s', async (flag) => {
    const server = createServer();
    const { port } = await listen(server, { host: '127.0.0.1', port: 0 }, 'a test');
    onTestFinished(() => void server.close());
    await expectOneLine(
      [flag, `127.0.0.1:${port}`, '--', ...APP],
      1,
      new RegExp(`${port} \\(${flag}\\).*already in use`),
    );
  });

  it('a NATS that is not there', async () => {
    const port = await freePort();
    await expectOneLine(['--nats', `127.0.0.1:${port}`, '--', ...APP], 1, new RegExp(`NATS.*${port}.*refused`, 'i'));
  });

  it('a nats-server that is not there', () =>
    expectOneLine(['--', ...APP], 2, /TIDEGATE_NATS_SERVER: \/no\/such is not/, { TIDEGATE_NATS_SERVER: '/no/such' }));

  it('a command that never listens, and keeps running', async () => {
    const run = await startRun(['--start-timeout', '1s', '--hold-timeout', '3s'], ['sleep', '300']);
    expect((await run.get()).status).toBe(504);
    await run.waitFor(/error: app-1: the command is not listening on \$PORT \(\d+\) after 1s.*raise --start-timeout/);
    expect((await run.stop()).code).toBe(0);
  });

  it('a command that crashes, with its own words', async () => {
    const run = await startRun(['--min-scale', '1'], [process.execPath, 'no-such-app.js']);
    await run.waitFor(
      /app-1 \| Error: Cannot find module[\s\S]*app-1: the command exited with code 1; starting it again/,
    );
    expect((await run.stop()).code).toBe(0);
  });

  it('a bad protobuf message, and goes on scaling', async () => {
    const nats = await startNats();
    onTestFinished(nats.close);
    const run = await startRun(['--nats', nats.url]);

    const socket = connect(nats.port, '127.0.0.1').resume();
    onTestFinished(() => void socket.destroy());
    socket.write('CONNECT {"verbose":false}\r\n');
    for (const subject of ['stats', 'decisions'])
      socket.write(`PUB tidegate.${subject}.default.app 3\r\n\xff\xff\xff\r\n`, 'latin1');

    await run.waitFor(/warn: dropped a report.*undecodable/);
    await run.waitFor(/warn: ignored a decision.*not a valid Decision message/);
    expect((await run.get()).status).toBe(200);
  });
});
