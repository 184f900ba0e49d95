import { createScaler, parsePolicy } from '@tidegate/core';
import { encodeReport } from '@tidegate/protocol';
import { eventually } from '@tidegate/testing';
import { describe, expect, it } from 'vitest';
import { readyPods, setUp, web } from './test-support/fixture.ts';

const policy = (keys) => Object.fromEntries(Object.entries(keys).map(([key, text]) => [`tidegate.dev/${key}`, text]));
const TEN_A_POD = policy({ algorithm: 'knative', target: '10', 'target-utilization-percentage': '100', window: '6s' });
const WAITING = { source: 'ACTIVATOR', podName: 'activator', queuedRequests: 1, surge: true, periodMs: 5 };

describe('an aggregator', () => {
  it('wakes a revision on a report, and says nothing more of an idle one', async () => {
    const { bus, aggregator, register, decided, decisions } = await setUp();
    const { metric } = await aggregator('one');
    await register({ name: 'idle' });
    await register();
    await decided({ desiredReplicas: 0, shard: 'one' });
    bus.report(web, WAITING);
    expect((await decided({ desiredReplicas: 1 })).explanation).toMatch(/^Scale from 0 to 1 pod/);

    await eventually(
      'it is repeated while nobody applies it',
      () => decisions.filter((each) => each.desiredReplicas === 1)[1],
    );
    expect(decisions.filter(({ name }) => name === 'idle')).toHaveLength(1);
    expect(await metric('desired_replicas{revision="shop/web"}')).toBe(1);
    expect(await metric('replicas{revision="shop/web"}')).toBe(0);
  });

  it('keeps scale under an invalid policy, says why, and goes on once it is corrected', async () => {
    const { aggregator, register, decided } = await setUp();
    await aggregator('one');
    await register({ replicas: 3, annotations: policy({ target: 'lots' }) });
    const held = await decided({ reason: 'invalid-policy', desiredReplicas: 3, held: true });
    expect(held.explanation).toMatch(/tidegate.dev\/target must be .*"lots"/);
    await register({ replicas: 3, annotations: policy({ 'min-scale': '5' }) });
    await decided({ reason: 'min-scale', desiredReplicas: 5 });
  });

  it('counts and drops each kind of bad report', async () => {
    const { bus, aggregator, register, decided, otherClient } = await setUp();
    const { metric } = await aggregator('one');
    await register();
    await decided({ desiredReplicas: 0 });
    const raw = await (await otherClient()).raw();
    const send = (bytes) => raw.publish('tidegate.stats.shop.web', bytes);
    send(Uint8Array.of(0xff, 0xff, 0xff));
    send(new Uint8Array());
    send(encodeReport({ namespace: 'shop', name: 'other' }, WAITING));
    send(encodeReport(web, { ...WAITING, podName: 'x'.repeat(9000) }));
    for (const load of [Number.NaN, -1, Infinity, 1e300]) {
      send(encodeReport(web, { podName: 'pod', averageConcurrentRequests: load }));
    }
    for (const _ of [1, 2]) send(encodeReport(web, { podName: 'pod', sequence: 5 }));
    for (let index = 0; index < 4002; index++) send(encodeReport(web, { podName: `pod-${index}` }));

    const expected = {
      undecodable: 2,
      'wrong-subject': 1,
      'too-large': 1,
      invalid: 4,
      duplicate: 1,
      'too-many-senders': 3,
    };
    await eventually(
      'all are read',
      async () => (await metric('dropped_reports_total{reason="too-many-senders"}')) >= 3,
    );
    for (const [reason, count] of Object.entries(expected)) {
      expect(await metric(`dropped_reports_total{reason="${reason}"}`), reason).toBe(count);
    }
    // Reading so many can stall the shard, which then keeps quiet until its own heartbeat is back.
    expect((await eventually('it answers', () => bus.explain(web))).desiredReplicas).toBe(0);
  });

  it('explains a revision on request without publishing, and says when it has no such revision', async () => {
    const { bus, aggregator, register, decided } = await setUp();
    expect(await bus.explain(web)).toBeUndefined();
    await aggregator('one');
    await register();
    const published = await decided({ desiredReplicas: 0 });
    const answer = await eventually('it knows the sequence', async () => {
      const explained = await bus.explain(web);
      return explained.sequence > 0 && explained;
    });
    expect(answer).toEqual({ ...published, time: answer.time });
    expect(await bus.decisions.latest()).toEqual([published]);
    expect(await bus.explain({ ...web, name: 'unknown' })).toBeUndefined();
  });

  it('makes no decision of its own when it is asked to explain', async () => {
    const { bus, signal, aggregator, register, decided } = await setUp();
    await aggregator('one');
    await register();
    await decided({ desiredReplicas: 0 });
    const askedAtMs = [];
    const decidedAtMs = [];
    for await (const event of bus.tap(web, signal)) {
      if (event.kind === 'report') break;
      if (event.kind === 'decision') decidedAtMs.push(event.atMs);
      if (event.kind !== 'state') continue;
      for (let asked = 0; asked < 20; asked++) askedAtMs.push(Date.parse((await bus.explain(web)).time));
      bus.report(web, WAITING);
    }
    expect(askedAtMs).toHaveLength(20);
    // An idle revision is decided every few seconds.
    expect(decidedAtMs.length).toBeLessThan(5);
  });

  it('leaves a revision with an initial-scale asleep when its checkpoint is lost', async () => {
    const { bus, aggregator, register, decided, otherClient } = await setUp();
    const annotations = policy({ 'initial-scale': '2' });
    const first = await aggregator('one');
    await register({ name: 'unmanaged', manager: 'NONE' });
    await decided({ name: 'unmanaged', desiredReplicas: 0 });
    await first.close();
    const streams = (await (await (await otherClient()).raw()).jetstreamManager()).streams;
    await streams.purge('KV_tidegate-checkpoints');

    await register({ name: 'unmanaged', manager: 'NONE', annotations });
    await register({ name: 'managed', hasRun: true, annotations });
    await register({ name: 'new', annotations });
    await aggregator('two');
    for (const name of ['unmanaged', 'managed', 'new']) await decided({ name, shard: 'two' });
    const desired = (await bus.decisions.latest()).map(({ name, desiredReplicas }) => [name, desiredReplicas]);
    expect(Object.fromEntries(desired)).toEqual({ unmanaged: 0, managed: 0, new: 2 });
  });

  it('gives a tap what is needed to reach the same decisions, across a new policy and a new owner', async () => {
    const { bus, signal, aggregator, register, decided, keepReporting } = await setUp();
    const first = await aggregator('one');
    const fleet = { replicas: 2, pods: readyPods(2) };
    await register({ ...fleet, annotations: policy({ target: '10' }) });
    keepReporting(() => ({ 'pod-0': 20 * Math.random(), 'pod-1': 30 }));
    await decided({ loadKnown: true });

    const steps = [
      () => register({ ...fleet, annotations: policy({ target: '5' }) }),
      () => aggregator('two').then(first.close),
    ];
    const states = [];
    let [scaler, compared] = [undefined, 0];
    for await (const event of bus.tap(web, signal)) {
      if (event.kind === 'state') {
        scaler = createScaler(parsePolicy(event.annotations), event);
        states.push(`${event.shard} ${event.annotations['tidegate.dev/target']}`);
        compared = 0;
      } else if (event.kind === 'report') {
        scaler.observe(event.stat, event.atMs);
      } else {
        expect({ ...scaler.decide(event.fleet, event.atMs) }).toEqual(event.verdict);
        if (++compared !== 2) continue;
        if (states.at(-1) === 'two 5') break;
        await steps.shift()?.();
      }
    }
    expect([...new Set(states)]).toEqual(['one 10', 'one 5', 'two 5']);
  });

  it("takes an unmanaged revision's pods from their reports, and keeps them through a long outage", async () => {
    const { bus, server, aggregator, register, decided, decisions, keepReporting } = await setUp();
    await aggregator('one');
    await register({ manager: 'NONE', annotations: TEN_A_POD });
    let loads = { a: 9.5, b: 9.5, c: 9.5, d: 9.5 };
    keepReporting(() => loads);
    await decided({ replicas: 4, readyReplicas: 4, recommendedReplicas: 4 });
    loads = { a: 9.5, b: 9.5, c: 9.5 };
    bus.report(web, { podName: 'd', instanceId: 'd', draining: true });
    // The last recommendation stands until there is a new report, which may come before or after the next decision.
    await decided({ replicas: 3, readyReplicas: 3, desiredReplicas: 3 });

    // Longer than the window, after which a pod's own silence would mean that it is gone.
    await server.kill();
    const before = decisions.length;
    await new Promise((resolve) => setTimeout(resolve, 8000));
    loads = { a: 1 };
    await server.restart({ emptyStorage: true });
    await eventually('it decides again', () => decisions.length > before);
    expect(decisions[before]).toMatchObject({ replicas: 3, readyReplicas: 3, desiredReplicas: 3 });
    const held = await eventually('the silent pods hold scale', () => decisions.slice(before).find(({ held }) => held));
    expect(held).toMatchObject({ reason: 'missing-data', replicas: 3, desiredReplicas: 3 });
    const record = await eventually('it is registered again', () => bus.registry.get(web));
    expect(record).toMatchObject({ manager: 'NONE', annotations: TEN_A_POD });
  });

  it('keeps the latest decision after the stream has dropped it, and goes on publishing', async () => {
    const { bus, aggregator, register, decided, otherClient } = await setUp();
    await aggregator('one');
    await register();
    const published = await decided({ desiredReplicas: 0 });
    await (await otherClient()).ageOut(published.sequence);
    expect(await eventually('it is saved', async () => (await bus.decisions.latest())[0])).toEqual(published);
    await register({ annotations: policy({ 'min-scale': '2' }) });
    await decided({ desiredReplicas: 2 });
  });

  it('forgets a deleted revision, and what it learned of a workload that was replaced', async () => {
    const { bus, aggregator, register, decided } = await setUp();
    await aggregator('one');
    await register({ uid: 'first' });
    await decided({ desiredReplicas: 0 });
    bus.report(web, WAITING);
    await decided({ desiredReplicas: 1 });
    await register({ uid: 'second' });
    await decided({ desiredReplicas: 0, reason: 'idle' });

    await bus.registry.delete(web);
    await eventually('it is let go', async () => (await bus.shards()).shards[0].revisions.length === 0);
    expect(await bus.decisions.latest()).toEqual([]);
  });
});

