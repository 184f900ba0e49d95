// `check` and `inject` on manifests with other kinds than Kubernetes' own.
import { readFileSync } from 'node:fs';
import { ROLLOUT, sidecarContainerOf, workloadKind } from '@tidegate/workload-rules';
import { service, workload } from '@tidegate/workload-rules/test-support';
import { describe, expect, it } from 'vitest';
import { parseDocuments } from '../../manifests/documents.ts';
import { entriesOf, takeInventory } from '../../manifests/inventory.ts';
import { injectSources } from '../inject/inject.ts';
import { checkWorkloads } from './check.ts';

const FACTORY = workloadKind.read('example.com/v1/Factory,template=spec.pod');
const REFERRING = readFileSync(new URL('fixtures/rollout-ref.yaml', import.meta.url), 'utf8');

const textOf = (...objects) => objects.map((object) => JSON.stringify(object)).join('\n');
const objectOf = ({ apiVersion, kind }, spec, name = 'web') => ({ apiVersion, kind, metadata: { name }, spec });
const entriesIn = (text) => parseDocuments({ name: 'app.yaml', text }).flatMap(entriesOf);
const check = (text, kinds = []) => checkWorkloads(takeInventory(entriesIn(text), 'default', kinds), { kinds });
const codes = ({ findings }) => findings.map(({ code }) => code);

function inject(text, kinds = []) {
  const options = {
    sidecar: { image: 'tidegate', nats: ['nats://nats'] },
    defaults: {},
    systemNamespace: 'system',
    kinds,
  };
  return injectSources([{ name: 'app.yaml', text }], options);
}

describe('check', () => {
  it('takes a Rollout for the workload, and not the Deployment that it refers to', () => {
    const [report, ...others] = check(REFERRING);
    expect([report, others]).toMatchObject([{ kind: 'Rollout', name: 'cart', verdict: 'ready' }, []]);
    expect(report.templateFrom).toEqual({ kind: 'Deployment', name: 'cart' });
    expect(codes(report)).toEqual(['unlisted-kind', 'replicas-in-manifest']);
    expect(report.steps.flatMap(({ commands }) => commands)).toEqual([
      expect.stringMatching(/^kubectl -n shop patch deployment\/cart --type=merge .*tidegate.dev\/enabled/),
      'kubectl argo rollouts status cart -n shop',
    ]);
    expect(codes(check(REFERRING, [ROLLOUT])[0])).toEqual(['replicas-in-manifest']);
  });

  it('names a labelled object of a kind that it was not given', () => {
    const [report] = check(textOf(objectOf({ apiVersion: 'example.com/v1', kind: 'Fleet' }, workload().spec)));
    expect(report).toMatchObject({ kind: 'Fleet', enabled: true, verdict: 'unsupported' });
    expect(report.findings[0].message).toContain('--workload-kind example.com/v1/Fleet');
  });

  it('takes a Route and an Ingress as older manifests spell them', () => {
    const route = objectOf({ apiVersion: 'v1', kind: 'Route' }, { to: { name: 'web' }, port: { targetPort: 8080 } });
    const ingress = objectOf(
      { apiVersion: 'extensions/v1beta1', kind: 'Ingress' },
      { backend: { serviceName: 'web' } },
    );
    expect(check(textOf(workload(), service(), route, ingress)).map(codes)).toEqual([['numeric-route-port']]);
  });

  it('names the group in its commands, and reads Routes', () => {
    const route = objectOf(
      { apiVersion: 'route.openshift.io/v1', kind: 'Route' },
      { to: { name: 'web' }, port: { targetPort: 8080 } },
    );
    const factory = objectOf(FACTORY, { pod: workload('web', { enabled: false }).spec.template });
    const [{ steps }] = check(textOf(factory, service(), route), [FACTORY]);
    expect(steps.flatMap(({ commands }) => commands).map((command) => command.split(' ')[2])).toEqual([
      'route.route.openshift.io/web',
      'factory.example.com/web',
    ]);
  });

  it.each([
    [
      objectOf(FACTORY, { pod: { spec: { containers: [{}] } } }),
      /Factory web: spec\.pod\.spec\.containers\[0\]\.name: is missing/,
    ],
    [objectOf(ROLLOUT, { workloadRef: { kind: 'Deployment' } }), /Rollout web: spec\.workloadRef\.name: is missing/],
    [objectOf({ apiVersion: 'apps/v1', kind: 'Rollout' }, {}), /did you mean Rollout of the group argoproj\.io/],
  ])('refuses a malformed $kind', (object, message) => {
    expect(() => check(textOf(object), [FACTORY])).toThrow(message);
  });
});

describe('inject', () => {
  const referring = (name) => objectOf(ROLLOUT, { workloadRef: { kind: 'Deployment', name: 'source' } }, name);

  it('puts the sidecar where each kind keeps its template, under the name of the workload', () => {
    const factory = objectOf(FACTORY, { pod: workload().spec.template }, 'line');
    const given = textOf(
      workload('source', { replicas: 0 }),
      referring('cart'),
      objectOf(ROLLOUT, workload().spec),
      factory,
    );
    const { text } = inject(given, [FACTORY]);
    const [source, cart, own, line] = entriesIn(text).map(({ object }) => object);
    const templates = [source.spec.template, own.spec.template, line.spec.pod];
    const names = templates.map(
      (template) => /\b(source|cart|web|line)"/.exec(JSON.stringify(sidecarContainerOf(template)))[1],
    );
    expect([names, cart]).toEqual([['cart', 'web', 'line'], referring('cart')]);
    expect(inject(text, [FACTORY]).text).toBe(text);
  });

  it('refuses a template that two Rollouts share, since a sidecar reports under one name', () => {
    const given = textOf(workload('source'), referring('one'), referring('two'));
    expect(() => inject(given)).toThrow(/Rollout one: its pod template is also that of Rollout two/);
  });

  it("says that a Rollout's Deployment is missing", () => {
    expect(inject(textOf(referring('cart'))).warnings[0]).toMatch(
      /Rollout cart: .*Deployment source, which was not found/,
    );
  });
});
