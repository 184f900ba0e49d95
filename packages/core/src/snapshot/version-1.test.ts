import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createScaler, parsePolicy } from '../index.ts';
import { openSnapshot } from './snapshot.ts';

const FOLDER = new URL('../../../../test/release/fixtures/4be8604/snapshots/', import.meta.url);
const names = readdirSync(FOLDER).flatMap((file) => /(.+)\.bin$/.exec(file)?.[1] ?? []);

/** The senders' flags are now fields of their own. The rest belonged to the margin and the standing queue, which are gone. */
const REPLACED = /\.(flags|margins?|standingQueue|backlogStands|clients)\b/;

/** Every saved value by its full name. Version 1 had numbers for flags. */
function fieldsOf(snapshot) {
  const flatten = (value, path) =>
    typeof value === 'object'
      ? Object.entries(value).flatMap(([name, inner]) => flatten(inner, `${path}.${name}`))
      : [[path, typeof value === 'string' ? value : +value + 0]];
  return Object.fromEntries(openSnapshot(snapshot, (sections) => flatten(sections, '')));
}

test.each(names)('every field of the snapshot %s of version 1 is restored, and saved again by name', (name) => {
  const snapshot = readFileSync(new URL(`${name}.bin`, FOLDER));
  const { annotations } = JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8'));
  const stored = Object.entries(fieldsOf(snapshot)).filter(([path]) => !REPLACED.test(path));
  const savedAgain = createScaler(parsePolicy(annotations), { snapshot }).snapshot();
  expect(stored.length).toBeGreaterThan(30);
  expect(fieldsOf(savedAgain)).toMatchObject(Object.fromEntries(stored));
});
