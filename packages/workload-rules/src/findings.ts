import type { Constraint } from '@tidegate/core';
import type { Step } from './steps.ts';

/**
 * What a finding does to a labelled workload. `refuse`: it is not managed. `hold`: it keeps its number of pods.
 * `floor`: it keeps at least one. `shadow`: decisions are published but not applied. `notice`: nothing.
 */
export type Effect = 'refuse' | 'hold' | 'floor' | 'shadow' | 'notice';

export type Verdict = 'ready' | 'needs-changes' | 'unsupported';

/** Every finding, by its stable code, with the best verdict that a workload with it can have. */
export const findingTable = {
  'unsupported-kind': { effect: 'refuse', verdict: 'unsupported' },
  'no-scale': { effect: 'refuse', verdict: 'unsupported' },
  'no-template': { effect: 'refuse', verdict: 'unsupported' },
  'owned-by-controller': { effect: 'refuse', verdict: 'unsupported' },
  'name-taken': { effect: 'refuse', verdict: 'unsupported' },
  'host-network': { effect: 'hold', verdict: 'unsupported' },
  windows: { effect: 'hold', verdict: 'unsupported' },
  'no-http-port': { effect: 'hold', verdict: 'unsupported' },
  'invalid-policy': { effect: 'hold', verdict: 'needs-changes' },
  'ambiguous-port': { effect: 'hold', verdict: 'needs-changes' },
  'no-requests': { effect: 'hold', verdict: 'needs-changes' },
  'no-metrics-port': { effect: 'hold', verdict: 'needs-changes' },
  'unknown-port': { effect: 'hold', verdict: 'needs-changes' },
  'port-collision': { effect: 'hold', verdict: 'needs-changes' },
  'redirect-in-mesh': { effect: 'hold', verdict: 'needs-changes' },
  'redirect-forbidden': { effect: 'hold', verdict: 'needs-changes' },
  'not-http': { effect: 'hold', verdict: 'needs-changes' },
  'unproxied-port': { effect: 'hold', verdict: 'needs-changes' },
  'headless-bypass': { effect: 'hold', verdict: 'needs-changes' },
  'numeric-target-port': { effect: 'hold', verdict: 'needs-changes' },
  'stale-sidecar': { effect: 'hold', verdict: 'needs-changes' },
  'no-service': { effect: 'hold', verdict: 'needs-changes' },
  'sidecar-port-blocked': { effect: 'hold', verdict: 'needs-changes' },
  // If NATS really is out of reach the sidecars are silent, and the guard holds the workload for that.
  'nats-blocked': { effect: 'notice', verdict: 'needs-changes' },
  'uncounted-requests': { effect: 'notice', verdict: 'needs-changes' },
  'no-resource-request': { effect: 'notice', verdict: 'needs-changes' },
  'no-queue-uri': { effect: 'notice', verdict: 'needs-changes' },
  'resources-refused': { effect: 'notice', verdict: 'needs-changes' },
  'quota-needs-cpu-limit': { effect: 'notice', verdict: 'needs-changes' },
  'quota-too-small': { effect: 'notice', verdict: 'needs-changes' },
  'numeric-route-port': { effect: 'notice', verdict: 'needs-changes' },
  'gke-health-check': { effect: 'notice', verdict: 'needs-changes' },
  released: { effect: 'notice', verdict: 'needs-changes' },
  'other-autoscaler': { effect: 'shadow', verdict: 'needs-changes' },
  'headless-service': { effect: 'floor', verdict: 'ready' },
  'shared-service': { effect: 'floor', verdict: 'ready' },
  'node-local-service': { effect: 'floor', verdict: 'ready' },
  'unready-endpoints': { effect: 'floor', verdict: 'ready' },
  'nothing-wakes': { effect: 'floor', verdict: 'ready' },
  mesh: { effect: 'floor', verdict: 'ready' },
  'activator-blocked': { effect: 'floor', verdict: 'ready' },
  'setting-lost': { effect: 'notice', verdict: 'ready' },
  'setting-differs': { effect: 'notice', verdict: 'ready' },
  'unlisted-kind': { effect: 'notice', verdict: 'ready' },
  'replicas-in-manifest': { effect: 'notice', verdict: 'ready' },
  'scrape-keeps-awake': { effect: 'notice', verdict: 'ready' },
  'gke-check-counted': { effect: 'notice', verdict: 'ready' },
  'gke-firewall': { effect: 'notice', verdict: 'ready' },
  'mesh-ports': { effect: 'notice', verdict: 'ready' },
  'own-prestop': { effect: 'notice', verdict: 'ready' },
  'sidecar-resized': { effect: 'notice', verdict: 'ready' },
  'qos-changed': { effect: 'notice', verdict: 'ready' },
} as const satisfies Record<string, { effect: Effect; verdict: Verdict }>;

export type FindingCode = keyof typeof findingTable;

export interface Finding {
  code: FindingCode;
  effect: Effect;
  /** The cause and the fix. */
  message: string;
  /** The fix, where it can be written down. */
  steps: Step[];
}

export function finding(code: FindingCode, message: string, steps: Step[] = []): Finding {
  return { code, effect: findingTable[code].effect, message, steps };
}

const KINDS = { refuse: 'HOLD', hold: 'HOLD', floor: 'FLOOR', shadow: 'SHADOW', notice: 'NOTICE' } as const;

export function constraintsOf(findings: readonly Finding[]): Constraint[] {
  return findings.map(({ effect, code, message }) => ({ kind: KINDS[effect], code, message }));
}

export function verdictOf(findings: readonly Finding[]): Verdict {
  const verdicts = findings.map(({ code }) => findingTable[code].verdict);
  return (['unsupported', 'needs-changes'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'ready';
}
