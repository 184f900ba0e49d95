// What NetworkPolicies do to the new paths: to the sidecar's port, from it to NATS, and through the activator.
import { listSome } from '@tidegate/base';
import { type Finding, finding } from '../findings.ts';
import { entryPortOf, type ProxiedPort } from '../injection/layout.ts';
import {
  isTcp,
  type LabelSelector,
  type Labels,
  matchesSelector,
  type NetworkPeer,
  type NetworkPolicy,
  type NetworkPort,
  type NetworkRule,
  nameOf,
  type PortReference,
  podLabelsOf,
} from '../objects.ts';
import { portName } from '../ports.ts';
import { type Step, targetOf } from '../steps.ts';
import { ENABLED_LABEL } from '../workload-policy.ts';
import type { Rule, Subject } from './subject.ts';

type Direction = 'ingress' | 'egress';

const NAMESPACE_LABEL = 'kubernetes.io/metadata.name';
export const NATS_PORT = 4222;
const DNS_PORT = 53;

const componentLabels = (component: string): Labels => ({
  'app.kubernetes.io/name': 'tidegate',
  'app.kubernetes.io/component': component,
});

function restricts({ spec }: NetworkPolicy, direction: Direction): boolean {
  if (spec.policyTypes?.length) return spec.policyTypes.some((type) => type.toLowerCase() === direction);
  return direction === 'ingress' || Boolean(spec.egress?.length);
}

function policiesOn(labels: Labels, direction: Direction, { surroundings }: Subject): NetworkPolicy[] {
  return surroundings.networkPolicies.filter(
    (policy) => restricts(policy, direction) && matchesSelector(policy.spec.podSelector, labels),
  );
}

/** As they will be once the workload has opted in. */
const enabledLabels = ({ workload }: Subject): Labels => ({ ...podLabelsOf(workload), [ENABLED_LABEL]: 'true' });

const rulesOf = (policies: NetworkPolicy[], direction: Direction): NetworkRule[] =>
  policies.flatMap(({ spec }) => spec[direction] ?? []);

const namesOf = (policies: NetworkPolicy[]) => `NetworkPolicy ${listSome(policies.map(nameOf))}`;

function coversPort({ ports }: NetworkRule, references: (PortReference | undefined)[], protocol = 'TCP'): boolean {
  const covers = ({ port, endPort }: NetworkPort, reference?: PortReference) =>
    port === undefined ||
    port === reference ||
    (typeof port === 'number' && typeof reference === 'number' && reference >= port && reference <= (endPort ?? port));
  return (
    !ports?.length ||
    ports.some(
      (each) => (each.protocol ?? 'TCP') === protocol && references.some((reference) => covers(each, reference)),
    )
  );
}

/** An ipBlock admits no pod for certain: some network plugins never match pods by address. */
function coversPod(
  peers: NetworkPeer[] | undefined,
  namespace: string | undefined,
  labels: Labels,
  subject: Subject,
): boolean {
  const isLocal = namespace === subject.workload.metadata.namespace;
  const namespaceLabels = {
    ...(isLocal && subject.surroundings.namespace?.metadata.labels),
    [NAMESPACE_LABEL]: namespace ?? '',
  };
  return (
    !peers?.length ||
    peers.some(
      ({ ipBlock, namespaceSelector, podSelector }) =>
        !ipBlock &&
        (namespaceSelector ? matchesSelector(namespaceSelector, namespaceLabels) : isLocal) &&
        matchesSelector(podSelector, labels),
    )
  );
}

const coversComponent = (peers: NetworkPeer[] | undefined, component: string, subject: Subject) =>
  coversPod(peers, subject.systemNamespace, componentLabels(component), subject);

const componentPeer = (component: string, { systemNamespace }: Subject): NetworkPeer => ({
  namespaceSelector: { matchLabels: { [NAMESPACE_LABEL]: systemNamespace } },
  podSelector: { matchLabels: componentLabels(component) },
});

/** The workload's pods, but none that is not isolated already: a new policy would cut such a pod off. */
function isolatedPods(subject: Subject, direction: Direction): LabelSelector {
  const { workload } = subject;
  // A template's labels often hold a version, which the workload's own selector cannot.
  const own = workload.spec.selector ?? { matchLabels: podLabelsOf(workload) };
  const isolated = policiesOn(enabledLabels(subject), direction, subject)[0]?.spec.podSelector;
  const matchExpressions = [own, isolated].flatMap((selector) => selector?.matchExpressions ?? []);
  return {
    matchLabels: { ...own.matchLabels, ...isolated?.matchLabels },
    ...(matchExpressions.length > 0 && { matchExpressions }),
  };
}

