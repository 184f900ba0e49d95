import { type Resource, signalKeys } from '@tidegate/core/policy';
import { runningContainers } from '../ports.ts';
import { formatQuantity, readQuantity } from '../resources/quantity.ts';
import type { Draft } from './draft.ts';
import type { Field } from './field.ts';
import type { SourceMetric, TargetType } from './sources.ts';

export const isResource = (name?: string): name is Resource => name === 'cpu' || name === 'memory';

/** In cores, bytes or the metric's own unit. */
export function amountOf(field: Field): number | undefined {
  const thousandths = readQuantity(field.text() ?? '');
  return thousandths === undefined ? undefined : thousandths / 1000;
}

/** Kubernetes has more ways to spell a quantity than a policy has. */
function spell(resource: Resource, text: string): string {
  const thousandths = readQuantity(text);
  return signalKeys[`${resource}Target`].type.read(text) || thousandths === undefined
    ? text
    : formatQuantity(thousandths);
}

/** An HPA's metric, or KEDA's trigger, of CPU or memory. */
export function convertResourceTarget(
  resource: Resource,
  { targetType, value, container }: { targetType: TargetType; value: Field; container: Field },
  draft: Draft,
): Pick<SourceMetric, 'target' | 'signal'> {
  const text = value.text();
  if (text === undefined || targetType === 'Value') {
    value.lose(`A target for ${resource} must be a Utilization or an AverageValue. Set ${resource}-target by hand.`);
    return {};
  }
  const names = draft.workload ? runningContainers(draft.workload.spec.template.spec).map(({ name }) => name) : [];
  container.loseUnless(
    names.length === 1 ? names : [],
    `${resource}-target is for all of the pod's containers together. Adjust it for what the others use.`,
  );
  const setting = targetType === 'Utilization' ? `${text}%` : spell(resource, text);
  const isCarried = draft.carry(value, { [`${resource}-target`]: setting });
  return { target: amountOf(value), signal: isCarried ? resource : undefined };
}
