import { Gauge, Metrics } from '@tidegate/runtime';
import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { send } from './support/clients.ts';
import { total, useStack } from './support/stack.ts';

const { through, newRevision } = useStack();

/** It holds each request but those for its metrics, until it is released. */
function modelServer() {
  const metrics = new Metrics();
  const gauge = new Gauge({ name: 'llm:waiting', help: 'Prompts.', labelNames: ['model'], registers: [metrics] });
  const asked = [];
  const held = [];
  async function app({ url }, response) {
    asked.push(url);
    if (url === '/metrics') response.setHeader('content-type', metrics.contentType).end(await metrics.metrics());
    else held.push(response);
  }
  return { app, gauge, asked, held };
}

test("a sidecar reports its app's gauge while every slot is taken, and its readings are no load", async () => {
  const { app, gauge, held } = modelServer();
  const policy = { 'app-metric': 'llm:waiting', 'app-metric-target': 5, 'concurrency-limit': 1 };
  const { port, reports } = await through('sidecar', app, policy);
  const reported = (what, isSuch) => eventually(what, () => reports('SIDECAR').findLast(isSuch));
  const reply = send(port);
  await eventually('the slot is taken', () => held.length === 1);

  gauge.set({ model: 'small' }, 3);
  gauge.set({ model: 'large "v2"' }, 4.5);
  expect(await reported('the sum comes', ({ value }) => value === 7.5)).toMatchObject({
    valueKnown: true,
    valueError: '',
    runningRequests: 1,
    queuedRequests: 0,
  });

  gauge.set({ model: 'small' }, Number.NaN);
  expect(await reported('it is unknown', ({ valueError }) => /gives "Nan"/i.test(valueError))).toMatchObject({
    valueKnown: false,
  });
  held[0].end();
  await reply;
  expect(total(reports('SIDECAR'), 'requestCount')).toBe(1);
});

test('without app-metric a sidecar asks its app for nothing', async () => {
  const { app, asked } = modelServer();
  const { addPod, reports } = await newRevision();
  await addPod(app);
  const stat = await eventually('it has reported twice', () => reports('SIDECAR')[1]);
  expect([asked, stat.valueKnown, stat.valueError]).toEqual([[], false, '']);
});
