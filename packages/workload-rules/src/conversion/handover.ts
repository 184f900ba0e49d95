// A conversion as findings, and as the steps of an adoption.
import { type Finding, finding } from '../findings.ts';
import type { Labels, Workload } from '../objects.ts';
import { mergePatch, patchTemplateMetadata, type Step } from '../steps.ts';
import type { Conversion } from './convert.ts';

export const annotateWorkload = (workload: Workload, annotations: Labels) =>
  mergePatch(workload, { metadata: { annotations } });

export const conversionFindings = ({ lost, notes }: Conversion): Finding[] => [
  ...lost.map(({ what, why }) => finding('setting-lost', `Not carried over: ${what}. ${why}`)),
  ...notes.map((note) => finding('setting-differs', note)),
];

function shadowPeriod({ autoscaler, lost }: Conversion): string {
  const fewest = (autoscaler.source === 'keda' ? autoscaler.idleReplicas : undefined) ?? autoscaler.minReplicas;
  return [
    'Leave both running through a busy period, and compare the decisions in `tidegate watch` with the real pods.',
    // Tidegate starts a pod for an HPA that is at zero, and KEDA would stop it again.
    ...(autoscaler.source !== 'hpa' && fewest === 0 ? ["Meanwhile, keep KEDA's minimum at 1 or more."] : []),
    ...(lost.length > 0 ? ['Settle each setting-lost before you go on.'] : []),
  ].join(' ');
}

/** All but the deletion of the old autoscaler, which is the fix of its own finding. */
export function conversionSteps(workload: Workload, conversion: Conversion): Step[] {
  const { annotations, blanks, allow } = conversion;
  const isAny = (labels: Labels) => Object.keys(labels).length > 0;
  const steps: (Step | false)[] = [
    allow.length > 0 && {
      stage: 'network',
      description: `Add ${allow.join(' and ')} to the chart's queueWatcher.allow, or with credentials to its allowSecret.`,
    },
    isAny(annotations.workload) && {
      stage: 'workload',
      description: "Carry the present autoscaler's bounds, signals and timings over.",
      change: annotateWorkload(workload, annotations.workload),
    },
    ...Object.entries(blanks).map(
      ([name, form]): Step => ({
        stage: 'workload',
        description: `Fill in the workload's annotation ${name}: ${form}.`,
      }),
    ),
    isAny(annotations.template) && {
      stage: 'template',
      description: `Set ${Object.keys(annotations.template).join(' and ')}.`,
      change: patchTemplateMetadata(workload, { annotations: annotations.template }),
    },
    { stage: 'shadow', description: shadowPeriod(conversion) },
  ];
  return steps.filter((step) => step !== false);
}
