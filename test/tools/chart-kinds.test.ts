// What a listed kind adds to the chart. test/kubernetes/kinds shows that it is enough.
import { PROJECT_ROOT, startProcess } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { parseManifests } from '../kubernetes/support/api.ts';

const helm = (values: object) =>
  startProcess('helm', ['template', 'tidegate', `${PROJECT_ROOT}deploy/chart`, '--values=-'], {
    input: JSON.stringify(values),
  }).exited;

/** Every rule of a role or of a webhook, with whose it is. */
async function rulesWith(workloadKinds: object[] | null): Promise<string[]> {
  return parseManifests((await helm({ workloadKinds })).stdout)
    .flatMap(({ metadata, rules, webhooks }) => webhooks ?? { name: metadata.name, rules })
    .flatMap(({ name, rules = [] }) =>
      rules.map(({ apiGroups, resources, resourceNames = [], verbs, operations }) =>
        [name, verbs ?? operations, apiGroups, resources, ...resourceNames].join(' '),
      ),
    );
}

test('a listed kind is granted to the actuator and the injector, and nothing else is', async () => {
  const factory = { apiVersion: 'example.com/v2', kind: 'Factory', plural: 'factories' };
  // `helm upgrade --reuse-values` from an earlier chart leaves the list out.
  const [without, listed] = await Promise.all([rulesWith(null), rulesWith([factory])]);
  expect(without.join()).not.toMatch(/argoproj|customresourcedefinitions/);
  expect(listed.filter((rule) => !without.includes(rule))).toEqual([
    'tidegate-actuator list,watch example.com factories',
    'tidegate-actuator update example.com factories/scale',
    'tidegate-actuator get apiextensions.k8s.io customresourcedefinitions factories.example.com',
    'tidegate-injector get example.com factories',
    'validate-listed.tidegate.dev CREATE,UPDATE example.com factories',
  ]);
});

test.each([
  { apiVersion: 'v1', kind: 'Secret' },
  { apiVersion: 'example.com/v1', kind: 'Factory', plural: '*' },
  { apiVersion: 'example.com/v1', kind: 'Factory', template: 'spec.pod' },
  { kind: 'Rollout' },
])('the chart refuses the kind %j', async (kind) => {
  expect(await helm({ workloadKinds: [kind] })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('workloadKinds'),
  });
});
