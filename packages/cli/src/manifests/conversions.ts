import {
  type AdoptionOptions,
  type AdoptionPlan,
  type Autoscaler,
  autoscalersOf,
  type Conversion,
  convertAutoscalers,
  convertKnativeService,
  convertWithoutWorkload,
  type KnativeService,
  planAdoption,
  type Service,
  type Surroundings,
  scaleTargetOf,
  type Workload,
} from '@tidegate/workload-rules';
import type { Inventory } from './inventory.ts';

/** A workload that something else scales, and what that becomes. */
export interface Converted {
  namespace?: string;
  name: string;
  kind: string;
  conversion: Conversion;
  /** Absent where only its autoscaler is among the manifests. */
  found?: { workload: Workload; autoscalers: Autoscaler[]; plan: AdoptionPlan };
  /** What stands in the place of a Knative Service. */
  knative?: { original: KnativeService; workload: Workload; service: Service };
}

/** Every workload with an HPA, a ScaledObject or an HTTPScaledObject, and every Knative Service. */
export function convertInventory(inventory: Inventory, options: AdoptionOptions = {}): Converted[] {
  const identityOf = ({ kind = '', metadata: { namespace, name } }: Workload) => ({ namespace, name, kind });
  const planned = (workload: Workload, surroundings: Surroundings, conversion: Conversion) => ({
    conversion,
    found: {
      workload,
      autoscalers: autoscalersOf(workload, surroundings.autoscalers),
      plan: planAdoption(workload, surroundings, { ...options, conversion }),
    },
  });
  const keyOf = (autoscaler: Autoscaler) =>
    JSON.stringify([autoscaler.metadata.namespace ?? inventory.fallbackNamespace, scaleTargetOf(autoscaler)]);
  const strays = new Map<string, Autoscaler[]>();
  for (const each of inventory.autoscalers) strays.set(keyOf(each), [...(strays.get(keyOf(each)) ?? []), each]);

  const scaled = inventory.workloads.flatMap((given) => {
    const { workload, surroundings } = inventory.situate(given);
    const conversion = convertAutoscalers(workload, surroundings, options);
    for (const autoscaler of autoscalersOf(workload, surroundings.autoscalers)) strays.delete(keyOf(autoscaler));
    return conversion ? [{ ...identityOf(given), ...planned(workload, surroundings, conversion) }] : [];
  });
  const knative = inventory.knativeServices.map((original) => {
    const { workload, service, conversion } = convertKnativeService(original);
    const { workload: placed, surroundings } = inventory.situate(workload);
    const alone = { ...surroundings, services: [service], autoscalers: [] };
    return { ...identityOf(workload), ...planned(placed, alone, conversion), knative: { original, workload, service } };
  });
  const missing = [...strays.values()].flatMap(([first, ...others]) => {
    const conversion = first && convertWithoutWorkload([first, ...others]);
    return conversion ? [{ namespace: first.metadata.namespace, ...scaleTargetOf(first), conversion }] : [];
  });
  return [...scaled, ...knative, ...missing];
}
