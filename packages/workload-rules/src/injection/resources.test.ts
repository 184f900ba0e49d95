import { describe, expect, it } from 'vitest';
import { planAdoption } from '../adoption-plan.ts';
import { readQuantity } from '../resources/quantity.ts';
import { limitRange, quota, service, workload } from '../test-support/objects.ts';
import { among, sidecar } from '../test-support/surroundings.ts';
import { injectSidecar } from './inject.ts';

const BURSTABLE = { requests: { cpu: '250m', memory: '256Mi' } };
const LIMITED = { ...BURSTABLE, limits: { cpu: '500m', memory: '512Mi' } };
const guaranteed = (cpu) => ({ limits: { cpu, memory: '1Gi' } });

const web = (resources, options = {}) => workload('web', { container: { resources }, ...options });
const inject = ({ spec }, objects = [], defaults = {}) =>
  injectSidecar(spec.template, { workloadName: 'web', sidecar, defaults, ...among(...objects) }).pod;

/** CPU and then memory, each as request/limit. */
function figuresOf({ resources: { requests = {}, limits = {} } }) {
  return ['cpu', 'memory'].map((name) => `${requests[name] ?? '-'}/${limits[name] ?? '-'}`).join(' ');
}

const figures = (...given) => figuresOf(inject(...given).spec.initContainers.at(-1));

describe("the sidecar keeps the pod's QoS class", () => {
  it.each([
    ['Burstable', BURSTABLE, '50m/- 64Mi/256Mi'],
    ['BestEffort', undefined, '-/- -/-'],
    ['BestEffort, with other resources', { limits: { 'ephemeral-storage': '1Gi' } }, '-/- -/-'],
    [
      'Guaranteed',
      { requests: { cpu: 2, memory: '1024Mi' }, limits: { cpu: '2000m', memory: '1Gi' } },
      '500m/500m 256Mi/256Mi',
    ],
    ['Guaranteed and small', guaranteed('100m'), '250m/250m 256Mi/256Mi'],
    ['Guaranteed and large', guaranteed('16'), '900m/900m 256Mi/256Mi'],
  ])('%s', (_, resources, expected) => {
    expect(figures(web(resources))).toBe(expected);
  });

  it('and so does the init container of redirect', () => {
    const { spec } = inject(web(guaranteed('2'), { template: { capture: 'redirect' } }));
    expect(spec.initContainers.map(figuresOf)).toEqual(Array(2).fill('500m/500m 256Mi/256Mi'));
  });

  it('which an init container without limits makes Burstable', () => {
    const podSpec = { initContainers: [{ name: 'migrate' }] };
    expect(figures(web(guaranteed('2'), { podSpec }))).toBe('50m/- 64Mi/256Mi');
  });

  it("which a LimitRange's defaults can make Guaranteed", () => {
    expect(figures(web(), [limitRange({ default: { cpu: '2', memory: '1Gi' } })])).toBe('500m/500m 256Mi/256Mi');
  });

  it.each([
    [{ 'sidecar-cpu-request': '100m' }, '100m/100m 256Mi/256Mi'],
    [{ 'sidecar-cpu-limit': '1', 'sidecar-memory-limit': '200M' }, '1/1 200000000/200M'],
    [{ 'sidecar-memory-request': '64Mi' }, '500m/500m 64Mi/256Mi'],
  ])('as far as the annotations %o let it', (template, expected) => {
    expect(figures(web(guaranteed('2'), { template }))).toBe(expected);
  });

  it("starting from the operator's defaults", () => {
    const defaults = { 'sidecar-cpu-request': '750m', 'sidecar-memory-limit': '512Mi' };
    expect(figures(web(guaranteed('2')), [], defaults)).toBe('750m/750m 512Mi/512Mi');
  });

  it('and takes only what annotations give under a budget for the whole pod', () => {
    const options = { template: { 'sidecar-cpu-limit': '2' }, podSpec: { resources: { limits: { cpu: '4' } } } };
    expect(figures(web(BURSTABLE, options))).toBe('-/2 -/-');
  });
});

