// What lies between the page and the gateway: the network, a proxy, a token and a clock.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { MINUTE_MS } from '@tidegate/base';
import { eventually } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { screenshot, useBrowser } from './support/browser.ts';
import { button, card, chart, pixelsOf, press, shownPeriod, untilStatus } from './support/page.ts';
import { startLive, web } from './support/system.ts';

const open = useBrowser();

test('it says when the gateway, NATS or the shard is lost, and recovers by itself', async () => {
  const { system, gateway, aggregator, webUrl } = await startLive();
  const page = await open(webUrl);
  await chart(page, /Desired 0/).waitFor();
  await untilStatus(page, 'Live');

  await gateway.stop('SIGKILL');
  await page
    .getByRole('alert')
    .getByText(/Connection lost.*cannot reach the gateway/)
    .waitFor();
  system.setLoad(web, { 'web-1': 80 });
  await system.startGateway();
  await untilStatus(page, 'Live');
  await chart(page, /Desired 5/).waitFor();
  expect(await page.getByRole('alert').innerText()).toBe('');

  await system.nats.kill('SIGTERM');
  await page
    .getByRole('alert')
    .getByText(/not connected to NATS/)
    .waitFor();
  await system.nats.restart();
  await untilStatus(page, 'Live');

  await aggregator.stop();
  await page.getByRole('link', { name: 'See the shards' }).click();
  await card(page, 'Owned by no shard').getByRole('link', { name: 'shop/web' }).waitFor();
});

test('it connects again after a proxy in front has answered 404', async () => {
  const { system, gateway } = await startLive();
  let refusalsOwed = 0;
  const proxy = createServer((incoming, outgoing) => {
    const path = incoming.url.replace('/tidegate', '');
    if (path.startsWith('/v1/decisions') && refusalsOwed > 0) {
      refusalsOwed--;
      return outgoing.writeHead(404).end('no route');
    }
    const onward = request(gateway.url + path, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    outgoing.on('close', () => onward.destroy());
    onward.on('error', () => outgoing.destroy()).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => proxy.close().closeAllConnections());
  await once(proxy, 'listening');
  const page = await open(`http://127.0.0.1:${proxy.address().port}/tidegate/#/revisions`);
  await page.getByRole('row', { name: /shop\/web At zero/ }).waitFor();

  refusalsOwed = 1;
  proxy.closeAllConnections();
  await eventually('the proxy has answered 404', () => refusalsOwed === 0);
  system.setLoad(web, { 'web-1': 8 });
  await page.getByRole('row', { name: /shop\/web .*8 in flight/ }).waitFor();
  await untilStatus(page, 'Live');
});

test('a refused token is tried again until it is right, is never in a URL, and is forgotten on signing out', async () => {
  const { system, gateway } = await startLive({ token: 'former' });
  const urls = [];
  const page = await open(gateway.url, { before: (page) => page.on('request', (each) => urls.push(each.url())) });
  const field = page.getByLabel('Token', { exact: true });
  await field.fill('secret');
  await press(page, 'Enter');
  await page.getByText('That token is wrong.').waitFor();
  await screenshot(page, 'sign-in');

  await gateway.stop('SIGKILL');
  await system.startGateway({ token: 'secret' });
  await chart(page, /Desired 0/).waitFor();
  await page.reload();
  await chart(page, /Desired 0/).waitFor();
  expect(urls.join()).toContain('v1/decisions');
  expect(urls.join()).not.toContain('secret');

  await button(page, 'Sign out').click();
  await field.waitFor();
  await page.reload();
  await field.waitFor();
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain('secret');
});

test("charts and ages go by the gateway's clock, when the browser's is far ahead or behind", async () => {
  const { system, gateway } = await startLive();
  system.setLoad(web, { 'web-1': 8 });
  for (const errorMs of [20 * MINUTE_MS, -20 * MINUTE_MS]) {
    const before = (page) => page.clock.setSystemTime(Date.now() + errorMs);
    const page = await open(`${gateway.url}/#/revisions`, { before });
    expect(Math.round(((await page.evaluate(() => Date.now())) - Date.now()) / errorMs)).toBe(1);
    await page.getByRole('cell', { name: /^[1-9]\d?s ago$/ }).waitFor();

    await page.getByRole('link', { name: 'shop/web' }).click();
    await chart(page, /Load 8,/).waitFor();
    await eventually('the load is drawn', async () => (await pixelsOf(page, 'Load', 'pods')) > 0);
    expect(Math.round(((await shownPeriod(page)).toMs - Date.now()) / errorMs)).toBeCloseTo(0);
  }
});
