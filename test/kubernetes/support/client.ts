import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@tidegate/base';
import type { Endpoint, Services } from './services.ts';

export interface Reply {
  status: number;
  body: string;
  endpoint: Endpoint;
}

export interface Load {
  /** So far. A failure is any error, any status but 200, or a Service with no endpoint. */
  tally: { succeeded: number; failures: string[]; pods: Set<string> };
  /** Lets the requests in flight finish. */
  stop(): Promise<Load['tally']>;
}

/** One request on a connection of its own. */
export function fetchOnce(
  { host, port }: { host: string; port: number },
  path: string,
  { method = 'GET', headers = {}, signal = AbortSignal.timeout(120_000) } = {},
): Promise<{ status: number; body: string }> {
  return new Promise((resolve, reject) => {
    httpRequest({ host, port, path, method, headers, signal, agent: false }, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode ?? 0, body }), reject);
    })
      .on('error', reject)
      .end();
  });
}

export type ServiceClient = ReturnType<typeof createServiceClient>;

/** Sends each request to the next of a Service's current endpoints, and never retries. */
export function createServiceClient(services: Services, namespace: string, name: string, portName?: string) {
  const endpoints = () => services.endpoints(namespace, name, portName);
  let sent = 0;

  async function request(path = '/', options?: Parameters<typeof fetchOnce>[2]): Promise<Reply> {
    const current = endpoints();
    const endpoint = current[sent++ % current.length];
    if (!endpoint) throw new Error(`${namespace}/${name} has no endpoint`);
    try {
      return { ...(await fetchOnce(endpoint, path, options)), endpoint };
    } catch (error) {
      throw new Error(`${messageOf(error)} from ${endpoint.pod ?? endpoint.host} in ${endpoint.slice}`);
    }
  }

  /** Keeps `clients` requests in flight at the test app. They are POSTs, which a proxy may not quietly repeat. */
  function load({ clients, holdMs = 500 }: { clients: number; holdMs?: number }): Load {
    const tally: Load['tally'] = { succeeded: 0, failures: [], pods: new Set() };
    let isStopped = false;
    const loops = Array.from({ length: clients }, async (_, index) => {
      await sleep((holdMs * index) / clients);
      while (!isStopped) {
        try {
          const { status, body, endpoint } = await request(`/?sleep=${holdMs}`, { method: 'POST' });
          if (status !== 200) throw new Error(`${status} from ${endpoint.pod ?? endpoint.host}: ${body}`);
          tally.pods.add(JSON.parse(body).pod);
          tally.succeeded++;
        } catch (error) {
          tally.failures.push(`${new Date().toISOString()} ${messageOf(error)}`);
          await sleep(holdMs);
        }
      }
    });
    return {
      tally,
      async stop() {
        isStopped = true;
        await Promise.all(loops);
        return tally;
      },
    };
  }

  return { endpoints, request, load };
}
