import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../support/checkout.ts';

export function protobufFiles(release: Checkout): Record<string, string> {
  const names = readdirSync(join(release.root, 'proto')).filter((name) => name.endsWith('.proto'));
  return {
    ...Object.fromEntries(names.map((name) => [`proto/${name}`, release.read(`proto/${name}`)])),
    // Makes the copy a module of its own, apart from the project's.
    'proto/buf.yaml': 'version: v2\n',
  };
}
