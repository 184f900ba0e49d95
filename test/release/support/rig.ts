import { type Started, startNats } from '@tidegate/testing';
import { connect } from 'nats';
import type { Checkout } from './checkout.ts';

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** An empty NATS server, and a way to run a checkout's commands on it. */
export async function startRig(checkout: Checkout) {
  const server = await startNats();
  const nats = await connect({ servers: server.url });
  const services: Started[] = [];
  return {
    nats,
    url: server.url,
    run: (...args: string[]) => checkout.run([...args, '--nats', server.url]),
    start(...args: string[]): Started {
      // The injector is the one service that has no use for NATS.
      const service = checkout.start(args[0] === 'injector' ? args : [...args, '--nats', server.url]);
      services.push(service);
      return service;
    },
    async close() {
      await Promise.all(services.map((service) => service.stop('SIGKILL')));
      await nats.close();
      await server.close();
    },
  };
}