function unusedName(wanted: string, { surroundings }: Subject): string {
  const taken = new Set(surroundings.networkPolicies.map(nameOf));
  let name = wanted;
  for (let suffix = 2; taken.has(name); suffix++) name = `${wanted}-${suffix}`;
  return name;
}

/**
 * Policies only ever add, so a new one opens the path without touching those that someone else manages.
 * @param clients The policy whose pods the rules are for, if not the workload's.
 */
function allow(
  subject: Subject,
  purpose: string,
  description: string,
  direction: Direction,
  rules: NetworkRule[],
  clients?: NetworkPolicy,
): Step {
  const object: NetworkPolicy = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name: unusedName(`${nameOf(subject.workload)}-tidegate-${purpose}`, subject) },
    spec: {
      podSelector: clients ? (clients.spec.podSelector ?? {}) : isolatedPods(subject, direction),
      policyTypes: [direction === 'ingress' ? 'Ingress' : 'Egress'],
      [direction]: rules,
    },
  };
  return { stage: 'network', description, change: { action: 'create', target: targetOf(object), object } };
}

/** A rule that names a port follows the name to the sidecar; one that gives the app's number stays behind. */
const leftBehind = (rule: NetworkRule, port: ProxiedPort, { pod }: Subject) =>
  coversPort(rule, [port.appPort]) && !coversPort(rule, [port.sidecarPort, portName(pod.spec, port.appPort)]);

const sameJson = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** The rules that `policies` lack for whoever may reach the app's ports to reach the sidecar's. */
function missingSidecarRules(policies: NetworkPolicy[], direction: Direction, subject: Subject): NetworkRule[] {
  const side = direction === 'ingress' ? 'from' : 'to';
  const rules = rulesOf(policies, direction);
  return rules.flatMap((rule) => {
    const isMadeUpFor = (port: ProxiedPort) =>
      rules.some(
        (other) =>
          (!other[side]?.length || sameJson(other[side], rule[side])) &&
          coversPort(other, [port.sidecarPort, portName(subject.pod.spec, port.appPort)]),
      );
    const ports = subject.sidecar.ports
      .filter((port) => leftBehind(rule, port, subject) && !isMadeUpFor(port))
      .map(({ sidecarPort }) => ({ protocol: 'TCP', port: sidecarPort }));
    return ports.length > 0 ? [{ ...(rule[side] && { [side]: rule[side] }), ports }] : [];
  });
}

/** The egress policies of this namespace that name the workload's pods as somewhere to go. */
function clientPolicies(subject: Subject): NetworkPolicy[] {
  const { workload, surroundings } = subject;
  return surroundings.networkPolicies.filter(
    (policy) =>
      restricts(policy, 'egress') &&
      policy.spec.egress?.some(
        (rule) =>
          rule.to?.length &&
          coversPod(rule.to, workload.metadata.namespace, enabledLabels(subject), subject) &&
          subject.sidecar.ports.some(({ appPort }) => coversPort(rule, [appPort, portName(subject.pod.spec, appPort)])),
      ),
  );
}

/** The egress policies that are sure to apply wherever `policy` does. */
const alongside = (policy: NetworkPolicy, { surroundings }: Subject) =>
  surroundings.networkPolicies.filter(
    (other) =>
      restricts(other, 'egress') &&
      [policy.spec.podSelector ?? {}, {}].some((selector) => sameJson(other.spec.podSelector ?? {}, selector)),
  );

export const sidecarPortBlocked: Rule = (subject) => {
  if (subject.sidecar.capture === 'redirect') return [];
  const blocked = (policies: NetworkPolicy[], rules: NetworkRule[], step: Step): Finding[] => {
    if (rules.length === 0) return [];
    const ports = [...new Set(rules.flatMap((rule) => rule.ports ?? []).map(({ port }) => port))].join(', ');
    const message = `${namesOf(policies)} allows the app's port by number, but not the sidecar's (${ports}): requests would be dropped while the probes stay green. Allow that port too, or set tidegate.dev/capture: redirect.`;
    return [finding('sidecar-port-blocked', message, [step])];
  };
  const own = policiesOn(enabledLabels(subject), 'ingress', subject);
  const inbound = missingSidecarRules(own, 'ingress', subject);
  const culprits = own.filter((policy) => missingSidecarRules([policy], 'ingress', subject).length > 0);
  return [
    ...blocked(
      culprits,
      inbound,
      allow(subject, 'sidecar', "Let the app's clients reach the sidecar's port.", 'ingress', inbound),
    ),
    ...clientPolicies(subject).flatMap((policy) => {
      const outbound = missingSidecarRules(alongside(policy, subject), 'egress', subject).filter(({ to }) =>
        coversPod(to, subject.workload.metadata.namespace, enabledLabels(subject), subject),
      );
      const description = `Let the pods under ${namesOf([policy])} reach the sidecar's port.`;
      return blocked(
        [policy],
        outbound,
        allow(subject, `sidecar-${nameOf(policy)}`, description, 'egress', outbound, policy),
      );
    }),
  ];
};

