import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { kubeletCalls } from '../ports.ts';
import { workload } from '../test-support/objects.ts';
import { namespace, sidecar } from '../test-support/surroundings.ts';
import RELEASED from './fixtures/injected-by-4be8604.json' with { type: 'json' };
import { injectSidecar } from './inject.ts';
import { sidecarOf } from './layout.ts';

const OPTIONS = { workloadName: 'web', sidecar, defaults: {} };
const inject = (options, extra = {}) => injectSidecar(workload('web', options).spec.template, { ...OPTIONS, ...extra });
const specOf = (options, extra = {}) => inject(options, extra).pod.spec;
const proxyOf = (options, extra = {}) => specOf(options, extra).initContainers.at(-1);
const ports = (byName) => Object.entries(byName).map(([name, containerPort]) => ({ name, containerPort }));
const unnamed = (...numbers) => numbers.map((containerPort) => ({ containerPort }));

const CALLS = {
  livenessProbe: { httpGet: { path: '/healthz', port: 'http' } },
  readinessProbe: { grpc: { port: 8080 } },
  startupProbe: { tcpSocket: { port: 'http' } },
  lifecycle: { postStart: { httpGet: { port: 'http' } }, preStop: { httpGet: { host: 'elsewhere', port: 8080 } } },
};
const calledPorts = ({ livenessProbe, readinessProbe, startupProbe, lifecycle }) => [
  livenessProbe.httpGet.port,
  readinessProbe.grpc.port,
  startupProbe.tcpSocket.port,
  lifecycle.postStart.httpGet.port,
  lifecycle.preStop.httpGet.port,
];

describe('named-port capture', () => {
  it("leaves the name on the app with the sidecar's number, and sends the kubelet to the app's", () => {
    const [app] = specOf({ container: CALLS }).containers;
    expect(app.ports).toEqual([{ name: 'http', containerPort: 15301 }]);
    expect(calledPorts(app)).toEqual([8080, 8080, 8080, 8080, 8080]);
  });

  it('leaves other ports alone, and moves a hostPort and a second name along', () => {
    const given = [
      { containerPort: 8080, hostPort: 80 },
      { name: 'web', containerPort: 8080 },
      { name: 'quic', containerPort: 8080, protocol: 'UDP' },
      { name: 'metrics', containerPort: 9090 },
    ];
    expect(specOf({ ports: given }).containers[0].ports.map((port) => port.containerPort)).toEqual([
      15301, 15301, 8080, 9090,
    ]);
  });
});

it('gives the sidecar a duration in hours, since the first release reads no days', () => {
  const { args } = proxyOf({ template: { timeout: '1d12h' } });
  expect(args.join(' ')).toContain('--timeout 36h');
});

describe('redirect capture', () => {
  it('changes no port, and sends the kubelet to a spare one that leads straight to the app', () => {
    const { containers, initContainers } = specOf({ template: { capture: 'redirect' }, container: CALLS });
    expect(containers[0].ports).toEqual([{ name: 'http', containerPort: 8080 }]);
    expect(calledPorts(containers[0])).toEqual([15311, 15311, 15311, 15311, 8080]);
    expect(initContainers.map(({ name }) => name)).toEqual(['tidegate-redirect', 'tidegate-proxy']);
    expect(initContainers[0].command[1]).toMatch(/dport 8080 redirect to :15301\n.*dport 15311 redirect to :8080/);
    expect(initContainers[0].securityContext.capabilities).toEqual({ drop: ['ALL'], add: ['NET_ADMIN'] });
  });

  it("sets its rules before the pod's own native sidecar is probed through them", () => {
    const startupProbe = { tcpSocket: { port: 'http' } };
    const auth = { name: 'auth', restartPolicy: 'Always', ports: ports({ http: 4180 }), startupProbe };
    const initContainers = [{ name: 'migrate' }, auth];
    const { pod } = inject({ ports: [], template: { capture: 'redirect' }, podSpec: { initContainers } });
    const names = pod.spec.initContainers.map(({ name }) => name);
    expect(names).toEqual(['migrate', 'tidegate-redirect', 'auth', 'tidegate-proxy']);
    expect(injectSidecar(pod, OPTIONS).pod).toEqual(pod);
  });

  it("can be the cluster's default, and a template that has it keeps it under another default", () => {
    const { pod } = inject({}, { defaults: { capture: 'redirect' } });
    expect(sidecarOf(pod).capture).toBe('redirect');
    expect(injectSidecar(pod, OPTIONS).pod).toEqual(pod);
  });
});

