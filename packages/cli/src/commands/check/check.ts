import { signalNamesOf } from '@tidegate/core/policy';
import { Timetable } from '@tidegate/core/timetable';
import {
  type AdoptionOptions,
  type AdoptionPlan,
  type Change,
  type Finding,
  groupOf,
  isEnabled,
  type KubernetesObject,
  type PlannedStep,
  planAdoption,
  ROLLOUT,
  type Target,
  targetOf,
  unsupportedKind,
} from '@tidegate/workload-rules';
import { hasOptedIn, type Inventory } from '../../manifests/inventory.ts';

export type ReportedStep = Pick<PlannedStep, 'description' | 'optional' | 'change'> & { commands: string[] };

/** What `check --json` prints for each workload. */
export interface Report {
  /** Absent where the manifest names none. */
  namespace?: string;
  name: string;
  kind: string;
  /** It has the label already. */
  enabled: boolean;
  /** The workload whose pod template it has, for want of its own. */
  templateFrom?: Target;
  verdict: AdoptionPlan['verdict'];
  /** The names of its signals after the steps. Absent where it is unsupported, or its policy is invalid. */
  signals?: string[];
  /** The spans in force and the next change, in words. */
  schedule?: string;
  sidecar?: AdoptionPlan['sidecar'];
  gracePeriodSeconds?: AdoptionPlan['gracePeriodSeconds'];
  findings: { code: string; effect: string; message: string }[];
  steps: ReportedStep[];
}

const shellWord = (word: string) => (/^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

const referenceTo = ({ kind, group, name }: Target) => `${kind.toLowerCase()}${group ? `.${group}` : ''}/${name}`;

/** `kubectl rollout` knows only Kubernetes' own kinds, and a plugin takes no flag before its name. */
function waitCommands(workload: Target, inNamespace: string[]): string[][] {
  if (!workload.group) return [['kubectl', ...inNamespace, 'rollout', 'status', referenceTo(workload)]];
  const isRollout = workload.kind === ROLLOUT.kind && workload.group === groupOf(ROLLOUT);
  return isRollout ? [['kubectl', 'argo', 'rollouts', 'status', workload.name, ...inNamespace]] : [];
}

function commandsFor(change: Change, rolls: Target | undefined, namespace?: string): string[] {
  const inNamespace = namespace ? ['-n', namespace] : [];
  const command = (words: string[]) => words.map(shellWord).join(' ');
  const kubectl = (...words: string[]) => command(['kubectl', ...inNamespace, ...words]);
  const target = referenceTo(change.target);
  switch (change.action) {
    case 'create':
      return [`printf %s ${shellWord(JSON.stringify(change.object))} | ${kubectl('apply', '-f', '-')}`];
    case 'delete':
      return [kubectl('delete', target)];
    case 'patch':
      return [
        kubectl('patch', target, `--type=${change.patchType}`, '-p', JSON.stringify(change.patch)),
        ...(rolls ? waitCommands(rolls, inNamespace).map(command) : []),
      ];
  }
}

function reportOf(object: KubernetesObject, enabled: boolean, plan: AdoptionPlan, fallbackNamespace?: string): Report {
  const { name = '', namespace = fallbackNamespace } = object.metadata;
  const { policy } = plan;
  return {
    namespace,
    name,
    kind: object.kind ?? '',
    enabled,
    verdict: plan.verdict,
    signals: policy && signalNamesOf(policy),
    schedule: policy?.schedule?.length ? new Timetable(policy).describe(Date.now()) : undefined,
    sidecar: plan.sidecar,
    gracePeriodSeconds: plan.gracePeriodSeconds,
    findings: plan.findings.map(({ code, effect, message }) => ({ code, effect, message })),
    steps: plan.steps.map(({ description, optional, change, rolls }) => ({
      description,
      optional,
      change,
      commands: change ? commandsFor(change, rolls, namespace) : [],
    })),
  };
}

function whyUnscalable(object: KubernetesObject): Finding {
  const { apiVersion, kind } = object;
  if (kind === 'Service') {
    const unsupported = unsupportedKind('Knative Service');
    return {
      ...unsupported,
      message: `${unsupported.message} tidegate convert makes a Deployment and a Service of it.`,
    };
  }
  if (kind === 'ScaledJob') return unsupportedKind(kind);
  if (kind === 'Deployment' && !groupOf(object)) return unsupportedKind(`Deployment of ${apiVersion}`);
  const unsupported = unsupportedKind(kind);
  if (!groupOf(object)) return unsupported;
  const advice = `If the chart lists it, tell this command with --workload-kind ${apiVersion}/${kind}.`;
  return { ...unsupported, message: `${unsupported.message} ${advice}` };
}

/** @param namespace The one that the user named, if any. */
export function checkWorkloads(
  inventory: Inventory,
  options: AdoptionOptions,
  namespace?: string,
  onProgress?: (share: number) => void,
): Report[] {
  return [
    ...inventory.workloads.map((given, index, { length }) => {
      onProgress?.(index / length);
      const { workload, surroundings } = inventory.situate(given);
      const report = reportOf(given, isEnabled(workload), planAdoption(workload, surroundings, options), namespace);
      const holder = workload.custom?.holder;
      return holder ? { ...report, templateFrom: targetOf(holder) } : report;
    }),
    ...inventory.unscalable.map((object) => {
      const plan: AdoptionPlan = { verdict: 'unsupported', findings: [whyUnscalable(object)], steps: [] };
      return reportOf(object, !!groupOf(object) && hasOptedIn(object), plan, namespace);
    }),
  ];
}
