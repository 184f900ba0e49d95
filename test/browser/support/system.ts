import { runningSystem } from '../../../services/gateway/src/test-support/running-system.ts';

export const web = { namespace: 'shop', name: 'web' };

/** NATS, a gateway and an aggregator, with shop/web registered. */
export async function startLive(gatewayOptions = {}) {
  const system = await runningSystem();
  await system.register(web, { 'max-scale': '5' });
  const [gateway, aggregator] = await Promise.all([
    system.startGateway(gatewayOptions),
    system.startAggregator('shard-a'),
  ]);
  return { system, gateway, aggregator, webUrl: `${gateway.url}/#/revisions/shop/web` };
}

/** NATS with these pages of history, and a gateway. Nothing is registered. */
export async function startWithHistory(pages) {
  const system = await runningSystem();
  await pages.copyTo(system.bus.history);
  const gateway = await system.startGateway();
  return { system, gateway, webUrl: `${gateway.url}/#/revisions/shop/web` };
}