describe.each([
  ['named-port', 8080, 9102],
  ['redirect', 15311, 15312],
])('with %s capture, the kubelet', (capture, toApp, toProxiedExporter) => {
  const calls = { ...CALLS, readinessProbe: { httpGet: { port: 'http' } } };
  const portsOf = (container) => kubeletCalls(container).map(({ port }) => port);
  const withExporter = (template) => {
    const containers = [
      { name: 'app', ports: ports({ http: 8080 }), ...calls },
      { name: 'exporter', ports: ports({ http: 9102 }), ...calls },
    ];
    return specOf({ template: { capture, ...template }, podSpec: { containers } }).containers.map(portsOf);
  };

  it("reaches each container's own port where two have one name", () => {
    expect(withExporter({ ports: '8080' })).toEqual([Array(4).fill(toApp), Array(4).fill('http')]);
    expect(withExporter({})).toEqual([Array(4).fill(toApp), Array(4).fill(toProxiedExporter)]);
  });

  it("still calls another host at the number that the port's name had", () => {
    const container = { livenessProbe: { httpGet: { host: 'elsewhere', port: 'http' } } };
    expect(specOf({ template: { capture }, container }).containers[0].livenessProbe.httpGet.port).toBe(8080);
  });
});

describe('the choice of ports', () => {
  it.each([
    ['the only port, whatever its name', { ports: ports({ api: 7000 }) }, [7000]],
    ['an unnamed port beside metrics', { ports: [...unnamed(7000), ...ports({ 'http-metrics': 9090 })] }, [7000]],
    ['HTTP and gRPC, but not TLS', { ports: ports({ http: 8080, grpc: 9000, https: 8443 }) }, [8080, 9000]],
    ['what is left after ignore-ports', { ports: unnamed(7000, 7001), template: { 'ignore-ports': '7001' } }, [7000]],
    ['the annotation, by name or number', { ports: ports({ a: 1, b: 2 }), template: { ports: 'b, 3, 2' } }, [2, 3]],
    [
      "a port of the pod's own native sidecar",
      {
        ports: [],
        podSpec: { initContainers: [{ name: 'auth', restartPolicy: 'Always', ports: ports({ http: 4180 }) }] },
      },
      [4180],
    ],
  ])('takes %s', (_, options, expected) => {
    expect(sidecarOf(inject(options).pod).ports.map(({ appPort }) => appPort)).toEqual(expected);
  });

  const redirect = { capture: 'redirect' };
  it.each([
    ['ambiguous-port', { ports: unnamed(7000, 7001) }, /7000, 7001.*tidegate.dev\/ports/],
    ['no-http-port', { ports: unnamed(6379) }, /6379/],
    ['no-http-port', { ports: [] }, /queue-uri/],
    ['unknown-port', { template: { ports: 'htp' } }, /htp/],
    ['port-collision', { ports: ports({ http: 8080, other: 15300, more: 15401 }) }, /sidecar-port-base: "15500"/],
    ['port-collision', { template: redirect, container: { livenessProbe: { tcpSocket: { port: 15311 } } } }, /15311/],
    ['invalid-policy', { template: { ports: 'http', 'ignore-ports': '8080' } }, /both/],
    ['invalid-policy', { template: { ports: '1,2,3,4,5,6,7,8,9' } }, /at most 8/],
    ['invalid-policy', { template: { 'sidecar-memory-request': '1Gi' } }, /1Gi is above sidecar-memory-limit/],
    ['invalid-policy', { template: { 'sidecar-memory-limit': '128' } }, /such as 128Mi/],
    ['host-network', { template: redirect, podSpec: { hostNetwork: true } }, /hostNetwork/],
    ['windows', { podSpec: { os: { name: 'windows' } } }, /Linux/],
    ['redirect-in-mesh', { template: redirect, podAnnotations: { 'linkerd.io/inject': 'enabled' } }, /Linkerd/],
  ])('adds no sidecar in the face of %s (%#)', (code, options, message) => {
    const { pod, obstacles } = inject(options);
    expect(obstacles).toMatchObject([{ code, message: expect.stringMatching(message) }]);
    expect(pod).toEqual(workload('web', options).spec.template);
  });

  it('adds no NET_ADMIN container where Pod Security would refuse the pod for it', () => {
    const strict = namespace({ 'pod-security.kubernetes.io/enforce': 'baseline' });
    expect(inject({ template: redirect }, { namespace: strict }).obstacles[0].code).toBe('redirect-forbidden');
  });
});

describe('shutdown', () => {
  it("makes every container wait for the drain, but keeps an app's own preStop", () => {
    const own = { preStop: { exec: { command: ['sleep', '10'] } } };
    const containers = [{ name: 'app', ports: unnamed(8080), lifecycle: own }, { name: 'database-proxy' }];
    const spec = specOf({ podSpec: { containers } });
    expect(spec.containers.map(({ lifecycle }) => lifecycle)).toEqual([
      own,
      { preStop: { httpGet: { path: '/wait-for-drain', port: 15300 } } },
    ]);
    expect(spec.initContainers[0]).toMatchObject({
      restartPolicy: 'Always',
      lifecycle: { preStop: { httpGet: { path: '/drain' } } },
    });
  });
});

