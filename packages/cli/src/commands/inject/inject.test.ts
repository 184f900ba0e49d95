import { readFileSync } from 'node:fs';
import { jsonLines } from '@tidegate/testing';
import { injectSidecar, sidecarOf } from '@tidegate/workload-rules';
import { service, workload } from '@tidegate/workload-rules/test-support';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { injectSources } from './inject.ts';

const CART = readFileSync(new URL('./fixtures/cart.yaml', import.meta.url), 'utf8');
const OPTIONS = {
  sidecar: { image: 'tidegate:test', nats: ['nats://nats:4222'] },
  defaults: {},
  systemNamespace: 'tidegate-system',
};
const inject = (texts, defaults = {}) =>
  injectSources(
    [texts].flat().map((text) => ({ name: 'app.yaml', text })),
    { ...OPTIONS, defaults },
  );
const read = (text) => parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
const web = workload();
const injectedWeb = {
  ...web,
  spec: { ...web.spec, template: injectSidecar(web.spec.template, { ...OPTIONS, workloadName: 'web' }).pod },
};

describe('YAML', () => {
  it('gets the same sidecar as a pod would', () => {
    expect(read(inject(stringify(web)).text)).toEqual([injectedWeb]);
  });

  it('keeps comments, anchors, empty fields and the spelling of every value', () => {
    const lines = inject(CART).text.split('\n');
    const lost = CART.split('\n').filter((line) => !lines.includes(line.replace(/ +#/, ' #')));
    // That probe gets a grace period, which the one that it copies may not have.
    expect(lost).toEqual(['        livenessProbe: *probe']);
  });

  it('keeps other documents byte for byte', () => {
    const before =
      '# only a comment\n--- # and one here\nkind:    ConfigMap\napiVersion: v1\ndata:\n   a: |+\n     ---\n\n---\n---\nplain: [ values ]\n---\n';
    const after = `---\n${stringify(workload('plain', { enabled: false }), { indent: 4 })}...\n`;
    const { text } = inject(before + stringify(web) + after);
    expect([text.slice(0, before.length), text.slice(-after.length)]).toEqual([before, after]);
  });

  it('changes an anchored value in one place only', () => {
    const shared = { httpGet: { port: 'http' } };
    const list = {
      apiVersion: 'v1',
      kind: 'List',
      items: [
        workload('web', { container: { livenessProbe: shared } }),
        workload('plain', { enabled: false, container: { livenessProbe: shared } }),
      ],
    };
    expect(stringify(list)).toContain('*a1');
    const [{ items }] = read(inject(stringify(list)).text);
    expect(items.map(({ spec }) => spec.template.spec.containers[0].livenessProbe.httpGet.port)).toEqual([
      8080,
      'http',
    ]);
  });

  it("gives a liveness probe's grace period to no readiness probe that copies it", () => {
    const text = CART.replace('readinessProbe: &', 'livenessProbe: &').replace('livenessProbe: *', 'readinessProbe: *');
    const [app] = read(inject(text).text)[0].spec.template.spec.containers;
    expect([app.livenessProbe.terminationGracePeriodSeconds, app.readinessProbe]).toEqual([
      30,
      { grpc: { port: 7070 } },
    ]);
  });

  it('overrides a value that comes from a merge key', () => {
    const text = CART.replace('livenessProbe: *probe', 'livenessProbe: {<<: *probe, periodSeconds: 3}');
    const [app] = read(inject(text, { capture: 'redirect' }).text)[0].spec.template.spec.containers;
    expect(app.livenessProbe).toEqual({ grpc: { port: 15311 }, periodSeconds: 3, terminationGracePeriodSeconds: 30 });
  });

  it('quotes what YAML 1.1 would take for a number or a boolean', () => {
    const { text } = injectSources(
      [{ name: '-', text: stringify(workload('web', { template: { 'concurrency-limit': '10' } })) }],
      {
        ...OPTIONS,
        sidecar: { ...OPTIONS.sidecar, secret: 'no' },
      },
    );
    const { initContainers, volumes } = read(text)[0].spec.template.spec;
    expect([initContainers[0].args.at(-1), volumes[0].secret.secretName]).toEqual(['10', 'no']);
  });

  it('keeps Windows line ends', () => {
    expect(inject(CART.replaceAll('\n', '\r\n')).text).toBe(inject(CART).text.replaceAll('\n', '\r\n'));
  });

  it.each(['named-port', 'redirect'])('is not changed by a second run (%s)', (capture) => {
    const { text } = inject(CART, { capture });
    expect(sidecarOf(read(text)[0].spec.template).capture).toBe(capture);
    expect(inject(text).text).toBe(text);
  });

  it('from several files stays in separate documents', () => {
    expect(read(inject([stringify(service()).trimEnd(), JSON.stringify(web)]).text)).toEqual([service(), injectedWeb]);
  });
});

describe('a manifest', () => {
  function injectedPod(name) {
    const { text, warnings } = inject(readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), 'utf8'));
    expect(warnings).toEqual([]);
    return read(text).find(({ kind }) => kind === 'Deployment').spec.template.spec;
  }

  it('with a Guaranteed pod gets a sidecar whose requests are its limits', () => {
    const figures = { cpu: '500m', memory: '256Mi' };
    expect(injectedPod('guaranteed').initContainers[0].resources).toEqual({ requests: figures, limits: figures });
  });

  it('with a LimitRange gets a sidecar that fits it', () => {
    expect(injectedPod('limit-range').initContainers[0].resources.requests).toEqual({ cpu: '100m', memory: '128Mi' });
  });

  it("with one port name in two containers keeps each probe on its own container's port", () => {
    const { containers } = injectedPod('same-port-name');
    expect(containers.map(({ livenessProbe }) => livenessProbe.httpGet.port)).toEqual([8080, 'http']);
  });

  it('with a mistaken quantity is refused', () => {
    const text = stringify(workload('web', { container: { resources: { limits: { memory: '128MB' } } } }));
    expect(() => inject(text)).toThrow(/containers\[0\].resources.limits.memory: must be a quantity/);
  });
});

describe('JSON', () => {
  it('stays JSON, with its nulls, in a List too', () => {
    const list = (item) => ({ apiVersion: 'v1', kind: 'List', metadata: null, items: [service(), item] });
    expect(JSON.parse(inject(JSON.stringify(list(web), null, '\t')).text)).toEqual(list(injectedWeb));
  });

  it('may have one value after another', () => {
    const braces = service(undefined, {}, { annotations: { note: '}"{' } });
    const { text } = inject(`${JSON.stringify(braces)}\n${JSON.stringify(web)}\n`);
    expect(jsonLines(text)).toEqual([braces, injectedWeb]);
  });
});

describe('it says', () => {
  it('when traffic would still pass the sidecar by', () => {
    expect(inject(CART).warnings[0]).toMatch(/app.yaml:1: Deployment cart: .*targets the number 7070/);
  });

  it('when nothing is labelled', () => {
    const text = stringify(workload('web', { enabled: false }));
    expect(inject(text)).toEqual({ text, warnings: [expect.stringMatching(/nothing was changed/)] });
  });

  it('nothing of a queue worker, which it leaves alone', () => {
    const text = stringify(
      workload('web', { policy: { 'queue-uri': 'nats://queue:4222/JOBS/worker', 'target-messages-per-worker': '1' } }),
    );
    expect(inject(text)).toEqual({ text, warnings: [] });
  });

  const bomb = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
  ).join('\n');
  it.each([
    [
      stringify(workload('web', { ports: [{ containerPort: 1 }, { containerPort: 2 }] })),
      /Deployment web: .*tidegate.dev\/ports/,
    ],
    [stringify(workload('web', { policy: { targte: '1' } })), /did you mean tidegate.dev\/target/],
    [
      CART.replace('"true"', 'true'),
      /spec.template.metadata.labels.tidegate.dev\/enabled: must be text, so put it in quotes/,
    ],
    [CART.replace('containerPort: 7070', 'port: 7070'), /containers\[0\].ports\[0\].containerPort: is missing/],
    [CART.replace('  selector: {app: cart}', '\tselector: {app: cart}'), /app.yaml:44: not valid YAML/],
    ['{{- if .Values.on }}\nkind: Service\n{{- end }}', /render it first/],
    ['apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}\nspec: {}', /render it first/],
    ['{"kind": "List",\n"items": [', /app.yaml:2: not valid YAML or JSON/],
    [`a0: &a0 x\n${bomb}`, /alias/],
    [CART.replace('apps/v1', 'v1'), /Deployment cart is not a kind of "v1"; did you mean Deployment of the group apps/],
    [CART.replace('kind: Service', 'kind: service'), /did you mean Service of v1/],
    [CART.replace('name: cart ', 'name: Cart '), /metadata.name: must be lower-case/],
    ['a: &a [*a]', /cannot be read/],
    ['', /found no Kubernetes object/],
  ])('what is wrong with input that it cannot use (%#)', (text, message) => {
    expect(() => inject(text)).toThrow(
      expect.objectContaining({ name: 'InputError', message: expect.stringMatching(message) }),
    );
  });
});
