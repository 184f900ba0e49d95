// Whether the activator can stand in for the pods. Where it cannot, one pod stays.
import { listSome } from '@tidegate/base';
import { finding } from '../findings.ts';
import { meshOf } from '../mesh.ts';
import { type Service, titleOf } from '../objects.ts';
import { hasSelector, isHeadless, sharersOf } from '../routes.ts';
import type { Rule, Subject } from './subject.ts';

const countedServices = ({ exposures }: Subject): Service[] => [
  ...new Set(exposures.filter(({ proxied }) => proxied).map(({ service }) => service)),
];

export const headlessServices: Rule = ({ services }) =>
  services
    .filter(isHeadless)
    .map((service) =>
      finding(
        'headless-service',
        `One pod stays, because clients of headless ${titleOf(service)} connect to pods directly, where the activator cannot hold their requests.`,
      ),
    );

export const sharedServices: Rule = (subject) =>
  countedServices(subject).flatMap((service) => {
    const others = sharersOf(service, subject.workload, subject.surroundings.workloads).map(titleOf);
    if (others.length === 0) return [];
    const message = `One pod stays, because ${titleOf(service)} also selects ${listSome(others)}, whose requests the activator would take. Give each workload a Service of its own to allow zero.`;
    return [finding('shared-service', message)];
  });

export const nodeLocalServices: Rule = (subject) =>
  countedServices(subject)
    .filter(({ spec }) => spec.externalTrafficPolicy === 'Local' || spec.internalTrafficPolicy === 'Local')
    .map((service) =>
      finding(
        'node-local-service',
        `One pod stays, because ${titleOf(service)} has the traffic policy Local, so a node without an activator would drop its requests. Use the policy Cluster to allow zero.`,
      ),
    );

export const unreadyEndpoints: Rule = (subject) =>
  countedServices(subject)
    .filter((service) => service.spec.publishNotReadyAddresses && hasSelector(service) && !isHeadless(service))
    .map((service) =>
      finding(
        'unready-endpoints',
        `One pod stays, because ${titleOf(service)} has publishNotReadyAddresses, so requests would go to a waking pod before it can serve. Remove that to allow zero.`,
      ),
    );

export const meshMembership: Rule = ({ pod, surroundings }) => {
  const mesh = meshOf(pod, surroundings.namespace);
  if (!mesh) return [];
  return [
    finding(
      'mesh',
      `One pod stays, because the pods are in ${mesh}'s mesh, whose identities and policies do not hold through the activator.`,
    ),
  ];
};