describe('the sidecar', () => {
  it("is told the template's settings over the operator's, and no scaling key", () => {
    const template = { 'concurrency-limit': '4', 'ignore-paths': '/a,/$(POD_NAME)', 'min-scale': 'not a number' };
    const { args } = proxyOf({ template }, { defaults: { 'concurrency-limit': '9', timeout: '1m', 'max-scale': '5' } });
    expect(args.slice(args.indexOf('--revision')).join(' ')).toBe(
      '--revision $(POD_NAMESPACE)/web --pod $(POD_NAME) --concurrency-limit 4 --timeout 1m --ignore-paths /a,/$$(POD_NAME)',
    );
  });

  it("can reach the app at the pod's address", () => {
    const { pod } = inject({ template: { 'app-host': 'pod-ipv6' } });
    expect(pod.spec.initContainers[0].args).toContain('[$(POD_IP)]:8080');
    expect(pod.spec.initContainers[0].env.map(({ name }) => name)).toContain('POD_IP');
    expect(sidecarOf(pod).ports).toEqual([{ appPort: 8080, sidecarPort: 15301 }]);
  });

  it('does not inherit root from the pod', () => {
    expect(proxyOf({ podSpec: { securityContext: { runAsUser: 0 } } }).securityContext.runAsUser).toBe(65532);
    expect(proxyOf({}).securityContext).not.toHaveProperty('runAsUser');
  });

  it('gets credentials in ways that cannot keep the pod from starting', () => {
    const spec = specOf({}, { sidecar: { ...sidecar, secret: 'nats', credentials: { user: 'u', password: 'a$$b' } } });
    expect(spec.initContainers[0].env).toContainEqual({ name: 'TIDEGATE_NATS_PASSWORD', value: 'a$$$$b' });
    expect(spec.initContainers[0].envFrom).toEqual([{ secretRef: { name: 'nats', optional: true } }]);
    expect(spec.volumes[0].secret).toEqual({ secretName: 'nats', optional: true });
  });
});

describe('with sidecar-placement: container', () => {
  const template = { 'sidecar-placement': 'container' };
  const names = (containers = []) => containers.map(({ name }) => name);
  const auth = { name: 'auth', restartPolicy: 'Always', ports: ports({ auth: 4180 }) };

  it('the sidecar is the last container, and outlives the app by itself', () => {
    const { pod } = inject({ template });
    const [, proxy] = pod.spec.containers;
    expect([names(pod.spec.containers), pod.spec.initContainers]).toEqual([['app', 'tidegate-proxy'], undefined]);
    expect([proxy.restartPolicy, ...proxy.args.slice(-2)]).toEqual([undefined, '--outlive-app', '330s']);
    expect(proxy.lifecycle).toEqual({ preStop: { httpGet: { path: '/drain', port: 15300 } } });
    expect(sidecarOf(pod)).toEqual(sidecarOf(inject({}).pod));
  });

  it('a template keeps its place under another default', () => {
    const { pod } = inject({}, { defaults: template });
    expect(injectSidecar(pod, OPTIONS).pod).toEqual(pod);
  });

  it.each([
    ['http', ['auth']],
    ['http,auth', ['auth', 'tidegate-proxy']],
    ['7000', ['auth', 'tidegate-proxy']],
  ])('it is native all the same if a native sidecar could hold one of the ports %s', (ports, expected) => {
    const spec = specOf({ template: { ...template, ports }, podSpec: { initContainers: [auth] } });
    expect(names(spec.initContainers)).toEqual(expected);
  });
});

describe('injecting again', () => {
  const capture = fc.constantFrom('named-port', 'redirect');
  const placement = fc.constantFrom('container', 'init-container');
  const settings = fc.record({ capture, 'sidecar-placement': placement });
  const port = fc.record({
    name: fc.constantFrom(undefined, 'http', 'grpc', 'metrics', 'api'),
    containerPort: fc.constantFrom(80, 8080, 9000, 15301),
  });
  const shape = fc.record({
    ports: fc.uniqueArray(port, {
      selector: ({ name, containerPort }) => name ?? containerPort,
      minLength: 1,
      maxLength: 3,
    }),
    container: fc.constantFrom(
      {},
      { readinessProbe: { grpc: { port: 8080 } } },
      { lifecycle: { postStart: { httpGet: { port: 80 } } } },
    ),
  });

  it('changes nothing, and after a change of settings gives what a first injection would', () => {
    const options = { ...OPTIONS, sidecar: { ...sidecar, secret: 'nats' } };
    const property = fc.property(shape, settings, settings, (given, first, second) => {
      const once = inject({ ...given, template: first }, options).pod;
      expect(injectSidecar(once, options).pod).toEqual(once);

      const fresh = inject({ ...given, template: { ...second, 'sidecar-port-base': '16000' } }, options).pod;
      expect(injectSidecar({ ...once, metadata: fresh.metadata }, options).pod).toEqual(fresh);
    });
    fc.assert(property, { seed: 6, numRuns: 150 });
  });

  it.each(Object.entries(RELEASED))("brings the release's %s template up to date", (_, { given, injected }) => {
    expect(sidecarOf(injected).ports).toEqual([{ appPort: 8080, sidecarPort: 15301 }]);
    expect(injectSidecar(injected, OPTIONS).pod).toEqual(injectSidecar(given, OPTIONS).pod);
  });
});
