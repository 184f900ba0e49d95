import { createServer } from 'node:https';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { KubernetesClient } from '@tidegate/kubernetes';
import { type Address, Gauge, listen, logListening, type Metrics } from '@tidegate/runtime';
import { type KeeperOptions, keepCertificates } from './certificate-keeper.ts';
import { expiryMsOf } from './certificates.ts';
import { createReportKeys } from './report-keys.ts';
import { createReviews, type ReviewOptions } from './reviews.ts';
import { createWebhook } from './webhook.ts';

const CERTIFICATE_LIFETIME_MS = 365 * 24 * HOUR_MS;
const CERTIFICATE_CHECK_MS = 5 * SECOND_MS;
const CLOSE_TIMEOUT_MS = 5 * SECOND_MS;

export interface InjectorOptions extends Omit<ReviewOptions, 'giveReportKey'> {
  client: KubernetesClient;
  address: Address;
  certificate: Pick<KeeperOptions, 'secret' | 'webhookConfiguration' | 'hosts'> &
    Partial<Pick<KeeperOptions, 'lifetimeMs' | 'intervalMs'>>;
  /** Without it, sidecars do not sign their reports. */
  reportSecret?: string;
  metrics: Metrics;
}

export interface Injector {
  address: Address;
  whyNotReady(): string | undefined;
  close(): Promise<void>;
}

export async function startInjector(options: InjectorOptions): Promise<Injector> {
  const { client, reportSecret: secret, log, metrics } = options;
  const giveReportKey = secret ? createReportKeys({ client, secret, owners: () => keeper.owners(), log }) : undefined;
  const server = createServer(
    // The API server drops an idle connection after 90 s. Were we first, a review could be lost in the closing.
    { keepAliveTimeout: 2 * MINUTE_MS, requestTimeout: 30 * SECOND_MS, handshakeTimeout: 10 * SECOND_MS },
    createWebhook(createReviews({ ...options, giveReportKey }), log, metrics),
  );
  const address = await listen(server, options.address, '--listen');
  logListening(log, 'webhook', address);

  const expiry = new Gauge({
    name: 'tidegate_injector_certificate_expiry_timestamp_seconds',
    help: 'When the certificate in use expires; 0 until there is one.',
    registers: [metrics],
  });
  const keeper = keepCertificates({
    lifetimeMs: CERTIFICATE_LIFETIME_MS,
    intervalMs: CERTIFICATE_CHECK_MS,
    ...options.certificate,
    client,
    log,
    serve(identity) {
      server.setSecureContext(identity);
      expiry.set(expiryMsOf(identity) / SECOND_MS);
    },
  });

  return {
    address,
    whyNotReady: keeper.whyNotReady,
    async close() {
      await keeper.close();
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), CLOSE_TIMEOUT_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
