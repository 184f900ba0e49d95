// An HPA's `behavior`, which KEDA passes on to the HPA that it makes.
import { formatDuration, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { readQuantity } from '../resources/quantity.ts';
import type { Draft } from './draft.ts';
import type { Field } from './field.ts';
import type { Behavior, ScalingRules } from './sources.ts';

type ScalingPolicy = ScalingRules['policies'][number];

const TOLERANCE = 0.1;
const WHOLE_FLEET: ScalingPolicy = { type: 'Percent', value: 100, periodMs: 15 * SECOND_MS };
const COMMON = { selectPolicy: 'Max', tolerance: TOLERANCE } as const;

export const DEFAULT_BEHAVIOR: Behavior = {
  scaleUp: { ...COMMON, stabilizationWindowMs: 0, policies: [{ ...WHOLE_FLEET, type: 'Pods', value: 4 }, WHOLE_FLEET] },
  scaleDown: { ...COMMON, stabilizationWindowMs: 5 * MINUTE_MS, policies: [WHOLE_FLEET] },
};

function readPolicy(field: Field): ScalingPolicy | undefined {
  const [type, value, seconds] = [
    field.at('type').text(),
    field.at('value').count(1),
    field.at('periodSeconds').count(1),
  ];
  if ((type === 'Pods' || type === 'Percent') && value && seconds)
    return { type, value, periodMs: seconds * SECOND_MS };
  return field.lose('It needs the type Pods or Percent, a value and periodSeconds. Correct it.');
}

function readRules(field: Field, defaults: ScalingRules) {
  const seconds = field.at('stabilizationWindowSeconds').count();
  const selection = field.at('selectPolicy');
  selection.loseUnless(['max', 'min', 'disabled'], 'It must be Max, Min or Disabled. Correct it.');
  const given = field
    .at('policies')
    .items()
    .flatMap((item) => {
      const policy = readPolicy(item);
      return policy ? [{ item, policy }] : [];
    });
  const tolerance = field.at('tolerance');
  tolerance.loseUnless([TOLERANCE, '100m'], "Tidegate's tolerance is always 10%.");
  const rules: ScalingRules = {
    stabilizationWindowMs: seconds === undefined ? defaults.stabilizationWindowMs : seconds * SECOND_MS,
    selectPolicy:
      (['Min', 'Disabled'] as const).find((name) => name.toLowerCase() === selection.text()?.toLowerCase()) ?? 'Max',
    policies: given.length > 0 ? given.map(({ policy }) => policy) : defaults.policies,
    tolerance: (readQuantity(tolerance.text() ?? '') ?? 1000 * TOLERANCE) / 1000,
  };
  return { rules, given };
}

function convertScaleUp(field: Field): ScalingRules {
  const { rules } = readRules(field, DEFAULT_BEHAVIOR.scaleUp);
  const atOnce = 'Tidegate adds the pods that are needed at once.';
  field.at('stabilizationWindowSeconds').loseUnless([0], `${atOnce} To ignore short peaks, average within a query.`);
  if (rules.selectPolicy === 'Disabled') field.at('selectPolicy').lose(`${atOnce} To forbid that, lower max-scale.`);
  else if (field.at('policies').items().length > 0) {
    field.at('policies').lose(`${atOnce} max-scale bounds a rise, and max-scale-up-rate paces one on requests.`);
  }
  return rules;
}

function convertScaleDown(field: Field, maxReplicas: number, draft: Draft): ScalingRules {
  const { rules, given } = readRules(field, DEFAULT_BEHAVIOR.scaleDown);
  const delay = formatDuration(rules.stabilizationWindowMs);
  draft.carry(field.at('stabilizationWindowSeconds'), { 'scale-down-delay': delay });
  if (rules.selectPolicy === 'Disabled') {
    draft.carry(field.at('selectPolicy'), { 'max-disruption': 0 });
    for (const { item } of given) item.lose('It has no effect while selectPolicy is Disabled.');
    return rules;
  }
  const paceOf = ({ type, value, periodMs }: ScalingPolicy) =>
    (type === 'Pods' ? value : (maxReplicas * value) / 100) / periodMs;
  const direction = rules.selectPolicy === 'Min' ? 1 : -1;
  const [chosen, ...others] = given.toSorted((a, b) => direction * (paceOf(a.policy) - paceOf(b.policy)));
  if (!chosen) return rules;
  const { type, value, periodMs } = chosen.policy;
  const most = type === 'Pods' ? `${value}` : `${Math.min(value, 100)}%`;
  draft.carry(chosen.item, { 'max-disruption': most, 'disruption-period': formatDuration(periodMs) });
  const why = `Tidegate has one limit on removals, max-disruption. It is set to ${most}, the policy that selectPolicy would choose at the most pods.`;
  for (const { item, policy } of others) item.lose(why, policy.type);
  return rules;
}

export const convertBehavior = (field: Field, maxReplicas: number, draft: Draft): Behavior => ({
  scaleUp: convertScaleUp(field.at('scaleUp')),
  scaleDown: convertScaleDown(field.at('scaleDown'), maxReplicas, draft),
});
