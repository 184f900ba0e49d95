// `npm run pin-release -- CHECKOUT [PART…]` writes test/release/fixtures/<short commit>/ from a built checkout.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { protobufFiles } from '../test/release/pin/protobuf.ts';
import { snapshotFiles } from '../test/release/pin/snapshots.ts';
import { storedFiles } from '../test/release/pin/stored.ts';
import { surfaceFiles } from '../test/release/pin/surface.ts';
import { Checkout } from '../test/release/support/checkout.ts';
import { FIXTURES } from '../test/release/support/releases.ts';

const PARTS = { protobuf: protobufFiles, snapshots: snapshotFiles, stored: storedFiles, surface: surfaceFiles };

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const [path, ...chosen] = process.argv.slice(2);
if (!path || chosen.some((part) => !Object.hasOwn(PARTS, part))) {
  refuse(`Usage: npm run pin-release -- CHECKOUT [${Object.keys(PARTS).join('|')}]…`);
}

const release = new Checkout(resolve(path));
const git = (...args: string[]) => execFileSync('git', args, { cwd: release.root, encoding: 'utf8' }).trim();
if (git('status', '--porcelain')) refuse(`${path} has changes that are not committed, so it is not a release.`);
const folder = join(FIXTURES, git('rev-parse', '--short=7', 'HEAD'));

for (const [part, filesOf] of Object.entries(PARTS)) {
  if (chosen.length > 0 && !chosen.includes(part)) continue;
  for (const [name, content] of Object.entries(await filesOf(release))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  console.log(`${part}: written to ${folder}`);
}