describe('the sidecar fits', () => {
  it.each([
    ['a minimum', limitRange({ min: { cpu: '100m', memory: '128Mi' } }), '100m/- 128Mi/256Mi'],
    ['a minimum above its limit', limitRange({ min: { memory: '300Mi' } }), '50m/- 300Mi/300Mi'],
    ['a maximum', limitRange({ max: { cpu: '1', memory: '128Mi' } }), '50m/1 64Mi/128Mi'],
    ['a default limit below its request', limitRange({ default: { cpu: '20m' } }), '50m/50m 64Mi/256Mi'],
    ['a ratio', limitRange({ maxLimitRequestRatio: { cpu: 2, memory: '3' } }), '125m/250m 86Mi/256Mi'],
    ['a quota on CPU limits', quota({ 'limits.cpu': '20' }), '50m/250m 64Mi/256Mi'],
    ['a quota for other pods', quota({ 'limits.cpu': '20' }, { scopes: ['Terminating'] }), '50m/- 64Mi/256Mi'],
  ])('%s', (_, object, expected) => {
    expect(figures(web(LIMITED), [object])).toBe(expected);
  });
});

describe('check', () => {
  const check = (subject, ...objects) => planAdoption(subject, among(subject, service(), ...objects));
  const small = { requests: { cpu: '10m', memory: '16Mi' }, limits: { memory: '32Mi' } };
  const floor = limitRange({ min: { cpu: '100m' } });
  const withSidecar = (given) => ({ ...given, spec: { ...given.spec, template: inject(given) } });

  it.each([
    [
      'an annotation below a minimum',
      [web(BURSTABLE, { template: { 'sidecar-cpu-request': '20m' } }), floor],
      /LimitRange team wants at least 100m of cpu for each container, and tidegate-proxy has a request of 20m/,
    ],
    ['a maximum that would starve it', [web(small), limitRange({ max: { memory: '32Mi' } })], /at most 32Mi/],
    [
      "a maximum for the pod's sum",
      [web(LIMITED), limitRange({ type: 'Pod', max: { memory: '600Mi' } })],
      /for each pod, and the pod has a request of 320Mi and a limit of 768Mi/,
    ],
    [
      "the pod's own budget",
      [web(BURSTABLE, { template: { 'sidecar-cpu-request': '50m' }, podSpec: { resources: guaranteed('1') } })],
      /allow a cpu request of 250m, and the sum of its containers has a request of 300m/,
    ],
    ['a template that was injected without the LimitRange', [withSidecar(web(BURSTABLE)), floor], /inject again/],
  ])('names the conflict with %s', (_, objects, message) => {
    const { verdict, findings, steps } = check(...objects);
    const refusals = findings.filter(({ code }) => code === 'resources-refused');
    expect([verdict, refusals]).toMatchObject(['needs-changes', [{ message: expect.stringMatching(message) }]]);
    expect(steps[0].description).toMatch(/Make room/);
  });

  it('says what it changed to make the sidecar fit', () => {
    expect(check(web(BURSTABLE), floor)).toMatchObject({
      verdict: 'ready',
      findings: [{ code: 'sidecar-resized', message: expect.stringContaining('requests.cpu 100m') }],
    });
  });

  it('says when an annotation changes the QoS class', () => {
    const { findings } = check(web(undefined, { template: { 'sidecar-memory-limit': '128Mi' } }));
    expect(findings).toMatchObject([
      { code: 'qos-changed', message: expect.stringMatching(/BestEffort to Burstable/) },
    ]);
  });

  it('does not blame the sidecar for a rule that the app breaks', () => {
    expect(check(web(), quota({ 'limits.cpu': '20' })).findings).toEqual([]);
  });

  it.each([
    ['has room', '2', '1', undefined],
    ['has room only without sidecars', '1300m', '1', /from 250m to 300m, .* for 2 pods. A rollout needs room for 3/],
    ['has no room for a rollout either way', '1100m', '1', undefined],
    ['is in a file', '800m', undefined, /for 2 pods/],
  ])('judges a quota that %s', (_, hard, used, message) => {
    const live = { ...quota({ cpu: hard }), status: { used: used && { cpu: used } } };
    const { findings } = check(web(BURSTABLE, { replicas: 2, enabled: false }), live);
    expect(findings.find(({ code }) => code === 'quota-too-small')?.message).toEqual(
      message && expect.stringMatching(message),
    );
  });
});

it.each([
  ['1.1', 1100],
  [0.25, 250],
  ['.5', 500],
  ['100u', 1],
  ['1e3', 1_000_000],
  ['1E', 1e21],
  ['1.5Gi', 1500 * 2 ** 30],
  ['128MB', undefined],
  ['', undefined],
])('the quantity %j is %s thousandths', (text, amount) => {
  expect(readQuantity(text)).toBe(amount);
});
