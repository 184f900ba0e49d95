// The servers that a run's queue watcher may contact.
import { InputError } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import { queriesOf, queuesOf } from '@tidegate/core/policy';
import { serverOf } from '@tidegate/queue-watcher';

/** The servers of its queues and queries that `allow` lacks. */
function missingFrom(allow: readonly string[], policy: Policy): string[] {
  const uris = [
    ...queuesOf(policy).map((queue) => queue.policy.queueUri as string),
    ...queriesOf(policy).map((query) => query.policy.queryServer as string),
  ];
  const allowed = allow.map(serverOf);
  return [...new Set(uris.map(serverOf))].filter((server) => !allowed.includes(server));
}

/** Whoever starts a run is its operator, so the servers in its first policy are allowed along with those given. */
export const serversToAllow = (given: readonly string[], policy: Policy): string[] => [
  ...given,
  ...missingFrom(given, policy),
];

/** Anybody who can use the run's NATS can change its policy, but not where its credentials go. @throws InputError */
export function requireAllowed(allow: readonly string[], policy: Policy): void {
  const [server] = missingFrom(allow, policy);
  if (server) {
    throw new InputError(`a run contacts only the servers that it was started with; start it with --allow ${server}`);
  }
}