describe('several aggregators', () => {
  it('leave the newest revisions unowned when all are full, until another joins', async () => {
    const { bus, aggregator, register } = await setUp();
    for (const name of ['e', 'd', 'c', 'b', 'a']) {
      await register({ name });
      // Revisions of the same millisecond are ordered by name.
      const registeredByMs = Date.now();
      await eventually('the clock moves on', () => Date.now() > registeredByMs);
    }
    const { metric } = await aggregator('one', { maxRevisions: 2 });
    await aggregator('two', { maxRevisions: 1 });
    const overview = () =>
      bus.shards().then(({ shards, unowned }) => [...shards.map((each) => each.revisions.length), ...unowned].join());
    await eventually('both are full', async () => (await overview()) === '2,1,shop/a,shop/b');
    expect(await metric('unowned_revisions')).toBe(2);

    await aggregator('zed', { maxRevisions: 2 });
    await eventually('all are owned', async () => (await overview()) === '2,1,2');
    expect(await metric('unowned_revisions')).toBe(0);
  });

  it('with one id do not fight: the younger stands by until the older stops', async () => {
    const { aggregator, register, decided, decisions } = await setUp();
    const older = await aggregator('same');
    await register();
    await decided({ shard: 'same' });
    const younger = await aggregator('same');
    await eventually('it stands by', () => younger.whyNotReady() === 'an older aggregator has the id same');
    await older.close();
    await eventually('it takes over', () => decisions.length === 2);
    expect(await younger.metric('takeovers_total{from="handover"}')).toBe(1);
  });

  it('hand on the window and the panic, even with a gap between them', async () => {
    const { bus, aggregator, register, decided, keepReporting } = await setUp();
    const first = await aggregator('one');
    const annotations = { ...TEN_A_POD, ...policy({ window: '5m', 'panic-window-percentage': '1' }) };
    await register({ replicas: 1, pods: readyPods(1), annotations });
    let load = 95;
    keepReporting(() => ({ 'pod-0': load }));
    await decided({ panic: true, desiredReplicas: 10 });
    await first.close();
    load = 1;

    await aggregator('two');
    expect(await decided({ shard: 'two' })).toMatchObject({ panic: true, desiredReplicas: 10 });
    expect((await bus.explain(web)).observedConcurrency).toBeGreaterThan(5);
  });

  it('hand on what has been spent of the disruption budget', async () => {
    const { aggregator, register, decided, decisions, keepReporting } = await setUp();
    const first = await aggregator('one');
    const annotations = { ...TEN_A_POD, ...policy({ 'max-disruption': '1', 'disruption-period': '10m' }) };
    keepReporting(() => Object.fromEntries(readyPods(5).map(({ name }) => [name, 1])));
    await register({ replicas: 5, pods: readyPods(5), annotations });
    await decided({ reason: 'max-disruption', desiredReplicas: 4 });
    await register({ replicas: 4, pods: readyPods(4), annotations });
    await decided({ replicas: 4 });

    await aggregator('two').then(first.close);
    const inherited = await decided({ shard: 'two', reason: 'max-disruption' });
    expect(inherited.explanation).toMatch(/1 went, and the next may go in 9m/);
    expect(Math.min(...decisions.map(({ desiredReplicas }) => desiredReplicas))).toBe(4);
  });
});
