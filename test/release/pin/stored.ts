import { join } from 'node:path';
import { eventually } from '@tidegate/testing';
import protobuf from 'protobufjs';
import type { Checkout } from '../support/checkout.ts';
import { startStandInCluster } from '../support/cluster.ts';
import { type Rig, startRig } from '../support/rig.ts';
import { dumpStore, type StreamDump } from '../support/store.ts';
import { cartObjects } from './cart.ts';

const PODS = { cart: ['cart-1', 'cart-2'], 'web.v2': ['web-1', 'web-2'] };

const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** Each pod has 20 requests of 250 ms at the app, and 3 waiting. Gives the way to stop. */
function sendReports({ nats }: Rig, schema: protobuf.Root): () => void {
  const type = schema.lookupType('metrics.WireStatMessage');
  const load = { averageConcurrentRequests: 23, runningRequests: 20, averageQueuedRequests: 3, queuedRequests: 3 };
  const rates = { requestCount: 80, completedCount: 80, meanServiceSeconds: 0.25, periodMs: 1000 };
  let sequence = 0;
  const timer = setInterval(() => {
    sequence++;
    for (const [name, pods] of Object.entries(PODS)) {
      for (const podName of pods) {
        const stat = { podName, instanceId: podName, sequence, ...load, ...rates };
        const subject = `tidegate.stats.shop.${name.replaceAll('.', '_')}`;
        nats.publish(subject, type.encode({ namespace: 'shop', name, stat }).finish());
      }
    }
  }, rates.periodMs);
  return () => clearInterval(timer);
}

/** The last message on a subject: its bytes, and what the release's own .proto files read in them. */
function messageFiles(name: string, store: StreamDump[], subject: string, type: protobuf.Type) {
  const message = store.flatMap(({ messages }) => messages).findLast((each) => each.subject === subject);
  if (!message) throw new Error(`the release stored nothing on ${subject}`);
  const bytes = Buffer.from(message.base64, 'base64');
  const fields = type.toObject(type.decode(bytes), { defaults: true, enums: String, longs: Number, bytes: String });
  return { [`stored/${name}.bin`]: bytes, [`stored/${name}.json`]: asJson(fields) };
}

/** Runs the release with a workload from Kubernetes, a revision from `set` and a deleted one, and keeps what it stores. */
export async function storedFiles(release: Checkout) {
  const schema = protobuf.loadSync(
    ['stat', 'registry', 'decision', 'shard'].map((name) => join(release.root, 'proto', `${name}.proto`)),
  );
  const cluster = await startStandInCluster(await cartObjects(release));
  const rig = await startRig(release);
  const stopReports = sendReports(rig, schema);
  try {
    await rig.run('set', 'shop/web.v2', '--target', '10', '--max-scale', '4', '--replicas', '2');
    await rig.run('set', 'shop/gone');
    await rig.run('delete', 'shop/gone');
    const aggregator = rig.start('aggregator', '--id', 'released');
    const actuator = rig.start(
      'actuator',
      '--id',
      'released',
      '--kubeconfig',
      cluster.kubeconfig,
      '--default',
      'max-scale=6',
    );
    await eventually('shop/cart has load', async () => {
      return JSON.parse(await rig.run('explain', 'shop/cart', '--json')).currentRps > 0;
    });
    // Long enough for a routine checkpoint of each revision, too.
    const recording = await rig.run('record', 'shop/cart', '--duration', '12s');
    // Killed, so that the checkpoints still name their holder.
    await Promise.all([aggregator.stop('SIGKILL'), actuator.stop('SIGKILL')]);

    const store = await dumpStore(rig.nats);
    const type = (name: string) => schema.lookupType(`tidegate.v1.${name}`);
    return {
      'stored/recording.jsonl': recording,
      'stored/nats.json': asJson(store),
      ...messageFiles('revision', store, '$KV.tidegate-registry.shop.cart', type('Revision')),
      ...messageFiles('decision', store, 'tidegate.decisions.shop.cart', type('Decision')),
      ...messageFiles('checkpoint', store, '$KV.tidegate-checkpoints.shop.web_v2', type('Checkpoint')),
    };
  } finally {
    stopReports();
    await rig.close();
    cluster.close();
  }
}
