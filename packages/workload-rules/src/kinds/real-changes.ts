// The rules write each change as if for a Deployment. Here it is turned into one for the object that has the field.
import { isSameObject, titleOf, type Workload } from '../objects.ts';
import { type Change, isTarget, type Step, targetOf } from '../steps.ts';
import { fieldAt } from './custom.ts';

type Patch = Extract<Change, { action: 'patch' }>;

function moveTemplate(change: Patch, path: readonly string[]): Patch {
  if (change.patchType === 'merge') {
    const template = fieldAt(change.patch, ['spec', 'template']) as object;
    return { ...change, patch: path.reduceRight((inner, name) => ({ [name]: inner }), template) };
  }
  const move = (pointer: string) => pointer.replace('/spec/template', `/${path.join('/')}`);
  return { ...change, patch: change.patch.map((operation) => ({ ...operation, path: move(operation.path) })) };
}

/** @param workloads Every one that a step may be about. */
export function withRealChanges<S extends Step>(steps: readonly S[], workloads: readonly Workload[]): S[] {
  const changed = steps.map(({ stage, change }) =>
    stage === 'port-names' || stage === 'template'
      ? workloads.find((each) => change && isTarget(each, change))
      : undefined,
  );
  return steps.flatMap((step, at): S[] => {
    const [workload, change] = [changed[at], step.change];
    if (!workload || change?.action !== 'patch') return [step];
    // A Rollout and the Deployment that it refers to have one template, which must not be patched twice.
    if (changed.some((other) => other?.custom?.holder && isSameObject(other.custom.holder, workload))) return [];
    const rolls = targetOf(workload);
    if (!workload.custom) return [{ ...step, rolls }];
    const { holder, child, kind } = workload.custom;
    if (!holder) return [{ ...step, rolls, change: moveTemplate(change, kind.templatePath) }];
    if (!child) return [{ ...step, rolls, change: { ...change, target: targetOf(holder) } }];
    const description = `${step.description} Set ${titleOf(workload)} so that ${titleOf(child)} gets this change, which would be undone if it were made there: ${JSON.stringify(change.patch)}`;
    return [{ ...step, description, change: undefined }];
  });
}
