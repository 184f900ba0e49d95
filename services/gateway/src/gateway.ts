import type { Server } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import type { Bus } from '@tidegate/bus';
import { type Address, formatAddress, isLoopback, type Log, logListening, type Metrics } from '@tidegate/runtime';
import { createAccess } from './access.ts';
import { type AccessSettings, readKeyPair, readToken, reloadKeyPair } from './credentials.ts';
import { createHttpServer } from './http/server.ts';
import { type Listener, openListener } from './listener.ts';
import { createMetrics } from './metrics.ts';
import { GatewayService } from './service.ts';

export const DEFAULT_MAX_SUBSCRIBERS = 2000;
export const DEFAULT_MAX_LAG = 5000;
/** Enough for eight people to open the dashboard in the same instant. Each answer may hold some megabytes. */
export const DEFAULT_MAX_QUESTIONS = 32;

export interface GatewayOptions extends AccessSettings {
  bus: Bus;
  /** JSON, SSE and the dashboard. */
  api: Address;
  grpc?: Address;
  maxSubscribers?: number;
  /** A subscriber with more than this many decisions waiting for it is cut off. */
  maxLag?: number;
  /** How many different questions about the past are answered at once. */
  maxQuestions?: number;
  /** Only under `tidegate run`: its NATS, without credentials, so that `set` and `restart` can find it. */
  runNats?: string[];
  /** Default: `dashboard/` beside the bundle. */
  dashboardFolder?: URL;
  log: Log;
  metrics: Metrics;
}

export interface Gateway {
  api: Address;
  grpc?: Address;
  /** Where a browser on this machine finds the dashboard. */
  url: string;
  whyNotReady(): string | undefined;
  close(): Promise<void>;
}

const ANY_ADDRESS: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { bus, log, maxSubscribers = DEFAULT_MAX_SUBSCRIBERS, maxLag = DEFAULT_MAX_LAG } = options;
  const { maxQuestions = DEFAULT_MAX_QUESTIONS, dashboardFolder = new URL('./dashboard/', import.meta.url) } = options;
  const accessOptions = { token: readToken(options), allowedHosts: options.allowHost ?? [] };
  const keyPair = readKeyPair(options);
  const metrics = createMetrics(options.metrics, bus);
  const service = new GatewayService({ bus, log, metrics, maxSubscribers, maxLag, maxQuestions });
  const optionsFor = (address: Address, flag: string) => ({
    service,
    metrics,
    keyPair,
    access: createAccess(address, flag, accessOptions),
  });

  const listeners: Listener[] = [];
  const secureServers: TlsServer[] = [];
  const stopReloading = keyPair && reloadKeyPair(options, keyPair, secureServers, log);

  async function open(name: string, server: Server, address: Address): Promise<Address> {
    const listener = await openListener(server, { address, flag: `--${name}`, maxSubscribers });
    listeners.push(listener);
    logListening(log, name, listener.address);
    if (server instanceof TlsServer) secureServers.push(server);
    else if (!isLoopback(address.host)) log.warn(`--${name} has no TLS, so the token crosses the network in the clear`);
    return listener.address;
  }

  async function close(): Promise<void> {
    stopReloading?.();
    service.close();
    await Promise.all(listeners.map((listener) => listener.close()));
  }

  try {
    const httpServer = createHttpServer({
      ...optionsFor(options.api, '--api'),
      dashboardFolder,
      runNats: options.runNats,
    });
    // Loaded only when asked for, which spares `tidegate run` the time.
    const grpcServer =
      options.grpc && (await import('./grpc/server.ts')).createGrpcServer(optionsFor(options.grpc, '--grpc'));
    const api = await open('api', httpServer, options.api);
    const grpc = grpcServer && options.grpc && (await open('grpc', grpcServer, options.grpc));
    const host = ANY_ADDRESS[api.host] ?? api.host;
    const url = `${keyPair ? 'https' : 'http'}://${formatAddress({ ...api, host })}/`;
    return { api, grpc, url, whyNotReady: () => service.whyNotReady(), close };
  } catch (error) {
    await close();
    throw error;
  }
}
