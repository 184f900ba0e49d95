import { createHmac } from 'node:crypto';
import { decodeReport, encodeReport } from '@tidegate/protocol';
import { expect, it } from 'vitest';
import { reportKeyOf, signReport } from './signature.ts';

// Running sidecars keep their keys, so neither value may ever change. Both were worked out with `openssl dgst`.
const KEY = '9d3526670e9bc489f394e013e15f532b1c7d09270cc6dd8c5fa73b8b01db8b75';
const SIGNATURE = '89d06fffdb0502402750af5cef499efe';

it('derives keys and signs as stat.proto says', () => {
  expect(reportKeyOf('0123456789abcdef0123456789abcdef', 'shop')).toBe(KEY);
  const report = encodeReport({ namespace: 'shop', name: 'web' }, { podName: 'pod' });
  expect(signReport(report, KEY).toString('hex')).toBe(`a20610${SIGNATURE}${Buffer.from(report).toString('hex')}`);
});

it.each([0, 55, 56, 64, 8192])("signs %d bytes as Node's own HMAC does", (bytes) => {
  const body = Buffer.alloc(bytes, 'report\xff', 'latin1');
  expect(signReport(body, KEY).subarray(3, 19)).toEqual(
    createHmac('sha256', KEY).update(body).digest().subarray(0, 16),
  );
});

it('leaves a signed report readable by a subscriber that checks nothing', () => {
  const report = encodeReport({ namespace: 'shop', name: 'web' }, { podName: 'pod', requestCount: 7 });
  expect(decodeReport(signReport(report, KEY))).toEqual(decodeReport(report));
});
