import { InputError } from '@tidegate/base';
import type { Annotations } from '@tidegate/core';
import {
  assess,
  ENABLED_LABEL,
  injectSidecar,
  isEnabled,
  labelWarnings,
  mistakesIn,
  type PodTemplate,
  resourceFindings,
  type SidecarOptions,
  titleOf,
  type Workload,
  type WorkloadKind,
} from '@tidegate/workload-rules';
import { openManifests } from '../../manifests/editing.ts';
import { describeEntry, type Inventory, takeInventory } from '../../manifests/inventory.ts';
import type { Source } from '../../manifests/sources.ts';

export interface InjectOptions {
  sidecar: SidecarOptions;
  defaults: Annotations;
  systemNamespace: string;
  kinds?: readonly WorkloadKind[];
}

/** Gives the workload's new template, if it is to have one, and what its owner should know. */
function injectWorkload(given: Workload, inventory: Inventory, options: InjectOptions) {
  const warnings = labelWarnings(given);
  const { problem, holder, child } = given.custom ?? {};
  if (problem) return { warnings: [problem.message] };
  if (!isEnabled(given)) return { warnings };
  if (holder && child)
    return { warnings: [`it writes ${titleOf(child)} itself, so only the injector can add the sidecar`] };
  const twin = holder && inventory.workloads.find((other) => other !== given && other.custom?.holder === holder);
  if (twin)
    return {
      warnings,
      mistakes: [`its pod template is also that of ${titleOf(twin)}, so only the injector can add the sidecar`],
    };
  const { workload, surroundings } = inventory.situate(given);
  const { namespace, limitRanges, quotas } = surroundings;
  const context = { ...options, namespace, limitRanges, quotas };
  const before = assess(workload, surroundings, options);
  const refusal = before.findings.find(({ effect }) => effect === 'refuse');
  if (refusal) return { warnings: [refusal.message] };
  const mistakes = mistakesIn(workload, context);
  if (mistakes.length > 0 || !before.sidecarRole) return { warnings, mistakes };

  const { pod: template } = injectSidecar(workload.spec.template, {
    ...context,
    workloadName: workload.metadata.name,
    role: before.sidecarRole,
  });
  const injected = { ...workload, spec: { ...workload.spec, template } };
  const { findings } = assess(injected, surroundings, options);
  // Its Service may well be in another file.
  const holds = findings.filter(({ effect, code }) => effect === 'hold' && code !== 'no-service');
  return {
    template,
    warnings: [
      ...holds.map(({ message }) => `it will not be scaled as it is. ${message}`),
      ...resourceFindings(injected, surroundings, options).map(({ message }) => message),
    ],
  };
}

/** In place, since that is the one change that reaches a template wherever its object keeps it. */
function replaceTemplate({ spec }: Workload, template: PodTemplate): void {
  Object.assign(spec.template, { metadata: template.metadata, spec: template.spec });
}

/** @throws InputError naming every labelled workload that cannot take the sidecar. */
export function injectSources(
  sources: readonly Source[],
  options: InjectOptions,
): { text: string; warnings: string[] } {
  const manifests = openManifests(sources);
  const entries = manifests.entries();
  const inventory = takeInventory(entries, 'default', options.kinds);
  const titles = new Map(entries.map((entry) => [entry.object.metadata, describeEntry(entry)]));

  const outcomes = inventory.workloads.map((workload) => ({
    workload,
    ...injectWorkload(workload, inventory, options),
  }));
  const about = (workload: Workload, lines: string[] = []) =>
    lines.map((line) => `${titles.get(workload.metadata)}: ${line}`);
  const errors = outcomes.flatMap(({ workload, mistakes }) => about(workload, mistakes));
  if (errors.length > 0) throw new InputError(errors.join('; '));
  for (const { workload, template } of outcomes) if (template) replaceTemplate(workload, template);

  const warnings = outcomes.flatMap((outcome) => about(outcome.workload, outcome.warnings));
  if (!inventory.workloads.some(isEnabled)) {
    warnings.push(`nothing was changed: no workload has the label ${ENABLED_LABEL}: "true" on its pod template`);
  }
  return { text: manifests.text(), warnings };
}
