// What a policy may say on Kubernetes, but not of processes that share one machine.
import { InputError } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import { hasQueue, needsSidecar, resourcesOf } from '@tidegate/core/policy';

/** @throws InputError */
export function checkLocalPolicy(policy: Policy, platform = process.platform): void {
  const [resource] = resourcesOf(policy);
  if (resource && platform !== 'linux') {
    throw new InputError(
      `${resource}-target is read from /proc, which only Linux has; leave it out, or use a container`,
    );
  }
  if (policy.memoryTarget?.isPercentage) {
    throw new InputError(
      'memory-target is a percentage, but a process requests no memory; give a quantity such as 512Mi',
    );
  }
  if (policy.appMetricsUrl?.startsWith('/') === false) {
    throw new InputError(
      'app-metrics-url names a port, which all copies would share; give a path, and serve the page on $PORT',
    );
  }
}

/** A run has an address for clients, or has none, from its start. @throws InputError */
export function checkLocalChange(before: Policy, after: Policy): void {
  checkLocalPolicy(after);
  if (needsSidecar(before) === needsSidecar(after)) return;
  if (needsSidecar(before)) {
    const why = hasQueue(after) && after.countRequests === undefined ? ', as a queue-uri does by default' : '';
    throw new InputError(
      `that would turn this run's servers into workers with no port${why}; add --count-requests, or start a new run`,
    );
  }
  throw new InputError(
    after.appMetric === undefined
      ? "this run's workers have no port, so it cannot count requests; add --count-requests=false, or start a new run"
      : "this run's workers have no sidecar to read app-metric; start a new run",
  );
}
