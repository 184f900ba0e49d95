// What the sidecar costs, in pods of the app. Savings count it against themselves.
import { REDIRECT_CONTAINER, SIDECAR_CONTAINER, sidecarContainerOf } from '../injection/layout.ts';
import type { Container, LimitRange, PodSpec } from '../objects.ts';
import { budgetOf, COMPUTE_RESOURCES, containersTotal, requirementsOf } from './requirements.ts';

const isApp = ({ name }: Container) => name !== SIDECAR_CONTAINER && name !== REDIRECT_CONTAINER;

/**
 * What the sidecar requests as a share of what the rest of the pod does, in CPU or in memory, whichever is more.
 * A resource that the rest does not request is left out, and the share is unknown if that leaves neither.
 */
export function sidecarShareOf(spec: PodSpec, limitRanges: readonly LimitRange[] = []): number | undefined {
  const sidecar = sidecarContainerOf({ spec });
  if (!sidecar) return 0;
  const app = { containers: spec.containers.filter(isApp), initContainers: spec.initContainers?.filter(isApp) };
  const ofSidecar = requirementsOf(sidecar, limitRanges).requests;
  const ofApp = containersTotal(app, limitRanges).requests;
  const ofPod = budgetOf(spec).requests;
  const shares = COMPUTE_RESOURCES.flatMap((resource) => {
    const [own = 0, budget] = [ofSidecar[resource], ofPod[resource]];
    // A budget for the whole pod includes the sidecar's part.
    const rest = budget === undefined ? (ofApp[resource] ?? 0) : budget - own;
    return rest > 0 ? [own / rest] : [];
  });
  return shares.length > 0 ? Math.max(...shares) : undefined;
}