/** Where a cluster's resolver runs varies, so only a peer that is plainly somewhere else is ruled out. */
function mayBeResolver({ ipBlock, namespaceSelector }: NetworkPeer): boolean {
  if (!namespaceSelector) return ipBlock !== undefined;
  return /^kube-system$|dns/.test(namespaceSelector.matchLabels?.[NAMESPACE_LABEL] ?? 'kube-system');
}

export const natsBlocked: Rule = (subject) => {
  const policies = policiesOn(enabledLabels(subject), 'egress', subject);
  if (policies.length === 0) return [];
  const rules = rulesOf(policies, 'egress');
  const reachesNats = rules.some((rule) => coversPort(rule, [NATS_PORT]) && coversComponent(rule.to, 'nats', subject));
  const reachesDns = rules.some(
    (rule) => coversPort(rule, [DNS_PORT, 'dns'], 'UDP') && (!rule.to?.length || rule.to.some(mayBeResolver)),
  );
  if (reachesNats && reachesDns) return [];

  const toNats = { to: [componentPeer('nats', subject)], ports: [{ protocol: 'TCP', port: NATS_PORT }] };
  const toDns = {
    to: [{ namespaceSelector: { matchLabels: { [NAMESPACE_LABEL]: 'kube-system' } } }],
    ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: DNS_PORT })),
  };
  const what = reachesNats ? 'DNS, by which it finds NATS' : `NATS (port ${NATS_PORT} in ${subject.systemNamespace})`;
  const message = `${namesOf(policies)} keeps the sidecar from ${what}, so the pods could not report their load. Allow that egress.`;
  return [
    finding('nats-blocked', message, [
      allow(subject, 'nats', 'Let the sidecar reach NATS.', 'egress', reachesDns ? [toNats] : [toNats, toDns]),
    ]),
  ];
};

export const activatorBlocked: Rule = (subject) => {
  const { sidecar, pod, exposures } = subject;
  const own = policiesOn(enabledLabels(subject), 'ingress', subject);
  const admitting = rulesOf(own, 'ingress').filter((rule) => coversComponent(rule.from, 'activator', subject));
  const closed = sidecar.ports
    .filter((port) => own.length > 0 && exposures.some(({ proxied }) => proxied === port))
    .filter(
      (port) =>
        !admitting.some((rule) =>
          coversPort(rule, [entryPortOf(sidecar.capture, port), portName(pod.spec, port.appPort)]),
        ),
    )
    .map((port) => ({ protocol: 'TCP', port: entryPortOf(sidecar.capture, port) }));
  const peers = [componentPeer('activator', subject)];
  const caution = 'which admits whoever can reach the activator';
  const inbound = finding(
    'activator-blocked',
    `One pod stays, because ${namesOf(own)} shuts out the activator. To allow zero, admit it, ${caution}.`,
    [allow(subject, 'activator', `Admit the activator, ${caution}.`, 'ingress', [{ from: peers, ports: closed }])],
  );

  // The activator's port for a route is not known in advance, so only a rule for all its ports will do.
  const reachesActivator = ({ to, ports }: NetworkRule) =>
    coversComponent(to, 'activator', subject) &&
    (!ports?.length || ports.some((each) => isTcp(each) && (each.port === undefined || each.endPort)));
  const outbound = clientPolicies(subject)
    .filter((policy) => !rulesOf(alongside(policy, subject), 'egress').some(reachesActivator))
    .map((policy) => {
      const description = `Let the pods under ${namesOf([policy])} reach the activator, and so any workload behind it.`;
      const message = `One pod stays, because ${namesOf([policy])} lets clients reach these pods but not the activator. To allow zero, allow that egress.`;
      return finding('activator-blocked', message, [
        allow(subject, `activator-${nameOf(policy)}`, description, 'egress', [{ to: peers }], policy),
      ]);
    });
  return [...(closed.length > 0 ? [inbound] : []), ...outbound];
};
