import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PROJECT_ROOT } from '@tidegate/testing';
import { Checkout } from './checkout.ts';

export const FIXTURES = fileURLToPath(new URL('../fixtures', import.meta.url));

export const currentBuild = new Checkout(PROJECT_ROOT);

/** The short commit of each release that is pinned. */
export const pinnedReleases = (): string[] => readdirSync(FIXTURES);

export const readFixture = (release: string, path: string): Buffer => readFileSync(join(FIXTURES, release, path));

export const readJsonFixture = (release: string, path: string) => JSON.parse(readFixture(release, path).toString());
