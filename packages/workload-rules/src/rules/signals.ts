// Whether the workload's signals suit its pods and its Services.
import { listSome } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import { hasQueue, POLICY_PREFIX, resourcesOf, resourceTargetOf, signalNamesOf } from '@tidegate/core/policy';
import { type Finding, finding } from '../findings.ts';
import { titleOf, type Workload } from '../objects.ts';
import { appRequestOf, missingRequestMessage } from '../resources/app-request.ts';
import { annotateTemplate } from '../steps.ts';
import { mergedAnnotations } from '../workload-policy.ts';
import { trafficOf } from './served-ports.ts';
import type { Subject } from './subject.ts';

/** A queue turns the counting of requests off, which the owner of a workload that has both may not expect. */
export function uncountedRequests({ workload, pod, exposures, ignoredPorts }: Subject, policy: Policy): Finding[] {
  if (policy.countRequests !== undefined || !hasQueue(policy)) return [];
  const services = exposures
    .filter((each) => ['http', 'unknown'].includes(trafficOf(each, pod.spec)) && !ignoredPorts.includes(each.appPort))
    .map(({ service }) => titleOf(service));
  if (services.length === 0) return [];
  const message = `It is scaled on its queue, so requests from ${listSome([...new Set(services)])} are neither counted nor able to wake it. Set tidegate.dev/count-requests: "true" on the pod template, or "false" if that is what you want.`;
  // On the template, because only new pods get a sidecar.
  const step = annotateTemplate(workload, 'Count its requests too.', { 'count-requests': 'true' });
  return [finding('uncounted-requests', message, [step])];
}

/** Having no HTTP port is easily mended where there is something else to scale on. Any other obstacle stays as it is. */
export function orOtherSignals(obstacle: Finding, workload: Workload, policy: Policy): Finding {
  const others = [
    ...signalNamesOf({ ...policy, countRequests: false }),
    ...(policy.schedule?.length ? ['its schedule'] : []),
  ];
  if (obstacle.code !== 'no-http-port' || others.length === 0 || policy.countRequests) return obstacle;
  const message = `It has no HTTP port whose requests could be counted. Set tidegate.dev/count-requests: "false" to scale it on ${others.join(' and ')} alone, or list its ports in tidegate.dev/ports on the pod template.`;
  const step = annotateTemplate(workload, 'Do not count requests.', { 'count-requests': 'false' });
  return finding('no-requests', message, [step]);
}

export function missingResourceRequests({ pod, surroundings }: Subject, policy: Policy): Finding[] {
  const problems = resourcesOf(policy)
    .filter((resource) => resourceTargetOf(policy, resource)?.isPercentage)
    .flatMap((resource) => {
      const request = appRequestOf(pod.spec, resource, surroundings.limitRanges);
      return 'missingIn' in request ? [`${missingRequestMessage(resource, request.missingIn)}.`] : [];
    });
  if (problems.length === 0) return [];
  const message = `${problems.join(' ')} Until then its use is unknown, and no pod is removed.`;
  return [finding('no-resource-request', message)];
}

const QUEUE_TARGETS = ['target-messages-per-worker', 'seconds-to-process-one-job'].map((key) => POLICY_PREFIX + key);

/** A policy may have a queue's target and no queue. That is what `convert` leaves where it cannot know the address. */
export function missingQueueUri(workload: Workload, policy: Policy): Finding[] {
  const own = mergedAnnotations(workload);
  const target = QUEUE_TARGETS.find((name) => own[name] !== undefined);
  if (!target || policy.queueUri !== undefined) return [];
  const message = `It sets ${target} but no ${POLICY_PREFIX}queue-uri, so that queue is never read. Set the queue's address, or remove the target.`;
  return [finding('no-queue-uri', message)];
}
