// OpenShift's router dials the addresses in a Service's EndpointSlices, and picks among them by the Route's port.
import { finding } from '../findings.ts';
import { nameOf, type OpenShiftRoute, titleOf } from '../objects.ts';
import type { Exposure } from '../routes.ts';
import { mergePatch, type Step } from '../steps.ts';
import type { Rule } from './subject.ts';

/** The router compares text, so `"8080"` is a number too. */
function picksByNumber({ spec }: OpenShiftRoute, { service, proxied }: Exposure): boolean {
  const isBackend = [spec.to, ...(spec.alternateBackends ?? [])].some(({ name }) => name === nameOf(service));
  return isBackend && !!proxied && [proxied.appPort, proxied.sidecarPort].includes(Number(spec.port?.targetPort));
}

/** A Service's port can lack a name only if it is the only one, and then the Route need not choose. */
function pickByName(route: OpenShiftRoute, { servicePort: { name } }: Exposure): Step {
  return {
    stage: 'network',
    description: name
      ? `Point ${titleOf(route)} at the Service's port ${name}.`
      : `Let ${titleOf(route)} use the Service's only port.`,
    change: mergePatch(route, { spec: { port: name ? { targetPort: name } : null } }),
  };
}

export const numericRoutePorts: Rule = ({ surroundings: { openShiftRoutes = [] }, exposures, sidecar }) =>
  openShiftRoutes.flatMap((route) => {
    const exposure = exposures.find((each) => picksByNumber(route, each));
    if (!exposure) return [];
    const isRenumbered = sidecar.capture === 'named-port' && Number(route.spec.port?.targetPort) === exposure.appPort;
    const loss = isRenumbered
      ? 'it would lose each pod that gets the sidecar'
      : 'it would not reach the activator, and no request through it could wake the workload';
    const message = `${titleOf(route)} picks endpoints by the number ${route.spec.port?.targetPort}, so ${loss}. Use the name of the Service's port as its targetPort.`;
    return [finding('numeric-route-port', message, [pickByName(route, exposure)])];
  });
