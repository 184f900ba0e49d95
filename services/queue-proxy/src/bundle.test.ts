import { trafficKeys } from '@tidegate/core/policy';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { options } from '../build.js';
import { queueProxyCommand } from './command.ts';

test('the bundle holds nothing of the CLI, the other services, gRPC, Kubernetes or the algorithms', async () => {
  const { metafile } = await build({ ...options, write: false, metafile: true });
  const { inputs, bytes } = metafile.outputs['dist/queue-proxy-code.js'];
  const files = Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0);

  expect(files).toContain('src/pod-gate.ts');
  const workspaces = new Set(
    files.flatMap((file) => /^\.\.\/(?:\.\.\/packages\/)?([\w-]+)\/src\//.exec(file)?.[1] ?? []),
  );
  expect([...workspaces].sort()).toEqual(['base', 'bus', 'core', 'protocol', 'proxy', 'runtime']);
  expect(
    files.filter((file) => /@grpc|@kubernetes|@aws-sdk|\/yaml\/|\/zod\/|\/luxon\/|undici\/index\.js/.test(file)),
  ).toEqual([]);
  expect(files.filter((file) => /core\/src\/(ledger|guard|algorithms|scaler)\//.test(file))).toEqual([
    '../../packages/core/src/ledger/latency-buckets.ts',
  ]);
  expect(bytes).toBeLessThan(1_200_000);
});

test("the two files that are left out are prom-client's only ways to https, zlib and cluster", async () => {
  async function slowModules(plugins) {
    const { metafile } = await build({ ...options, plugins, write: false, metafile: true });
    const imports = Object.entries(metafile.inputs).flatMap(([file, { imports }]) =>
      file.includes('/prom-client/') ? imports.map(({ path }) => path) : [],
    );
    return ['https', 'zlib', 'cluster'].filter((name) => imports.includes(name) || imports.includes(`node:${name}`));
  }
  expect(await slowModules([])).toEqual(['https', 'zlib', 'cluster']);
  expect(await slowModules(options.plugins)).toEqual([]);
});

test('every key that belongs on the pod template is a flag of the sidecar', () => {
  const flags = Object.values(queueProxyCommand.flags).map(({ name }) => name);
  const keys = Object.values(trafficKeys).filter((key) => key.placement === 'template');
  expect(flags).toEqual(expect.arrayContaining(keys.map(({ name }) => name)));
});

test('the bundle is all ASCII, which V8 holds in a byte for each character', async () => {
  const { outputFiles } = await build({ ...options, write: false });
  expect(outputFiles[0].text.match(/.{0,20}\P{ASCII}/gu)).toBeNull();
});
