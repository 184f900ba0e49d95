import { once } from 'node:events';
import { createServer } from 'node:http';
import { request as secureRequest } from 'node:https';
import { join } from 'node:path';
import { eventually, freePort } from '@tidegate/testing';
import protobuf from 'protobufjs';
import type { Checkout } from '../support/checkout.ts';
import { startStandInCluster } from '../support/cluster.ts';
import { type Rig, startRig } from '../support/rig.ts';
import { metricsIn } from './metrics.ts';
import { adminRoutes, gatewayRoutes, grpcMethods } from './routes.ts';
import { addFacts, type Facts, missingFrom } from './surface.ts';

const ANY_PORT = '127.0.0.1:0';
/** The dot shows how subjects spell one. */
const REVISION = 'shop/web.v2';

export type ServiceFacts = Record<'routes' | 'metrics' | 'nats', Facts>;

const textAt = async (address: string, path: string) => (await fetch(`http://${address}${path}`)).text();

/** As an actuator would, so that the activator has a port and a pod for the revision. */
async function register(checkout: Checkout, { nats }: Rig, activatorPort: number, sidecarPort: number) {
  const type = protobuf.loadSync(join(checkout.root, 'proto/registry.proto')).lookupType('tidegate.v1.Revision');
  const record = type.fromObject({
    formatVersion: 1,
    namespace: 'shop',
    name: 'web.v2',
    manager: 'KUBERNETES',
    replicas: 1,
    pods: [{ name: 'web-1', ready: true, host: '127.0.0.1', ports: { http: sidecarPort } }],
    routes: [{ name: 'http', activatorPort }],
  });
  await nats.jetstream().publish('$KV.tidegate-registry.shop.web_v2', type.encode(record).finish());
}

async function webhookRoutes(address: string): Promise<Facts> {
  const facts: Facts = {};
  for (const path of ['/mutate', '/validate']) {
    // The injector has just made this certificate for itself, in the name of a Service that does not exist.
    const call = secureRequest(`https://${address}${path}`, {
      method: 'POST',
      rejectUnauthorized: false,
      agent: false,
    });
    const [response] = await once(call.end(JSON.stringify({ request: { uid: 'review' } })), 'response');
    if (response.resume().statusCode === 200) facts[`injector --listen POST ${path}`] = [];
  }
  return facts;
}

async function storesOn({ nats }: Rig): Promise<Facts> {
  const facts: Facts = {};
  for await (const { config } of (await nats.jetstreamManager()).streams.list()) {
    facts[`stream ${config.name}`] = config.subjects;
  }
  return facts;
}

/** Starts every service from the built command, uses each once, and tells what can be seen of them from outside. */
export async function servicesOf(checkout: Checkout, released?: Omit<ServiceFacts, 'routes'>): Promise<ServiceFacts> {
  const webhooks = { metadata: { name: 'tidegate' } };
  const cluster = await startStandInCluster({ mutatingwebhookconfigurations: [webhooks] });
  const rig = await startRig(checkout);
  const app = createServer((_, response) => response.end('ok'));
  const [appPort, activatorPort, sidecarPort] = await Promise.all([freePort(), freePort(), freePort()]);
  try {
    await once(app.listen(appPort, '127.0.0.1'), 'listening');
    const subjects: Facts = {};
    for (const pattern of ['tidegate.>', '$KV.>']) {
      rig.nats.subscribe(pattern, { callback: (_, { subject }) => addFacts(subjects, `subject ${subject}`) });
    }
    await rig.nats.flush();

    const commands = {
      aggregator: [],
      activator: [],
      actuator: ['--kubeconfig', cluster.kubeconfig],
      gateway: ['--api', ANY_PORT, '--grpc', ANY_PORT],
      injector: ['--kubeconfig', cluster.kubeconfig, '--listen', ANY_PORT],
      'queue-proxy': [
        ...['--revision', REVISION, '--pod', 'web-1', '--drain-quiet-period', '0s'],
        ...['--listen', `127.0.0.1:${sidecarPort}`, '--upstream', `127.0.0.1:${appPort}`],
      ],
      // No server is allowed, so its one queue counts as unreadable and nothing is dialled.
      'queue-watcher': [],
    };
    const services = Object.fromEntries(
      Object.entries(commands).map(([name, flags]) => [name, rig.start(name, ...flags)]),
    );
    await rig.run(
      'set',
      'shop/mail',
      '--queue-uri',
      'beanstalk://queues.invalid:11300/mail',
      '--target-messages-per-worker',
      '1',
    );
    await register(checkout, rig, activatorPort, sidecarPort);
    const admins: Record<string, string> = {};
    for (const [name, service] of Object.entries(services)) {
      admins[name] = await service.addressOf('admin');
      await eventually(`the ${name} is ready`, async () => (await fetch(`http://${admins[name]}/readyz`)).ok);
    }
    await eventually('a request gets through', async () => (await textAt(`127.0.0.1:${activatorPort}`, '/')) === 'ok');
    await eventually(
      'a shard owns the revision',
      async () => JSON.parse(await rig.run('explain', REVISION, '--json')).fresh,
    );
    const recorder = rig.start('record', REVISION);
    await recorder.waitFor(/recording \S+ from shard/);
    await recorder.stop('SIGINT');

    const routes = {
      ...(await gatewayRoutes(await services.gateway.addressOf('api'))),
      ...(await grpcMethods(checkout, await services.gateway.addressOf('grpc'))),
      ...(await webhookRoutes(await services.injector.addressOf('webhook'))),
    };

    let metrics: Facts = {};
    let nats: Facts = {};
    const waiting = eventually('every metric has a sample, and the actuator leads', async () => {
      const scrapes = (await Promise.all(Object.values(admins).map((admin) => textAt(admin, '/metrics')))).join('\n');
      metrics = metricsIn(scrapes);
      nats = { ...subjects, ...(await storesOn(rig)) };
      if (released)
        return [...missingFrom(metrics, released.metrics), ...missingFrom(nats, released.nats)].length === 0;
      return (
        Object.values(metrics).every((facts) => facts.includes('sampled')) &&
        /^tidegate_actuator_leader 1/m.test(scrapes)
      );
    });
    // A test goes on, to say what is missing.
    await (released ? waiting.catch(() => {}) : waiting);

    for (const [name, admin] of Object.entries(admins)) Object.assign(routes, await adminRoutes(name, admin));
    return { routes, metrics, nats };
  } finally {
    await rig.close();
    app.close();
    cluster.close();
  }
}
