import { createServer } from 'node:net';
import { values } from '@tidegate/base';
import { expect, test } from 'vitest';
import { address, listen } from './address.ts';
import { flag } from './flags.ts';
import { printable } from './log.ts';
import { parseArguments } from './parse-arguments.ts';
import { policyFlags } from './policy-flags.ts';

const command = {
  positionals: ['[NAME]'],
  takesRest: true,
  policy: policyFlags,
  flags: {
    listen: flag.withDefault('listen', address, '8080', ''),
    allow: flag.repeated('allow', values.text('URL'), ''),
    json: flag.switch('json', ''),
  },
};
const parse = (line, environment = {}) => parseArguments(command, line.split(' ').filter(Boolean), environment);

test('a flag wins over its environment variable, which wins over the default', () => {
  const environment = { TIDEGATE_LISTEN: '[::1]:81', TIDEGATE_ALLOW: 'a b', TIDEGATE_JSON: 'true' };
  expect(
    [parse(''), parse('', environment), parse('--listen=web:82 --allow c --json=false', environment)].map(
      ({ flags }) => flags,
    ),
  ).toEqual([
    { listen: { host: '127.0.0.1', port: 8080 }, allow: [], json: false },
    { listen: { host: '::1', port: 81 }, allow: ['a', 'b'], json: true },
    { listen: { host: 'web', port: 82 }, allow: ['c'], json: false },
  ]);
});

test("policy flags, kn's flags and -a become annotations, and what follows -- is left alone", () => {
  const line = 'web --autoscale-window 30m --target-burst-capacity -1 --paused -a target=5 -- node --help';
  expect(parse(line)).toMatchObject({
    positionals: ['web'],
    rest: ['node', '--help'],
    annotations: {
      'tidegate.dev/window': '30m',
      'tidegate.dev/target-burst-capacity': '-1',
      'tidegate.dev/paused': 'true',
      'tidegate.dev/target': '5',
    },
  });
});

test.each([
  ['--lisen 80', 'unknown flag "--lisen"; did you mean --listen?'],
  ['--listen', '--listen needs a value'],
  ['--allow --json', '--allow needs a value'],
  ['--listen web:99999', '--listen must be HOST:PORT'],
  ['--scale-window 5', '--scale-window must be a duration'],
  ['-a windw=6s', 'did you mean tidegate.dev/window?'],
  ['node app.js', 'unexpected argument "app.js"; put the command to run after --'],
])('%s is refused', (line, message) => {
  expect(() => parse(line)).toThrow(message);
});

test('a bad environment variable is named', () => {
  expect(() => parse('', { TIDEGATE_TARGET: 'many' })).toThrow('TIDEGATE_TARGET must be a number');
});

test('a busy port is named, with its flag', async () => {
  const first = createServer();
  const bound = await listen(first, { host: '127.0.0.1', port: 0 }, '--listen');
  await expect(listen(createServer(), bound, '--admin')).rejects.toThrow(
    `cannot listen on 127.0.0.1:${bound.port} (--admin): the port is already in use`,
  );
  first.close();
});

test('control characters cannot reach a terminal', () => {
  expect(printable('a\u001b[2J\nb')).toBe('a\\x1b[2J\\x0ab');
});
