import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tidegate } from '@tidegate/testing';
import { service, workload } from '@tidegate/workload-rules/test-support';
import { afterAll, expect, it } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';

const folder = mkdtempSync(join(tmpdir(), 'tidegate-adoption-'));
afterAll(() => rmSync(folder, { recursive: true }));

const numeric = [workload('web', { ports: [{ containerPort: 8080 }] }), service([{ port: 80, targetPort: 8080 }])];

it('checks a folder, and under --strict fails for a labelled workload that is not ready', async () => {
  writeFileSync(join(folder, 'web.yaml'), `\uFEFF${stringify(numeric[0])}`);
  writeFileSync(join(folder, 'service.json'), JSON.stringify(numeric[1]));
  const { code, stdout, stderr } = await tidegate(['check', '-f', folder, '--json', '--strict']);
  expect(JSON.parse(stdout)).toMatchObject({
    name: 'web',
    verdict: 'needs-changes',
    findings: [{ code: 'numeric-target-port' }],
  });
  expect([code, stderr]).toEqual([1, 'tidegate check: opted in but not ready: web\n']);
});

it('injects from stdin what check then calls ready', async () => {
  const input = numeric.map((object) => stringify(object)).join('---\n');
  const injected = await tidegate(['inject', '-f', '-', '--capture', 'redirect', '--sidecar-image', 'mine:1'], {
    input,
  });
  const { initContainers } = parseAllDocuments(injected.stdout)[0].toJS().spec.template.spec;
  expect([injected.code, injected.stderr, initContainers.map(({ image }) => image)]).toEqual([
    0,
    '',
    ['mine:1', 'mine:1'],
  ]);
  const { code, stdout } = await tidegate(['check', '-f', '-'], { input: injected.stdout });
  expect([code, stdout.split('\n')[0]]).toEqual([0, 'Deployment web: ready (opted in)']);
});

it('prints no manifests, and one line of cause, for a file that it cannot read', async () => {
  const file = join(folder, 'wide.txt');
  writeFileSync(file, Buffer.from('\uFEFFkind: Service', 'utf16le'));
  expect(await tidegate(['inject', '-f', file])).toEqual({
    code: 2,
    stdout: '',
    stderr: `tidegate inject: cannot read ${file}: it is not UTF-8 text; save it as UTF-8\n`,
  });
});

it('converts nothing that would lose a setting, unless it is allowed to', async () => {
  const scaled = {
    apiVersion: 'keda.sh/v1alpha1',
    kind: 'ScaledObject',
    metadata: { name: 'web' },
    spec: { scaleTargetRef: { name: 'web' }, triggers: [{ type: 'kafka' }] },
  };
  const input = [workload('web', { enabled: false, ports: [] }), scaled].map((each) => stringify(each)).join('---\n');
  const [refused, allowed, json] = await Promise.all(
    [[], ['--allow-loss'], ['--json']].map((flags) => tidegate(['convert', '-f', '-', ...flags], { input })),
  );
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/\(kafka\)[\s\S]*--allow-loss/) });
  expect(allowed).toMatchObject({ code: 0, stdout: expect.stringContaining('tidegate.dev/max-scale: "100"') });
  expect([json.code, JSON.parse(json.stdout)]).toMatchObject([0, { name: 'web', kind: 'Deployment', source: 'keda' }]);
});
