import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Started, startProcess } from '@tidegate/testing';

/** A built checkout, reached only through its package.json, so that it does not matter where its files are. */
export class Checkout {
  constructor(readonly root: string) {}

  read(path: string): string {
    return readFileSync(join(this.root, path), 'utf8');
  }

  get manifest() {
    return JSON.parse(this.read('package.json'));
  }

  import(entry: 'core' | 'client') {
    const file = createRequire(join(this.root, 'package.json')).resolve(`tidegate/${entry}`);
    return import(pathToFileURL(file).href);
  }

  start(args: string[], input?: string): Started {
    return startProcess(join(this.root, this.manifest.bin.tidegate), args, { input });
  }

  /** The stdout of a command that must succeed. */
  async run(args: string[], input?: string): Promise<string> {
    const { code, stdout, stderr } = await this.start(args, input).exited;
    if (code !== 0) throw new Error(`tidegate ${args.join(' ')} exited with ${code}: ${stderr}`);
    return stdout;
  }
}
