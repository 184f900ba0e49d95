import { expect, test } from 'vitest';
import { replyText } from './admin.ts';
import { adminFlag } from './flags.ts';
import { defineService } from './service.ts';

/** Runs a service in this process, and learns its admin port from its log. */
function runService(definition) {
  const stop = new AbortController();
  let onListening;
  const admin = new Promise((resolve) => {
    onListening = resolve;
  });
  const command = defineService({ name: 'test', description: '', flags: { admin: adminFlag }, ...definition });
  const log = { info: ({ address }) => onListening(address) };
  const finished = command.run({ flags: { admin: { host: '127.0.0.1', port: 0 } }, log, signal: stop.signal });
  return {
    async get(path) {
      const response = await fetch(`http://${await admin}${path}`);
      return [response.status, (await response.text()).trim()];
    },
    stop() {
      stop.abort();
      return finished;
    },
  };
}

const READY = { whyNotReady: () => undefined, stopSteps: [] };

test("it serves the service's routes, and takes its stop steps one by one while the admin port still answers", async () => {
  const seen = [];
  const service = runService({
    start: () => ({
      ...READY,
      routes: { '/own': (_, response) => replyText(response, 200, 'mine') },
      stopSteps: [async () => seen.push(await service.get('/healthz')), () => seen.push('second')],
    }),
  });
  expect(await service.get('/own')).toEqual([200, 'mine']);
  expect(seen).toEqual([]);

  await service.stop();
  expect(seen).toEqual([[200, 'ok'], 'second']);
  await expect(service.get('/healthz')).rejects.toThrow();
});

test('an admin port that opens first says that the service is starting, until it has started', async () => {
  let finishStarting;
  const started = new Promise((resolve) => {
    finishStarting = resolve;
  });
  const service = runService({ opensAdminFirst: true, start: () => started });
  expect(await service.get('/readyz')).toEqual([503, 'starting']);
  finishStarting(READY);
  expect(await service.get('/readyz')).toEqual([200, 'ok']);
  await service.stop();
});

test.each([false, true])('with omitsProcessMetrics %s', async (omitsProcessMetrics) => {
  const service = runService({ omitsProcessMetrics, start: () => READY });
  const [, text] = await service.get('/metrics');
  expect(text.includes('process_cpu_seconds_total')).toBe(!omitsProcessMetrics);
  await service.stop();
});
