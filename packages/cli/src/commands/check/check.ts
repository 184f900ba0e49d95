import {
  type AdoptionOptions,
  type AdoptionPlan,
  type Change,
  isEnabled,
  type KubernetesObject,
  type PlannedStep,
  planAdoption,
  unsupportedKind,
} from '@tidegate/workload-rules';
import type { Inventory } from '../../manifests/inventory.ts';

export type ReportedStep = Pick<PlannedStep, 'description' | 'optional' | 'change'> & { commands: string[] };

/** What `check --json` prints for each workload. */
export interface Report {
  /** Absent where the manifest names none. */
  namespace?: string;
  name: string;
  kind: string;
  /** It has the label already. */
  enabled: boolean;
  verdict: AdoptionPlan['verdict'];
  sidecar?: AdoptionPlan['sidecar'];
  gracePeriodSeconds?: AdoptionPlan['gracePeriodSeconds'];
  findings: { code: string; effect: string; message: string }[];
  steps: ReportedStep[];
}

const shellWord = (word: string) => (/^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function commandsFor(change: Change, restartsPods: boolean, namespace?: string): string[] {
  const kubectl = (...words: string[]) =>
    ['kubectl', ...(namespace ? ['-n', namespace] : []), ...words].map(shellWord).join(' ');
  const target = `${change.target.kind.toLowerCase()}/${change.target.name}`;
  switch (change.action) {
    case 'create':
      return [`printf %s ${shellWord(JSON.stringify(change.object))} | ${kubectl('apply', '-f', '-')}`];
    case 'delete':
      return [kubectl('delete', target)];
    case 'patch':
      return [
        kubectl('patch', target, `--type=${change.patchType}`, '-p', JSON.stringify(change.patch)),
        ...(restartsPods ? [kubectl('rollout', 'status', target)] : []),
      ];
  }
}

function reportOf(object: KubernetesObject, enabled: boolean, plan: AdoptionPlan, fallbackNamespace?: string): Report {
  const { name = '', namespace = fallbackNamespace } = object.metadata;
  return {
    namespace,
    name,
    kind: object.kind ?? '',
    enabled,
    verdict: plan.verdict,
    sidecar: plan.sidecar,
    gracePeriodSeconds: plan.gracePeriodSeconds,
    findings: plan.findings.map(({ code, effect, message }) => ({ code, effect, message })),
    steps: plan.steps.map(({ description, optional, change, stage }) => ({
      description,
      optional,
      change,
      commands: change ? commandsFor(change, stage === 'port-names' || stage === 'template', namespace) : [],
    })),
  };
}

/** @param namespace The one that the user named, if any. */
export function checkWorkloads(inventory: Inventory, options: AdoptionOptions, namespace?: string): Report[] {
  return [
    ...inventory.workloads.map((given) => {
      const { workload, surroundings } = inventory.situate(given);
      return reportOf(given, isEnabled(workload), planAdoption(workload, surroundings, options), namespace);
    }),
    ...inventory.unscalable.map((object) => {
      const kind =
        object.kind === 'Service'
          ? 'Knative Service'
          : object.kind === 'Deployment'
            ? `Deployment of ${object.apiVersion}`
            : object.kind;
      return reportOf(
        object,
        false,
        { verdict: 'unsupported', findings: [unsupportedKind(kind)], steps: [] },
        namespace,
      );
    }),
  ];
}
