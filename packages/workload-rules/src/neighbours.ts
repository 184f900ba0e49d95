// The rules search a workload's surroundings many times over. Given a whole namespace each time, they would take time
// in the square of its size, so each workload gets only the objects that can bear on it.
import { scaleTargetOf } from './conversion/sources.ts';
import { VERSION_LABEL } from './kinds/rollout.ts';
import { type Labels, nameOf, podLabelsOf, type Service, type Surroundings, type Workload } from './objects.ts';
import { hasSelector, leadsTo, WORKLOAD_ANNOTATION } from './routes.ts';

/** Gives a function from keys to the items that have any of them, in their first order. */
function indexBy<T>(items: readonly T[], keysOf: (item: T) => string[]): (keys: string[]) => T[] {
  const positions = new Map<string, number[]>();
  for (const [position, item] of items.entries()) {
    for (const key of keysOf(item)) {
      if (!positions.has(key)) positions.set(key, []);
      positions.get(key)?.push(position);
    }
  }
  return (keys) =>
    [...new Set(keys.flatMap((key) => positions.get(key) ?? []))].sort((a, b) => a - b).map((at) => items[at] as T);
}

/** The key of a selector that asks for no label in particular. Every pod has it. */
const ANY = '*';

const pairsOf = (labels: Labels = {}) =>
  Object.entries(labels).flatMap(([name, value]) => (name === VERSION_LABEL ? [] : [`${name}=${value}`]));

function keysOf(workload: Workload): string[] {
  const { settledLabels, passingLabels } = workload.custom?.versions ?? {};
  return [ANY, nameOf(workload), ...[podLabelsOf(workload), settledLabels, passingLabels].flatMap(pairsOf)];
}

/** Gives a function from a workload of the namespace to its part of it. */
export function indexSurroundings(namespace: Surroundings): (workload: Workload) => Surroundings {
  const uses = new Map<string, number>();
  for (const key of namespace.workloads.flatMap(keysOf)) uses.set(key, (uses.get(key) ?? 0) + 1);
  // A selector needs all of its labels, so the rarest is enough to find it by.
  const rarest = (labels?: Labels) => pairsOf(labels).sort((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0))[0] ?? ANY;
  const keyOf = (service: Service) =>
    hasSelector(service) ? rarest(service.spec.selector) : (service.metadata.annotations?.[WORKLOAD_ANNOTATION] ?? '');

  const workloadsWith = indexBy(namespace.workloads, keysOf);
  const servicesWith = indexBy(namespace.services, (service) => [keyOf(service)]);
  const autoscalersWith = indexBy(namespace.autoscalers, (autoscaler) => [scaleTargetOf(autoscaler).name]);
  const monitorsWith = indexBy(namespace.monitors ?? [], ({ spec }) => [rarest(spec.selector?.matchLabels)]);
  const routesWith = indexBy(namespace.openShiftRoutes ?? [], ({ spec }) =>
    [spec.to, ...(spec.alternateBackends ?? [])].map(({ name }) => name),
  );
  const ingressesWith = indexBy(namespace.ingresses ?? [], ({ spec }) =>
    [
      spec.defaultBackend,
      ...(spec.rules ?? []).flatMap(({ http }) => http?.paths.map(({ backend }) => backend)),
    ].flatMap((backend) => backend?.service?.name ?? []),
  );
  return (workload) => {
    const keys = keysOf(workload);
    const services = servicesWith(keys).filter((service) => leadsTo(service, workload));
    return {
      ...namespace,
      services,
      workloads: workloadsWith([nameOf(workload), ...services.map(keyOf)]),
      autoscalers: autoscalersWith([nameOf(workload)]),
      monitors: monitorsWith([...keys, ...services.flatMap(({ metadata }) => pairsOf(metadata.labels))]),
      openShiftRoutes: routesWith(services.map(nameOf)),
      ingresses: ingressesWith(services.map(nameOf)),
    };
  };
}
