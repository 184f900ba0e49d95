import type { Decision, Reasoning, Routing } from '../decision.ts';
import type { Fleet } from '../fleet.ts';

/** Scale is kept exactly: any other number would be a guess at what the policy's author meant. */
export function invalidPolicyDecision(problem: string, fleet: Fleet, previous: Decision | undefined): Decision {
  const { replicas, readyReplicas, routingControl, constraints } = fleet;
  const proxied = routingControl === 'ALWAYS_PROXY' || (readyReplicas === 0 && routingControl !== 'NEVER_PROXY');
  const routing: Routing = proxied ? 'PROXY' : (previous?.routing ?? 'SERVE');
  return {
    replicas,
    readyReplicas,
    recommendedReplicas: replicas,
    desiredReplicas: replicas,
    routing,
    reason: 'invalid-policy',
    explanation: `Scale is kept at ${replicas} because the policy is invalid: ${problem.replace(/\.$/, '')}.`,
    loadKnown: false,
    observedConcurrency: 0,
    observedRps: 0,
    currentConcurrency: 0,
    currentRps: 0,
    queuedRequests: 0,
    capacity: 0,
    excessBurstCapacity: 0,
    algorithm: previous?.algorithm ?? 'adaptive',
    metric: previous?.metric ?? 'concurrency',
    panic: false,
    held: true,
    conditions: ['invalid-policy'],
    claims: [],
    shadow: previous?.shadow ?? constraints?.some(({ kind }) => kind === 'SHADOW') ?? false,
  };
}

export function invalidPolicyReasoning(problem: string): Reasoning {
  const steps = [{ stage: 'guard', text: `the policy is invalid: ${problem}` } as const];
  return { pods: [], steps, hints: ['correct the policy to scale on load again'] };
}
