import { expect, it } from 'vitest';
import { activatorsIn } from './activators.ts';
import { slicesFor, sliceWrites } from './slices.ts';

const service = (spec = {}) => ({
  metadata: { namespace: 'shop', name: 'web', uid: 'uid' },
  spec: { ports: [{ port: 80, appProtocol: 'kubernetes.io/h2c' }], ...spec },
});
const target = (name, port = 8080, addresses = ['10.0.0.1']) => ({
  namespace: 'shop',
  name,
  addresses,
  ports: { '': port },
});

it('makes a slice for each address family, named after the Service', () => {
  const dualStack = service({ ipFamilies: ['IPv4', 'IPv6'] });
  const slices = slicesFor(dualStack, 'web', 'activators', [target('a', 20_000, ['10.0.0.1', 'fd00::1'])]);
  const ports = [{ name: '', port: 20_000, appProtocol: 'kubernetes.io/h2c' }];
  expect(slices).toMatchObject([
    { metadata: { name: 'web-tidegate' }, addressType: 'IPv4', ports, endpoints: [{ addresses: ['10.0.0.1'] }] },
    { metadata: { name: 'web-tidegate-ipv6' }, addressType: 'IPv6', ports, endpoints: [{ addresses: ['fd00::1'] }] },
  ]);
});

it("parts pods whose ports differ, and stays within Kubernetes' 1,000 endpoints", () => {
  const pods = [target('old'), ...Array.from({ length: 1001 }, (_, index) => target(`new-${index}`, 15_301))];
  const slices = slicesFor(service(), 'web', 'pods', pods);
  expect(slices.map(({ ports, endpoints }) => [ports[0].port, endpoints.length])).toEqual([
    [15_301, 1000],
    [15_301, 1],
    [8080, 1],
  ]);
  expect(new Set(slices.map(({ metadata }) => metadata.name)).size).toBe(3);
});

it('adds before it deletes, and writes nothing for a change of order', () => {
  const pods = (...names) =>
    slicesFor(
      service(),
      'web',
      'pods',
      names.map((name) => target(name)),
    );
  const verbs = (wanted) => sliceWrites(pods('a', 'b'), wanted).map(({ verb }) => verb);
  expect(verbs(pods('b', 'a'))).toEqual([]);
  expect(verbs(pods('a'))).toEqual(['update']);
  expect(verbs(slicesFor(service(), 'web', 'activators', [target('one')]))).toEqual(['create', 'delete']);
});

it('finds each ready activator once, with all its addresses', () => {
  const slice = (address) => ({
    metadata: { namespace: 'system' },
    ports: [{ name: 'admin', port: 9090 }],
    endpoints: [true, false].map((ready) => ({
      addresses: [address],
      conditions: { ready },
      targetRef: { name: `${ready}` },
    })),
  });
  expect(activatorsIn([slice('fd00::1'), slice('10.0.0.1')])).toMatchObject([
    { name: 'true', addresses: ['10.0.0.1', 'fd00::1'], adminPort: 9090 },
  ]);
});
