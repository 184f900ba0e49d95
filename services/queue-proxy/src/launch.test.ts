import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PROJECT_ROOT, startProcess } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';

const WATCH_COMPILING = `
  const vm = require('node:vm');
  vm.Script = class extends vm.Script {
    runInThisContext() {
      console.error(this.cachedDataRejected === false ? 'from bytecode' : 'from source');
      return super.runInThisContext();
    }
  };`;

test('the sidecar starts from its bytecode, and from its source under another Node', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-sidecar-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const node = (...args: string[]) => startProcess(process.execPath, args, { cwd: folder }).exited;
  // In a process of its own, since V8 takes bytecode only from one with the same flags.
  const build = `await (await import(process.argv[2])).buildSidecar(process.argv[1])`;
  const dist = join(folder, 'dist');
  await node('--input-type=module', '--eval', build, dist, `${PROJECT_ROOT}services/queue-proxy/build.js`);
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(folder, 'watch.cjs'), WATCH_COMPILING);

  const launch = () => node('--max-semi-space-size=4', '--require=./watch.cjs', 'dist/queue-proxy.js', '--help');
  const usage = expect.stringContaining('--upstream');
  expect(await launch()).toEqual({ code: 0, stdout: usage, stderr: 'from bytecode\n' });
  for (const file of readdirSync(dist)) if (file.endsWith('.bytecode')) rmSync(join(dist, file));
  expect(await launch()).toEqual({ code: 0, stdout: usage, stderr: 'from source\n' });
});
