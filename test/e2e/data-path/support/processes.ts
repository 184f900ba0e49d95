// The sidecar and the activator as users start them.
import { eventually, startTidegate } from '@tidegate/testing';
import { onTestFinished } from 'vitest';
import { sumOf } from './stack.ts';

const portOf = (address: string) => Number(address.split(':').at(-1));

async function service(args: string[]) {
  const started = startTidegate(args);
  onTestFinished(async () => void (await started.stop('SIGKILL')));
  const adminAddress = await started.addressOf('admin');
  const admin = (path: string) => fetch(`http://${adminAddress}${path}`);
  const metric = async (text: string) => sumOf(await (await admin('/metrics')).text(), text);
  return {
    ...started,
    admin,
    metric,
    untilMetric: (text: string, value: number) =>
      eventually(`${text} is ${value}`, async () => (await metric(text)) === value),
  };
}

export async function sidecarProcess(natsUrl: string, appPort: number, flags = '', name = 'pod-1') {
  const usual = `--listen 0 --upstream ${appPort} --nats ${natsUrl} --revision test/app --pod ${name}`;
  const sidecar = await service(['queue-proxy', ...`${usual} ${flags}`.trim().split(' ')]);
  return { ...sidecar, name, port: portOf(await sidecar.addressOf('proxy')) };
}

export async function activatorProcess(natsUrl: string, flags = '') {
  const activator = await service(['activator', ...`--nats ${natsUrl} ${flags}`.trim().split(' ')]);
  await eventually('it is ready', async () => (await activator.admin('/readyz')).ok);
  return activator;
}
