import { PROJECT_ROOT, startProcess } from '@tidegate/testing';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { currentBuild, pinnedReleases, readFixture } from './support/releases.ts';
import { annotationsOf } from './surface/annotations.ts';
import { chartValuesOf } from './surface/chart.ts';
import { commandsOf } from './surface/commands.ts';
import { exportsOf } from './surface/exports.ts';
import { type ServiceFacts, servicesOf } from './surface/services.ts';
import { type Facts, missingFrom } from './surface/surface.ts';

/** Facts of a release that were faults, each with why it no longer holds. */
const CORRECTED: Record<string, string[]> = {
  '4be8604': [
    // On a busy node the injector then answered too late, and pods started without a sidecar.
    'injector.resources.requests.cpu: default 20m',
  ],
};

describe.each(pinnedReleases())('all that the release %s had is still there', (release) => {
  const released = (part: string): Facts => parse(readFixture(release, `surface/${part}.yaml`).toString());

  function expectKept(part: string, current: Facts): void {
    expect(released(part), `surface/${part}.yaml`).not.toEqual({});
    expect(missingFrom(current, released(part)).filter((fact) => !CORRECTED[release]?.includes(fact))).toEqual([]);
  }

  test('exports, types and their members', async () => expectKept('exports', await exportsOf(currentBuild)));

  test('commands and flags', async () => expectKept('commands', await commandsOf(currentBuild)));

  test('policy annotations and defaults', async () => {
    expectKept('annotations', await annotationsOf(currentBuild, released('annotations')));
  });

  test('chart values', () => expectKept('chart', chartValuesOf(currentBuild)));

  describe('in running services', () => {
    let current: ServiceFacts;
    beforeAll(async () => {
      current = await servicesOf(currentBuild, { metrics: released('metrics'), nats: released('nats') });
    });

    test('HTTP routes and gRPC methods', () => expectKept('routes', current.routes));

    test('metrics, with their types and labels', () => expectKept('metrics', current.metrics));

    test('NATS subjects and stores', () => expectKept('nats', current.nats));
  });
});

test("a user's program compiles against the built package", async () => {
  const flags = [
    '--ignoreConfig',
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--lib',
    'es2023',
    '--types',
    'node',
  ];
  const compiler = startProcess('node_modules/.bin/tsc', ['test/release/consumer.ts', ...flags], { cwd: PROJECT_ROOT });
  expect(await compiler.exited).toMatchObject({ code: 0, stdout: '' });
});
