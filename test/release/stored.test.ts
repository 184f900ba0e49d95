import { join } from 'node:path';
import { HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { connectBus } from '@tidegate/bus';
import { createScaler, parsePolicy } from '@tidegate/core';
import { Archive } from '@tidegate/history/reading';
import { decodeDecision, decodeRevision } from '@tidegate/protocol';
import { decodeCheckpoint } from '@tidegate/protocol/shard';
import { eventually, quietLog } from '@tidegate/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { figuresIn } from './support/figures.ts';
import { currentBuild, FIXTURES, pinnedReleases, readFixture, readJsonFixture } from './support/releases.ts';
import { startRig } from './support/rig.ts';
import { restoreStore } from './support/store.ts';

/** 46 requests in flight on two of three pods, which asks for more than the operator's max-scale. */
const CART_DECISION = {
  namespace: 'shop',
  name: 'cart',
  shard: 'released',
  algorithm: 'knative',
  replicas: 3,
  readyReplicas: 2,
  recommendedReplicas: 7,
  desiredReplicas: 6,
  reason: 'max-scale',
  shadow: true,
};
const WEB_DECISION = { name: 'web.v2', shard: 'released', algorithm: 'adaptive', replicas: 2, desiredReplicas: 4 };

const jsonLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const figuresOf = ({ steps }) => steps.flatMap(({ text }) => figuresIn(text));

describe.each(pinnedReleases())('from the release %s', (release) => {
  const bytesOf = (name: string) => readFixture(release, `stored/${name}.bin`);

  /** As the release's own .proto files read them. */
  function fieldsOf(name: string) {
    const { formatVersion, ...fields } = readJsonFixture(release, `stored/${name}.json`);
    return fields;
  }

  async function openStore() {
    const rig = await startRig(currentBuild);
    onTestFinished(rig.close);
    await restoreStore(rig.nats, readJsonFixture(release, 'stored/nats.json'));
    return rig;
  }

  test('a registry record keeps every field', () => {
    const record = decodeRevision(bytesOf('revision'));
    expect(record).toMatchObject(fieldsOf('revision'));
    expect(record).toMatchObject({
      manager: 'KUBERNETES',
      annotations: { 'tidegate.dev/algorithm': 'knative', 'autoscaling.knative.dev/target': '10' },
      defaults: { 'max-scale': '6' },
      pods: [
        { name: 'cart-1', ready: true, host: '127.0.0.1', ports: { 'cart:80': 15301 } },
        { name: 'cart-2', ready: true },
        { name: 'cart-3', ready: false, problem: expect.stringContaining('no node has room') },
      ],
      routes: [{ name: 'cart:80' }],
      routingControl: 'NEVER_PROXY',
      constraints: [{ kind: 'SHADOW', code: 'other-autoscaler' }],
    });
  });

  test('a decision keeps every field', () => {
    const decision = decodeDecision(bytesOf('decision'));
    expect(decision).toMatchObject(fieldsOf('decision'));
    expect(decision).toMatchObject(CART_DECISION);
  });

  test('a checkpoint keeps every field, with its decision and its snapshot', () => {
    const { snapshot, decision, ...rest } = decodeCheckpoint(bytesOf('checkpoint'));
    const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');
    expect({ ...rest, snapshot: base64(snapshot), decision: base64(decision) }).toMatchObject(fieldsOf('checkpoint'));
    expect(rest.fleet).toMatchObject({ replicas: 2, registeredReplicas: 2, pods: ['web-1', 'web-2'] });
    expect(decodeDecision(decision)).toMatchObject(WEB_DECISION);

    const scaler = createScaler(parsePolicy({ 'tidegate.dev/target': '10' }), { snapshot });
    scaler.decide({ replicas: 2, readyReplicas: 2 }, rest.savedAtMs);
    expect(figuresOf(scaler.explain())).toContain('250ms');
  });

  test('a recording replays to the decisions that it holds', async () => {
    const events = jsonLines(readFixture(release, 'stored/recording.jsonl').toString());
    const recorded = events.flatMap(({ verdict }) => verdict ?? []).map(({ explanation, ...figures }) => figures);
    const file = join(FIXTURES, release, 'stored/recording.jsonl');
    const replayed = jsonLines(await currentBuild.run(['replay', file, '--json']));
    expect(replayed).toMatchObject(recorded);
    expect(replayed.at(-1)).toMatchObject(CART_DECISION);
  });

  test('status and explain read its NATS store', async () => {
    const { run } = await openStore();
    expect(jsonLines(await run('status', '--json'))).toMatchObject([CART_DECISION, WEB_DECISION]);
    expect(JSON.parse(await run('explain', 'shop/cart', '--json'))).toMatchObject({
      ...CART_DECISION,
      fresh: false,
      manager: 'KUBERNETES',
      settings: expect.arrayContaining([
        { key: 'target', value: '10', origin: 'autoscaling.knative.dev/target' },
        { key: 'max-scale', value: '6', origin: 'operator default' },
      ]),
    });
  });

  test('an aggregator takes over from its checkpoints, with what was learned', async () => {
    const { run, start } = await openStore();
    const admin = await start('aggregator', '--id', 'current').addressOf('admin');
    await eventually('it has published a decision for both revisions', async () => {
      return jsonLines(await run('status', '--json')).filter(({ shard }) => shard === 'current').length === 2;
    });
    const metrics = await (await fetch(`http://${admin}/metrics`)).text();
    expect(metrics).toContain('tidegate_aggregator_takeovers_total{from="checkpoint"} 2');

    // No pod reports to it, so only the checkpoint can have told it how long a request takes.
    const web = JSON.parse(await run('explain', 'shop/web.v2', '--json'));
    expect(web).toMatchObject({ fresh: true, shard: 'current', replicas: 2 });
    expect(figuresOf(web)).toContain('250ms');
  });

  test("history begins on its store, with the time before unknown, and the release's decisions are found", async () => {
    const { url, start } = await openStore();
    const bus = connectBus({ nats: [url] }, { name: 'test', log: quietLog });
    onTestFinished(() => bus.close());
    const [archive, cart] = [new Archive(bus), { namespace: 'shop', name: 'cart' }];
    const startedMs = Date.now();
    const lastHour = () => archive.history(cart, { sinceMs: startedMs - HOUR_MS, stepMs: MINUTE_MS });
    const released = decodeDecision(bytesOf('decision'));
    const decisionThen = () => archive.decisionAt(cart, Date.parse(released.time));
    const found = { decision: { ...CART_DECISION, time: released.time }, abridged: false, step: { known: false } };
    expect(await eventually('the store can be read', decisionThen)).toMatchObject(found);

    start('aggregator', '--id', 'current');
    const { steps, changes } = await eventually('history has begun', async () => {
      const history = await lastHour();
      return history.changes.length > 0 && history.steps.some(({ readyReplicas }) => readyReplicas === 2) && history;
    });
    expect(steps.slice(0, 60)).toEqual(Array(60).fill({ time: expect.any(String), known: false }));
    expect(changes[0]).toMatchObject({ kinds: ['start'], replicas: 3 });
    expect(await decisionThen()).toMatchObject(found);

    // The release's record does not say what its sidecars request.
    const savings = await archive.savings(cart, { sinceMs: startedMs - HOUR_MS });
    expect(savings.knownShare).toBeLessThan(0.05);
    expect(savings.podHours).toBeGreaterThan(0);
    expect(savings).not.toHaveProperty('sidecarPodHours');
  });
});
