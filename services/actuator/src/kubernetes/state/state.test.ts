import { ApiError } from '@tidegate/kubernetes';
import { quietLog } from '@tidegate/testing';
import { workloadKind } from '@tidegate/workload-rules';
import { describe, expect, it, vi } from 'vitest';
import { assignPorts, portRange } from '../routing/ports.ts';
import { readStates, stateKey } from './state.ts';
import { openStateStore } from './store.ts';

const state = (id, port = 20_000) => ({ id, uid: 'uid', ports: { 'web:80': port } });

describe('the stored format', () => {
  it('reads version 1', () => {
    const entry = '{"id":"shop/web","uid":"uid","ports":{"web:80":20000},"sleptAtGeneration":4}';
    const data = { 'format-version': '1', 'shop.web': entry, 'shop.cut': '{"id":', 'shop.other': entry };
    expect(readStates({ data })).toEqual({
      states: [{ ...state('shop/web'), sleptAtGeneration: 4 }],
      unreadable: ['shop.cut', 'shop.other'],
    });
  });

  it('reads version 1 with a listed kind, which it need not have', () => {
    const entry = '{"id":"shop/web","uid":"uid","kind":"example.com/v1/Factory,plural=factories","ports":{}}';
    const [{ kind }] = readStates({ data: { 'format-version': '1', 'shop.web': entry } }).states;
    expect(workloadKind.read(kind)).toEqual({
      apiVersion: 'example.com/v1',
      kind: 'Factory',
      plural: 'factories',
      templatePath: ['spec', 'template'],
    });
  });

  it('refuses a later version', () => {
    expect(() => readStates({ data: { 'format-version': '2' } })).toThrow('has format 2');
  });

  it('gives the longest names keys that fit and differ', () => {
    const keys = ['a', 'b'].map((last) => stateKey(`shop/${'x'.repeat(252)}${last}`));
    expect(keys.map(({ length }) => length)).toEqual([253, 253]);
    expect(keys[0]).not.toBe(keys[1]);
  });
});

describe('the store', () => {
  async function open(patch) {
    const metadata = { resourceVersion: '1' };
    const client = {
      get: async () => ({ metadata, data: { 'shop.old': JSON.stringify(state('shop/old')) } }),
      patch: vi.fn(patch ?? (async () => ({ metadata }))),
      create: vi.fn(async (_, object) => object),
    };
    const onSuperseded = vi.fn();
    return {
      client,
      onSuperseded,
      store: await openStateStore({ client, namespace: 'system', log: quietLog, onSuperseded }),
    };
  }

  it('shares one write among saves, makes none for no change, and holds a port from the start', async () => {
    const { client, store } = await open();
    await store.save('shop/old', state('shop/old'));
    const saves = [store.save('shop/new', state('shop/new', 20_001)), store.save('shop/old', undefined)];
    const taken = () => [20_000, 20_001].map((port) => store.isPortTaken(port, 'shop/third'));
    expect([store.ids(), taken()]).toEqual([['shop/old'], [true, true]]);
    await Promise.all(saves);
    expect([store.ids(), taken()]).toEqual([['shop/new'], [false, true]]);
    expect(client.patch).toHaveBeenCalledOnce();
  });

  it('writes everything again where the ConfigMap was deleted', async () => {
    const { client, store } = await open(() => Promise.reject(new ApiError(404, '', '')));
    await store.save('shop/new', state('shop/new', 20_001));
    expect(readStates(client.create.mock.calls[0][1]).states).toHaveLength(2);
  });

  it('gives up the term where somebody else has written it', async () => {
    const { store, onSuperseded } = await open(() => Promise.reject(new ApiError(409, '', 'changed')));
    await expect(store.save('shop/new', state('shop/new', 20_001))).rejects.toThrow('changed');
    expect([store.get('shop/new'), onSuperseded.mock.calls.length]).toEqual([undefined, 1]);
  });
});

describe('activator ports', () => {
  const request = { id: 'shop/web', held: {}, working: [], range: { first: 2000, last: 2002 }, isTaken: () => false };

  it('stay with their routes, even outside the range, and go with them', () => {
    expect(assignPorts({ ...request, routes: ['a'], held: { a: 5000, gone: 2001 } })).toEqual({ a: 5000 });
  });

  it('are never given twice, and run out', () => {
    const ports = assignPorts({ ...request, routes: ['a', 'b', 'c'], isTaken: (port) => port === 2001 });
    expect([Object.keys(ports), Object.values(ports).sort()]).toEqual([
      ['a', 'b'],
      [2000, 2002],
    ]);
  });

  it("avoid OpenShift's own, and leave one unless a slice shows that it works", () => {
    const around = { ...request, routes: ['a', 'b', 'c'], range: { first: 22_622, last: 22_625 } };
    expect(Object.values(assignPorts(around)).sort()).toEqual([22_622, 22_625]);
    const moved = assignPorts({ ...around, routes: ['a', 'b'], held: { a: 22_623, b: 22_624 }, working: [22_624] });
    expect(moved).toEqual({ a: expect.toBeOneOf([22_622, 22_625]), b: 22_624 });
  });

  it.each(['', '20000', '80-90', '3000-2000', '60000-70000'])('cannot have the range %j', (text) => {
    expect(portRange.read(text)).toBeUndefined();
  });
});
