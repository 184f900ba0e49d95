import { integer, listOf, oneOf, type ValueType } from '@tidegate/base/values';
import type { PolicyKeys } from './key.ts';
import { cpu, memory } from './quantities.ts';

const port: ValueType<string | number> = {
  placeholder: 'PORT',
  expected: 'the name or the number of a container port',
  read: (text) => (/^(?=.*[a-z])[a-z0-9-]{1,15}$/.test(text) ? text : integer(1, 65_535).read(text)),
};

const portOfAnyProtocol: typeof port = {
  ...port,
  expected: `${port.expected}, or NUMBER/udp`,
  read: (text) => (/^[1-9]\d{0,4}\/(udp|sctp)$/.test(text) ? text : port.read(text)),
};

/** What injection reads. These keys have no flags, since they mean nothing to local processes. */
export const kubernetesKeys = {
  capture: {
    name: 'capture',
    type: oneOf(['named-port', 'redirect']),
    default: 'named-port',
    help: "How requests get into the sidecar. named-port gives a port's name the sidecar's number; redirect adds nftables rules, and needs NET_ADMIN.",
    placement: 'template',
  },
  ports: {
    name: 'ports',
    type: listOf(port),
    default: '',
    whenUnset: "the pod's only port, or else those named for HTTP or gRPC",
    help: 'The ports to proxy and count together, at most 8. They must speak HTTP/1.1, h2c or gRPC, without TLS.',
    placement: 'template',
  },
  ignorePorts: {
    name: 'ignore-ports',
    type: listOf(portOfAnyProtocol),
    default: '',
    help: 'Ports that a Service may target although their traffic is not counted and wakes nothing.',
    placement: 'template',
  },
  appHost: {
    name: 'app-host',
    type: oneOf(['127.0.0.1', '::1', 'pod-ipv4', 'pod-ipv6']),
    default: '127.0.0.1',
    help: "Where the sidecar reaches the app. pod-ipv4 and pod-ipv6 are the pod's first address, for an app that listens only there or trusts loopback.",
    placement: 'template',
  },
  sidecarPlacement: {
    name: 'sidecar-placement',
    type: oneOf(['container', 'init-container']),
    whenUnset: 'container from the injector, and init-container from tidegate inject',
    help: 'Where the sidecar goes in the pod. As an init-container it is a native sidecar, which delays the start by a second.',
    placement: 'template',
  },
  sidecarPortBase: {
    name: 'sidecar-port-base',
    type: integer(1024, 65_516),
    default: '15300',
    help: "The sidecar's admin port, and the first of the 20 ports that it may use.",
    placement: 'template',
  },
  sidecarCpuRequest: {
    name: 'sidecar-cpu-request',
    type: cpu,
    default: '50m',
    help: "The sidecar's CPU request.",
    placement: 'template',
  },
  sidecarCpuLimit: {
    name: 'sidecar-cpu-limit',
    type: cpu,
    default: 'none',
    help: "The sidecar's CPU limit. A throttled sidecar delays every request.",
    placement: 'template',
  },
  sidecarMemoryRequest: {
    name: 'sidecar-memory-request',
    type: memory,
    default: '64Mi',
    help: "The sidecar's memory request.",
    placement: 'template',
  },
  sidecarMemoryLimit: {
    name: 'sidecar-memory-limit',
    type: memory,
    default: '256Mi',
    help: "The sidecar's memory limit.",
    placement: 'template',
  },
} satisfies PolicyKeys;

/** Names under `tidegate.dev/` that are not policy: the opt-in label, and what Tidegate itself writes on objects. */
export const bookkeepingNames: readonly string[] = ['enabled'];

/** Annotations that Tidegate writes start with this, so that they are never read as policy. */
export const STATUS_PREFIX = 'status.tidegate.dev/';
